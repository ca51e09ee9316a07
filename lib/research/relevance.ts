import { groupBy } from "../statistics/verdict";

/** Words that most requests hold, in the two languages that sessions are confirmed in. */
const STOP_WORDS = new Set(
  `a about add all also an and any apply are as at be but by can change code create do does file fix for from has have
  how if in into is it its make me my new no not of ok on online or our plan please should so src that the their then
  there these this to up update use using was we what when where which why will with you your
  без бы во все всё вы где да для до добавь его если же за из или исправь как ко когда код ли мне мы на надо не нет но
  нужно об он она они от по пожалуйста при сделай со создай так то только файл файле что чтобы это`.split(/\s+/),
);

const UNSPACED_SCRIPTS = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
/** Japanese writes its particles and endings in hiragana. */
const NOT_A_KEYWORD = /^(.|\p{N}+|\p{sc=Hiragana}+)$/u;

/** The keywords of a text, once each and in lower case, in any script. `retryCount` is two words. */
export function keywordsOf(text: string): string[] {
  const spaced = text.normalize("NFKC").replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  const runs = spaced.toLowerCase().match(/[\p{L}\p{M}\p{N}]{1,200}/gu) ?? [];
  const words = runs.flatMap((run) => (UNSPACED_SCRIPTS.test(run) ? splitUnspaced(run) : [run]));
  return [...new Set(words)].filter((word) => !STOP_WORDS.has(word) && !NOT_A_KEYWORD.test(word));
}

/** A function that counts how many of a text's words `request` has too, whatever their endings. */
export function sharedWordCounter(request: string): (text: string) => number {
  const byStem = groupBy(keywordsOf(request), stemOf);
  const isShared = (word: string): boolean =>
    byStem.get(stemOf(word))?.some((other) => differOnlyInEnding(word, other)) ?? false;
  return (text) => keywordsOf(text).filter(isShared).length;
}

let segmenter: Intl.Segmenter | undefined;

function splitUnspaced(run: string): string[] {
  segmenter ??= new Intl.Segmenter(undefined, { granularity: "word" });
  return Array.from(segmenter.segment(run), ({ segment }) => segment);
}

// A Hangul character is a whole syllable.
function stemOf(word: string): string {
  return word.slice(0, /^\p{sc=Hangul}/u.test(word) ? 2 : 4);
}

/** True of "retry" and "retries", or "запроса" and "запросов"; false of "contract" and "contrast". */
function differOnlyInEnding(a: string, b: string): boolean {
  let common = 0;
  while (common < a.length && a[common] === b[common]) common++;
  return common >= Math.min(a.length, b.length) - 1 && common >= Math.max(a.length, b.length) - 3;
}
