import type { Replacement } from "../../edit/under-indented";
import { indentOf, isBlank, lineEnd, lineStart } from "../../text/lines";
import { partsOf } from "./fold";
import type { ForgivingMatch, Quote } from "./forgiving-matches";
import { mergeLines } from "./merge-lines";

/** One end of a passage: the newlines of the file that it takes in, and the blank lines of both texts there. */
interface End {
  /** Where the passage then starts or ends. */
  offset: number;
  /** Each list runs outwards from the core. */
  sent: string[];
  after: string[];
}

/** What an edit asks of the file at a forgiving match; null if its new lines would lose their structure there. */
export function mendPassage(view: string, before: Quote, after: Quote, match: ForgivingMatch): Replacement | null {
  const above = newlinesAbove(view, match.start, before.above.length);
  const below = newlinesBelow(view, match.end, before.below.length);
  const hasSurplus = above.length < before.above.length || below.length < before.below.length;
  if (after.core.length === 0 && hasSurplus) {
    // The lines are deleted, and the blank ones around them were never more than noise.
    const noise = before.above.length + before.below.length - Math.min(1, below.length);
    return {
      start: match.start,
      end: below[0] ?? match.end,
      text: "\n".repeat(Math.max(0, after.above.length - 1 - noise)),
    };
  }

  const top = fitEnd(match.start, above, before.above.toReversed(), after.above.toReversed(), hasSurplus);
  const bottom = fitEnd(match.end, below, before.below, after.below, hasSurplus);
  const sent = [...top.sent.toReversed(), ...before.core, ...bottom.sent];
  const wanted = [...top.after.toReversed(), ...after.core, ...bottom.after];
  const end = bottom.offset + (bottom.sent.length > 0 ? fitNextIndent(view, bottom.offset, sent, wanted, match) : 0);
  if (top.sent.length > 0 && wanted[0] === sent[0]) wanted[0] = "";

  const merged = mergeLines({ sent, real: view.slice(top.offset, end).split("\n"), after: wanted }, match);
  return flattensBlock(wanted, merged, match) ? null : { start: top.offset, end, text: merged.join("\n") };
}

/** Blank lines that the file lacks are dropped from both texts alike, but never so that two lines fuse. */
function fitEnd(edge: number, newlines: number[], sent: string[], after: string[], hasSurplus: boolean): End {
  if (!hasSurplus) return { offset: newlines.at(-1) ?? edge, sent, after };
  const isSound = newlines.length === sent.length && after.length > 0;
  const taken = isSound ? newlines.length : Math.min(newlines.length, after.length);
  const kept = isSound ? after.length : Math.max(taken, after.length - (sent.length - taken));
  return { offset: newlines[taken - 1] ?? edge, sent: Array(taken).fill(""), after: Array(kept).fill("") };
}

/** Where a passage would start with one, two, … of the newlines above it, as long as only blank lines lie between. */
function newlinesAbove(view: string, start: number, limit: number): number[] {
  const offsets: number[] = [];
  for (let at = start; offsets.length < limit && view[at - 1] === "\n"; ) {
    offsets.push(at - 1);
    const above = lineStart(view, at - 1);
    if (partsOf(view.slice(above, at - 1)).body !== "") break;
    at = above;
  }
  return offsets;
}

function newlinesBelow(view: string, end: number, limit: number): number[] {
  const offsets: number[] = [];
  for (let at = end; offsets.length < limit && view[at] === "\n"; ) {
    offsets.push(at + 1);
    const below = lineEnd(view, at + 1);
    if (partsOf(view.slice(at + 1, below)).body !== "") break;
    at = below;
  }
  return offsets;
}

/**
 * Spaces after a quote's last newline are the start of the next line's indentation. This gives how much of the real
 * one the passage takes in, and sets the last of the wanted lines to suit.
 */
function fitNextIndent(view: string, offset: number, sent: string[], wanted: string[], match: ForgivingMatch): number {
  const [tail = "", wantedTail = ""] = [sent.at(-1), wanted.at(-1)];
  if (tail === "") return 0;
  const realTail = match.reindent.apply(tail);
  const takes = tail !== wantedTail && view.startsWith(realTail, offset);
  if (wantedTail !== "" && isBlank(wantedTail))
    wanted[wanted.length - 1] = takes ? match.reindent.apply(wantedTail) : "";
  return takes ? realTail.length : 0;
}

/** A shift stops at column 0, which can bring a block's body level with the line that opens it. */
function flattensBlock(wanted: string[], merged: string[], { isFragment }: ForgivingMatch): boolean {
  const depthGain = (lines: string[], at: number): number =>
    indentOf(lines[at + 1] ?? "").length - indentOf(lines[at] ?? "").length;
  return wanted.some(
    (line, at) =>
      !(isFragment && at === 0) &&
      /[:{]$/.test(line.trimEnd()) &&
      !isBlank(wanted[at + 1] ?? "") &&
      depthGain(wanted, at) > 0 &&
      indentOf(merged[at + 1] ?? "") === "",
  );
}
