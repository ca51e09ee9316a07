import { diffBlocks } from "../../text/diff-blocks";
import { similarity } from "../../text/similarity";
import { fold, foldedIndex, isZeroWidth, partsOf, plainIndent } from "./fold";
import type { ForgivingMatch } from "./forgiving-matches";

/** Three versions of a passage, in lines. `sent` and `real` correspond line by line. */
export interface Versions {
  sent: string[];
  real: string[];
  after: string[];
}

/** A changed line's origin is looked for among this many old lines, by this many of their characters. */
const MAX_ORIGINS = 12;
const MAX_COMPARED = 200;
const MAX_DISTANCE_IN_LINE = 100;
const CHARACTERS = /[ \t]+|\P{M}\p{M}*|\p{M}+/gu;

/** Carries the change from `sent` to `after` over to the real lines. What it leaves alone keeps the file's form. */
export function mergeLines(versions: Versions, { reindent, isFragment }: ForgivingMatch): string[] {
  const [sent = [], real = [], after = []] = [versions.sent, versions.real, versions.after].map((lines) =>
    lines.map(partsOf),
  );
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
