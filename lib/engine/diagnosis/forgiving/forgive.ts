import type { Replacement } from "../../edit/under-indented";
import { indentOf, isBlank, type Span } from "../../text/lines";
import type { Scene } from "../scene";
import { type ForgivingMatch, findForgivingMatches, type Quote, quoteOf } from "./forgiving-matches";
import { mendPassage } from "./mend-passage";

/** A text that the file does have, once one kind of damage is forgiven. */
export interface Forgiveness {
  cause: "whitespace" | "lookalike" | "escaped" | "line_numbers";
  /** What was wrong, to follow the name of the text. */
  difference: string;
  /** The match that the cause describes, and all of them in order. */
  first: ForgivingMatch;
  matches: ForgivingMatch[];
  mend(match: ForgivingMatch): Replacement | null;
}

export type Role = "before" | "anchor" | "hunk";

/** One way to read the two texts of an edit. */
interface Reading {
  before: string;
  after: string;
  damage: Pick<Forgiveness, "cause" | "difference"> | null;
}

const ESCAPES: Record<string, string> = { n: "\n", t: "\t" };
const GUTTER = /^[ \t]*\d+[ \t]*[|│]/;
const MAX_CODE_POINTS_NAMED = 4;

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
    const damage = reading.damage ?? (plain ? whitespaceIn(plain) : lookalikesIn(scene.view, quote, first));
    const mend = (match: ForgivingMatch): Replacement | null => {
      scene.budget.spend(50 * (before.length + after.length));
      return mendPassage(scene.view, quote, replacement, match);
    };
    return { ...damage, first, matches, mend };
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
  if (lines.length > 0 && lines.every((line) => GUTTER.test(line))) {
    const cut = (text: string, gutter: RegExp): string =>
      text
        .split("\n")
        .map((line) => line.replace(gutter, ""))
        .join("\n");
    // A space after the bar is the gutter's, unless the file's lines really start with it.
    const tight = cut(before, GUTTER);
    const isTight = /^\S/m.test(tight) || view.startsWith(tight) || view.includes(`\n${tight}`);
    const gutter = isTight ? GUTTER : new RegExp(`${GUTTER.source} ?`);
    const damage = { cause: "line_numbers", difference: "has line numbers that are not part of the file" } as const;
    yield { before: cut(before, gutter), after: cut(after, gutter), damage };
  }
}

function differsInSpacesOnly(view: string, quote: Quote, { start, end }: Span): boolean {
  const withoutSpaces = (text: string): string => text.replace(/[ \t]+/g, "");
  return withoutSpaces(quote.core.join("\n")) === withoutSpaces(view.slice(start, end));
}

function whitespaceIn({ reindent }: ForgivingMatch): Pick<Forgiveness, "cause" | "difference"> {
  return {
    cause: "whitespace",
    difference: reindent.difference ?? "differs from the file only in spaces or blank lines",
  };
}

function lookalikesIn(view: string, quote: Quote, { start, end }: Span): Pick<Forgiveness, "cause" | "difference"> {
  const [sent, real] = [quote.core.join("\n"), view.slice(start, end)];
  const [ours, theirs] = [surplusCodePoints(sent, real), surplusCodePoints(real, sent)];
  const cause = "lookalike";
  if (ours && theirs) return { cause, difference: `has ${ours} where the file has ${theirs}` };
  if (ours) return { cause, difference: `has ${ours} where the file has a plain space or nothing` };
  if (theirs) return { cause, difference: `has a plain space or nothing where the file has ${theirs}` };
  return {
    cause,
    difference: `has ${surplusCodePoints(sent.replace(/[ -~\t\n]/g, ""), "")} in other places than the file`,
  };
}

/** Names the characters, other than plain spaces, that `text` has more of than `other`. */
function surplusCodePoints(text: string, other: string): string {
  const counts = new Map<string, number>();
  for (const character of text) counts.set(character, (counts.get(character) ?? 0) + 1);
  for (const character of other) counts.set(character, (counts.get(character) ?? 0) - 1);
  return [...counts]
    .filter(([character, count]) => count > 0 && character !== " " && character !== "\t")
    .map(([character]) => character.codePointAt(0) ?? 0)
    .sort((a, b) => b - a)
    .slice(0, MAX_CODE_POINTS_NAMED)
    .map((point) => `U+${point.toString(16).toUpperCase().padStart(4, "0")}`)
    .join(", ");
}
