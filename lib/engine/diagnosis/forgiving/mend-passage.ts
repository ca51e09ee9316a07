import type { Replacement } from "../../edit/under-indented";
import { diffBlocks } from "../../text/diff-blocks";
import { indentOf, isBlank, lineEnd, lineStart } from "../../text/lines";
import { similarity } from "../../text/similarity";
import type { Scene } from "../budget";
import { fold, foldedIndex, isZeroWidth, partsOf, plainIndent } from "./fold";
import type { Forgiveness, ForgivingMatch } from "./forgive";

/** One end of a passage: the newlines of the file that it takes in, and the blank lines of both texts there. */
interface End {
  /** Where the passage then starts or ends. */
  offset: number;
  /** Each list runs outwards from the core. */
  sent: string[];
  after: string[];
}

/** A changed line's origin is looked for among this many old lines, by this many of their characters. */
const MAX_ORIGINS = 12;
const MAX_COMPARED = 200;
const MAX_DISTANCE_IN_LINE = 100;
const CHARACTERS = /[ \t]+|\P{M}\p{M}*|\p{M}+/gu;

/** What an edit asks of the file at a forgiving match; null if its new lines would lose their structure there. */
export function mendPassage(
  { view, budget }: Scene,
  { before, after }: Forgiveness,
  match: ForgivingMatch,
): Replacement | null {
  budget.spend(50 * [...before.core, ...after.core].join("\n").length);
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

  const merged = mergeLines(sent, view.slice(top.offset, end).split("\n"), wanted, match);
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

/**
 * Carries the change from the lines that were sent to the wanted ones over to the real ones, which correspond to those
 * that were sent one by one. What it leaves alone keeps the file's form.
 */
function mergeLines(sentLines: string[], realLines: string[], wanted: string[], match: ForgivingMatch): string[] {
  const { reindent, isFragment } = match;
  const [sent, real, after] = [sentLines.map(partsOf), realLines.map(partsOf), wanted.map(partsOf)];
  const origins = findOrigins(
    sent.map(({ body }) => body),
    after.map(({ body }) => body),
  );
  return after.map((line, at) => {
    const origin = origins[at] ?? -1;
    const [from, to] = [sent[origin], real[origin]];
    if (line.body === "") {
      // The first and the last line run on into the file's own text, so they take no inner line's spaces.
      const isInner = at > 0 && at < after.length - 1;
      return isInner && to && from?.body === "" && from.lead === line.lead ? to.lead : line.lead;
    }
    let lead = reindent.apply(plainIndent(line.lead));
    if (isFragment && at === 0) lead = line.lead === sent[0]?.lead ? (real[0]?.lead ?? "") : line.lead;
    else if (to && from?.body && from.lead === line.lead && !(isFragment && origin === 0)) lead = to.lead;
    if (!from?.body || !to) return lead + line.body + line.trail;
    return lead + mergeBody(from.body, to.body, line.body) + (from.trail === line.trail ? to.trail : line.trail);
  });
}

/** For each new line, the old one that it keeps, moves or rewords; -1 if it is new. */
function findOrigins(sent: string[], after: string[]): number[] {
  const places = new Map(sent.map((body, at) => [body, at]));
  const origins: number[] = [];
  let oldAt = 0;
  for (const { oldStart, oldEnd, newStart, newEnd } of diffBlocks(sent, after)) {
    while (origins.length < newStart) origins.push(oldAt++);
    for (const [offset, body] of after.slice(newStart, newEnd).entries()) {
      const inPlace = oldEnd - oldStart === newEnd - newStart ? oldStart + offset : undefined;
      const moved = body === "" ? undefined : places.get(body);
      const origin = moved ?? inPlace ?? mostAlike(body, sent, oldAt, Math.min(oldEnd, oldAt + MAX_ORIGINS));
      if (moved === undefined && origin >= 0) oldAt = origin + 1;
      origins.push(origin);
    }
    oldAt = oldEnd;
  }
  while (origins.length < after.length) origins.push(oldAt++);
  return origins;
}

function mostAlike(body: string, sent: string[], start: number, end: number): number {
  let best = { at: -1, score: 0.5 };
  for (let at = start; at < end; at += 1) {
    const score = similarity(body.slice(0, MAX_COMPARED), sent[at]?.slice(0, MAX_COMPARED) ?? "");
    if (score > best.score) best = { at, score };
  }
  return best.at;
}

/** The same within one line, character by character. */
function mergeBody(sent: string, real: string, after: string): string {
  if (sent === real) return after;
  if (sent === after) return real;
  const [foldedSent, foldedReal] = [fold(sent), fold(real)];
  const oldCharacters: string[] = sent.match(CHARACTERS) ?? [];
  const newCharacters: string[] = after.match(CHARACTERS) ?? [];
  const sentOffsets = [0];
  for (const character of oldCharacters) sentOffsets.push((sentOffsets.at(-1) ?? 0) + character.length);
  const realOffset = (index: number): number =>
    foldedReal.offsets[foldedIndex(foldedSent, sentOffsets[index] ?? 0)] ?? real.length;

  let merged = "";
  let kept = 0;
  for (const block of diffBlocks(oldCharacters, newCharacters, MAX_DISTANCE_IN_LINE)) {
    let [start, end] = [realOffset(block.oldStart), realOffset(block.oldEnd)];
    // An invisible character next to the change goes only if the edit itself removes one there.
    if (isZeroWidth(oldCharacters[block.oldStart]) && block.oldEnd > block.oldStart) {
      while (start > kept && isZeroWidth(real[start - 1])) start -= 1;
    } else if (!isZeroWidth(oldCharacters[block.oldEnd - 1])) {
      while (end > start && isZeroWidth(real[end - 1])) end -= 1;
    }
    merged += real.slice(kept, start) + newCharacters.slice(block.newStart, block.newEnd).join("");
    kept = end;
  }
  merged += real.slice(kept);
  // A change inside a composed character has no place in the real one. Then the edit's own spelling stands.
  return fold(merged).text === fold(after).text ? merged : after;
}
