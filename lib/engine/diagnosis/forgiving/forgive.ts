import { findInWindows } from "../../text/find-all";
import { levelAbove } from "../../text/indent-levels";
import { indentOf, isBlank, type Span } from "../../text/lines";
import { surplusOf } from "../../text/similarity";
import { codePointOf } from "../../text/visible-text";
import type { Scene } from "../budget";
import { fold, foldedSpans, isSoft, partsOf, plainIndent } from "./fold";
import { findReindent, type IndentPair, type Reindent } from "./reindent";

/** A text that the file does have, once one kind of damage is forgiven. */
export interface Forgiveness {
  cause: "whitespace" | "lookalike" | "escaped" | "line_numbers";
  /** What was wrong, to follow the name of the text. */
  difference: string;
  /** The match that the cause describes, and all of them in order. */
  first: ForgivingMatch;
  matches: ForgivingMatch[];
  /** The two texts, as they were read. */
  before: Quote;
  after: Quote;
}

/** A model's text in lines: the blank ones at either end, and those between. */
export interface Quote {
  above: string[];
  core: string[];
  below: string[];
}

/** A passage that equals a quote's core but for forgivable differences. It has as many lines. */
export interface ForgivingMatch extends Span {
  reindent: Reindent;
  /** The quote's first line starts within the file's line, so its indentation says nothing of depth. */
  isFragment: boolean;
  isWholeLines: boolean;
}

interface MatchRules {
  /** The indentation of the lines that are to replace the quote. */
  newIndents: string[];
  startsLine: boolean;
  /** `x = 1` is no forgiving match of `x = 10`; but an anchor is often only the start of a name. */
  maySplitWords: boolean;
}

export type Role = "before" | "anchor" | "hunk";

/** One way to read the two texts of an edit. */
interface Reading {
  before: string;
  after: string;
  damage: Pick<Forgiveness, "cause" | "difference"> | null;
}

const ESCAPES: Record<string, string> = { n: "\n", t: "\t" };
const GUTTER = /(?<=^|\n)[ \t]*\d+[ \t]*[|│]/g;
const ONLY_SPACES = "differs from the file only in spaces or blank lines";
const MAX_CODE_POINTS_NAMED = 4;
/** More would change nothing: two already rule out a safe fix. */
const MAX_MATCHES = 20;
/** Taking a line apart costs far more than reading it. */
const STEPS_PER_CHECKED_LINE = 500;

/** The first reading of `before` that has a forgiving match in the windows, or null. */
export function forgive(scene: Scene, before: string, after: string, windows: Span[], role: Role): Forgiveness | null {
  for (const reading of readingsOf(scene.view, before, after)) {
    const [quote, replacement] = [quoteOf(reading.before), quoteOf(reading.after)];
    const matches = findForgivingMatches(scene, quote, windows, {
      newIndents: replacement.core.filter((line) => !isBlank(line)).map(indentOf),
      // What follows a line's number starts that line.
      startsLine: role === "hunk" || reading.damage?.cause === "line_numbers",
      maySplitWords: role === "anchor",
    });
    const plain = matches.find((match) => differsInSpacesOnly(scene.view, quote, match));
    const first = plain ?? matches[0];
    if (!first) continue;
    const damage = reading.damage ?? {
      cause: plain ? "whitespace" : "lookalike",
      difference: plain
        ? (plain.reindent.difference ?? ONLY_SPACES)
        : lookalikesIn(quote.core.join("\n"), scene.view.slice(first.start, first.end)),
    };
    return { ...damage, first, matches, before: quote, after: replacement };
  }
  return null;
}

function* readingsOf(view: string, before: string, after: string): Generator<Reading> {
  yield { before, after, damage: null };

  const unescapeOnce = (text: string): string => text.replace(/\\([nt"\\])/g, (_, key: string) => ESCAPES[key] ?? key);
  if (unescapeOnce(before) !== before) {
    const damage = { cause: "escaped", difference: "is escaped once too often" } as const;
    yield { before: unescapeOnce(before), after: unescapeOnce(after), damage };
  }

  const lines = before.split("\n").filter((line) => !isBlank(line));
  if (lines.length > 0 && lines.every((line) => line.search(GUTTER) === 0)) {
    // A space after the bar is the gutter's, unless the file's lines really start with it.
    const tight = before.replace(GUTTER, "");
    const isTight = /^\S/m.test(tight) || view.startsWith(tight) || view.includes(`\n${tight}`);
    const gutter = isTight ? GUTTER : new RegExp(`${GUTTER.source} ?`, "g");
    const damage = { cause: "line_numbers", difference: "has line numbers that are not part of the file" } as const;
    yield { before: before.replace(gutter, ""), after: after.replace(gutter, ""), damage };
  }
}

function differsInSpacesOnly(view: string, quote: Quote, { start, end }: Span): boolean {
  const withoutSpaces = (text: string): string => text.replace(/[ \t]+/g, "");
  return withoutSpaces(quote.core.join("\n")) === withoutSpaces(view.slice(start, end));
}

function lookalikesIn(sent: string, real: string): string {
  const [ours, theirs] = [surplusCodePoints(sent, real), surplusCodePoints(real, sent)];
  if (ours || theirs) {
    return `has ${ours || "a plain space or nothing"} where the file has ${theirs || "a plain space or nothing"}`;
  }
  return `has ${surplusCodePoints(sent.replace(/[ -~\t\n]/g, ""), "")} in other places than the file`;
}

/** Names the characters, other than plain spaces, that `text` has more of than `other`. */
function surplusCodePoints(text: string, other: string): string {
  return [...new Set(surplusOf([...text.replace(/[ \t]/g, "")], [...other]))]
    .sort((a, b) => (b.codePointAt(0) ?? 0) - (a.codePointAt(0) ?? 0))
    .slice(0, MAX_CODE_POINTS_NAMED)
    .map(codePointOf)
    .join(", ");
}

function quoteOf(text: string): Quote {
  const lines = text.split("\n");
  const hasText = (line: string): boolean => partsOf(line).body !== "";
  const first = lines.findIndex(hasText);
  if (first < 0) return { above: lines, core: [], below: [] };
  const end = lines.findLastIndex(hasText) + 1;
  return { above: lines.slice(0, first), core: lines.slice(first, end), below: lines.slice(end) };
}

/** The first few forgiving matches that reach into the windows, exact ones included. */
function findForgivingMatches(scene: Scene, quote: Quote, windows: Span[], rules: MatchRules): ForgivingMatch[] {
  const sent = quote.core.join("\n");
  const needle = fold(sent).text;
  if (needle === "") return [];
  const folded = scene.folded();
  const { text, offsets } = folded;
  const reaches = foldedSpans(folded, windows);
  scene.budget.spend(reaches.reduce((work, { start, end }) => work + end - start, needle.length) / 4);

  const matches: ForgivingMatch[] = [];
  for (const at of findInWindows(text, needle, reaches)) {
    const end = at + needle.length;
    if (offsets[at - 1] === offsets[at] || offsets[end] === offsets[end - 1]) continue;
    if (/\p{M}/u.test(text[end] ?? "") || (!rules.maySplitWords && (splitsWord(text, at) || splitsWord(text, end))))
      continue;
    scene.budget.spend(STEPS_PER_CHECKED_LINE * (quote.core.length + 1) + sent.length);
    const match = fitQuote(scene.view, quote, { start: offsets[at] ?? 0, end: (offsets[end - 1] ?? 0) + 1 }, rules);
    if (match && matches.push(match) === MAX_MATCHES) break;
  }
  return matches;
}

function splitsWord(text: string, at: number): boolean {
  // Scripts with no letter case mostly have no spaces between words either.
  return at > 0 && /^[\p{Lu}\p{Ll}\p{N}_]{2}$/u.test(text.slice(at - 1, at + 1));
}

/** Checks what folding left out: how the quote begins and ends, and the depth of its lines. */
function fitQuote(view: string, quote: Quote, body: Span, rules: MatchRules): ForgivingMatch | null {
  let [left, right] = [body.start, body.end];
  while (isSoft(view[left - 1])) left -= 1;
  while (isSoft(view[right])) right += 1;
  const atLineStart = left === 0 || view[left - 1] === "\n";
  const atLineEnd = right === view.length || view[right] === "\n";
  const startsLine = rules.startsLine || quote.above.length > 0;
  const endsLine = quote.below.length > 0;
  if ((startsLine && !atLineStart) || (endsLine && !atLineEnd)) return null;

  const { trail } = partsOf(quote.core.at(-1) ?? "");
  if (plainIndent(trail) !== "" && !atLineEnd && right === body.end) return null;
  const end = endsLine || trail !== "" ? right : body.end;
  const isWholeLines = atLineStart && atLineEnd;

  const realLines = view.slice(left, end).split("\n");
  const pairs = quote.core.flatMap((line, at): IndentPair[] => {
    const sent = partsOf(line);
    return sent.body === "" ? [] : [[plainIndent(sent.lead), plainIndent(partsOf(realLines[at] ?? "").lead)]];
  });
  const [lead = "", realLead = ""] = pairs[0] ?? [];
  if (atLineStart && (startsLine || lead !== "" || pairs.length > 1)) {
    const reindent = findReindent(pairs, rules.newIndents, levelAbove(view, left));
    if (reindent) return { start: left, end, reindent, isFragment: false, isWholeLines };
  }

  const fitsLead = realLead.endsWith(lead) || (lead === " " && realLead !== "" && !atLineStart);
  const reindent = startsLine || !fitsLead ? null : findReindent(pairs.slice(1), rules.newIndents.slice(1), null);
  // If the first line stayed where it is while the others moved, the block's structure would differ.
  if (!reindent || (atLineStart && reindent.shifts)) return null;
  const start = atLineStart || lead === "" ? body.start - lead.length : left;
  return { start, end, reindent, isFragment: true, isWholeLines };
}
