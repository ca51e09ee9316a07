// What is known of a file that the log never shows whole: some passages of it, the newest first.

import { replacementsOf } from "../../engine/patch/parse-patch";
import { viewOf } from "../../engine/text/file-text";
import { linesOf } from "../../engine/text/lines";
import type { Passage } from "../call/edit-call";
import type { FileEdit } from "./evidence";

const MAX_PASSAGES = 40;

/** Adds a passage, joined with those that it touches. If one of them disagrees, the file has changed, and all go. */
export function withPassage(known: Passage[], fresh: Passage): Passage[] {
  let joined = fresh;
  const others: Passage[] = [];
  for (const old of known) {
    const [upper, lower] = (old.start ?? 0) <= (joined.start ?? 0) ? [old, joined] : [joined, old];
    const offset = (lower.start ?? 0) - (upper.start ?? 0);
    if (old.start === null || joined.start === null || offset > upper.lines.length) {
      others.push(old);
      continue;
    }
    if (lower.lines.some((line, at) => (upper.lines[offset + at] ?? line) !== line)) return [fresh];
    const below = lower.lines.slice(upper.lines.length - offset);
    const reachesEnd = (below.length > 0 ? lower : upper).reachesEnd || (fresh === lower && fresh.reachesEnd);
    const isLossy = upper.isLossy || lower.isLossy;
    joined = { start: upper.start, lines: [...upper.lines, ...below], reachesEnd, isLossy };
  }
  return [joined, ...others].slice(0, MAX_PASSAGES);
}

/** The passages that an accepted edit shows of the file as it met it, or as it left it. */
export function passagesOfEdit({ actions }: FileEdit, side: "before" | "after"): Passage[] {
  const texts = actions.flatMap(replacementsOf).map((edit) => viewOf(edit[side]));
  return texts.filter((text) => text.trim() !== "").map((text) => ({ start: null, lines: linesOf(text) }));
}

/** The passages after an accepted edit: changed where it fits, and renumbered below that. */
export function passagesAfter(known: Passage[], edit: FileEdit): Passage[] {
  let passages = known;
  for (const { before, after, replace_all } of edit.actions.flatMap(replacementsOf)) {
    const [old, fresh] = [viewOf(before), viewOf(after)];
    const oldLines = new Set(old.split("\n").flatMap((line) => (/\w/.test(line) ? line.trim() : [])));
    const texts = passages.map(({ lines }) => `${lines.join("\n")}\n`);
    const holder = replace_all
      ? undefined
      : passages.find(({ start }, at) => start !== null && texts[at]?.includes(old));
    const growth = fresh.split("\n").length - old.split("\n").length;
    passages = passages.flatMap((passage, at): Passage[] => {
      const { start, lines } = passage;
      const pieces = old === "" ? [] : (texts[at] ?? "").split(old);
      const moved =
        holder?.start && start !== null ? start + (start > holder.start ? growth : 0) : growth === 0 ? start : null;
      if (pieces.length === 2 || (replace_all && pieces.length > 1))
        return [{ ...passage, start: moved, lines: linesOf(pieces.join(fresh)) }];
      // One that holds only some of the old lines may be out of date now.
      const mayOverlap = !(holder && start !== null) && lines.some((line) => oldLines.has(line.trim()));
      return mayOverlap || pieces.length > 2 ? [] : [{ ...passage, start: moved }];
    });
  }
  return [...passages, ...passagesOfEdit(edit, "after")].slice(0, MAX_PASSAGES);
}

/** Whether a whole text has these lines. A line that a shell may have garbled agrees with any that is not ASCII. */
export function agreesWithPassage(text: string, { start, lines, reachesEnd, isLossy, isMixed }: Passage): boolean {
  if (isMixed) return true;
  if (start === null) return viewOf(text).includes(lines.join("\n"));
  const own = linesOf(viewOf(text));
  // Garbling can swallow a line break, so nothing is known of the lines below it.
  const garbled = lines.findIndex((line, at) => line.includes("\uFFFD") && line !== own[start - 1 + at]);
  const agree = (garbled < 0 ? lines : lines.slice(0, garbled)).every((line, at) => {
    const real = own[start - 1 + at] ?? "";
    return real === viewOf(line).replace(/\r$/, "") || (isLossy && /\P{ASCII}/u.test(real));
  });
  return agree && (garbled >= 0 || !reachesEnd || own.length <= start - 1 + lines.length);
}
