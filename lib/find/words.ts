// Words as numbers. Every byte of a workspace passes through here, so no string is made for a word.

const UNKNOWN = 0;
const GAP = 1;
const UNDERSCORE = 2;
const LOWER = 3;
const UPPER = 4;
const DIGIT = 5;
/** Of a script that is written without spaces. Each pair of neighbours is a word. */
const UNSPACED = 6;

export const UNSPACED_SCRIPTS = "\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Hangul}\\p{sc=Thai}";
const KINDS: [RegExp, number][] = [
  [/_/, UNDERSCORE],
  [/[^\p{L}\p{M}\p{N}]/u, GAP],
  [new RegExp(`[${UNSPACED_SCRIPTS}]`, "u"), UNSPACED],
  [/\p{Lu}/u, UPPER],
  [/\p{N}/u, DIGIT],
];

/** Words that agree this far count as one, which does for endings in most languages. */
const STEM_CHARS = 6;
const SEED = 0x811c9dc5;
const PRIME = 0x01000193;
const [D, E, G, I, N, S, Y] = [..."deginsy"].map((letter) => letter.charCodeAt(0));

const kinds = new Uint8Array(0x10000);
const lowered = new Uint16Array(0x10000);

function kindOf(code: number): number {
  const known = kinds[code];
  if (known !== UNKNOWN) return known ?? GAP;
  const character = String.fromCharCode(code);
  const kind = KINDS.find(([pattern]) => pattern.test(character))?.[1] ?? LOWER;
  lowered[code] = character.toLowerCase().charCodeAt(0);
  kinds[code] = kind;
  return kind;
}

/** Visits each word of a text. `parseConfig` and `parse_config` both give `parse`, `config` and the whole name. */
export function eachWord(text: string, visit: (word: number) => void): void {
  let name = 0;
  let part = 0;
  let parts = 0;
  let before = GAP;
  for (let at = 0; at <= text.length; at += 1) {
    const kind = at < text.length ? kindOf(text.charCodeAt(at)) : GAP;
    if (kind === before && kind !== UNSPACED) continue;
    const wasInName = before !== GAP && before !== UNSPACED;
    const isInName = kind !== GAP && kind !== UNSPACED;
    if (wasInName && before !== UNDERSCORE) {
      // The last capital of `HTTPServer` begins the next part.
      const end = before === UPPER && kind === LOWER ? at - 1 : at;
      if (end > part) parts += 1;
      if (end - part > 1) visit(hashOf(text, part, stemEnd(text, part, end), SEED));
      part = end;
    } else {
      part = at;
    }
    if (wasInName && !isInName && parts > 1) visit(hashOf(text, name, at, ~SEED));
    if (!wasInName) [name, parts] = [at, 0];
    if (kind === UNSPACED && before === UNSPACED) visit(hashOf(text, at - 1, at + 1, SEED));
    before = kind;
  }
}

/** A whole name as `eachWord` gives it, whatever its letter case and underscores. */
export function wordOfName(name: string): number {
  for (let at = 0; at < name.length; at += 1) kindOf(name.charCodeAt(at));
  return hashOf(name, 0, name.length, ~SEED);
}

/** `parse`, `parses`, `parsed` and `parsing` all end after `pars`. */
function stemEnd(text: string, start: number, end: number): number {
  let stop = end;
  const back = (count: number): number | undefined => lowered[text.charCodeAt(stop - count)];
  if (stop - start > 3 && back(1) === S && back(2) !== S) stop -= 1;
  if (stop - start > 5 && back(3) === I && back(2) === N && back(1) === G) stop -= 3;
  else if (stop - start > 4 && back(2) === E && back(1) === D) stop -= 2;
  else if (stop - start > 3 && back(1) === E) stop -= 1;
  if (stop - start > 3 && (back(1) === Y || back(1) === I || back(1) === back(2))) stop -= 1;
  return Math.min(stop, start + STEM_CHARS);
}

function hashOf(text: string, start: number, end: number, seed: number): number {
  let hash = seed;
  for (let at = start; at < end; at += 1) {
    const code = text.charCodeAt(at);
    if (kinds[code] !== UNDERSCORE) hash = Math.imul(hash ^ (lowered[code] ?? 0), PRIME);
  }
  return hash;
}
