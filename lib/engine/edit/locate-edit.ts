import type { Edit } from "../../protocol/reply";
import { findAll } from "../text/find-all";
import { counted, isBlank, type Span } from "../text/lines";
import type { View } from "../text/view";
import { findInWindows, windowsAround } from "./windows";

/** Where an edit's texts lie in a file, by their start offsets, and which match the rules pick. */
export interface Location {
  anchors: number[];
  /** Where `before` was looked for: the whole file, if the edit has no anchor or it is not there. */
  windows: Span[];
  candidates: number[];
  pick: { start: number; note: string | null } | { code: MissCode };
}

export type MissCode = "ERR_EDIT_ANCHOR_NOT_FOUND" | "ERR_EDIT_BEFORE_NOT_FOUND" | "ERR_EDIT_AMBIGUOUS";

/** Applies the rules of anchor, window and `occurrence`. Both the text and the edit are as matching sees them. */
export function locateEdit(view: View, edit: Edit, anchors = findAll(view, edit.anchor)): Location {
  const { anchor, before, occurrence } = edit;
  if (isAnchorless(view, edit)) return locateEverywhere(view, before);
  const picksAnchor = occurrence !== undefined && anchors.length > 1;
  const chosen = picksAnchor ? anchors.slice(occurrence - 1, occurrence) : anchors;
  const wholeFile = [{ start: 0, end: view.length }];
  if (chosen.length === 0 && anchor !== "") {
    return { anchors, windows: wholeFile, candidates: [], pick: { code: "ERR_EDIT_ANCHOR_NOT_FOUND" } };
  }
  const windows = anchor === "" ? wholeFile : windowsAround(view, chosen, anchor.length);
  const candidates = findInWindows(view, before, windows);
  const found = { anchors, windows, candidates };

  if (candidates.length === 0) return { ...found, pick: { code: "ERR_EDIT_BEFORE_NOT_FOUND" } };
  if (occurrence === undefined) {
    return { ...found, pick: pickOf(candidates.length === 1 ? candidates[0] : undefined, null, "ERR_EDIT_AMBIGUOUS") };
  }
  const among = picksAnchor ? anchors.length : candidates.length;
  const note = among > 1 ? `match ${occurrence} of ${among}` : null;
  if (!picksAnchor) return { ...found, pick: pickOf(candidates[occurrence - 1], note, "ERR_EDIT_BEFORE_NOT_FOUND") };
  return {
    ...found,
    pick: pickOf(pickAtAnchor(view, edit, anchors, occurrence - 1, candidates), note, "ERR_EDIT_AMBIGUOUS"),
  };
}

/** An edit of every match has no use for an anchor, and an empty file has nothing to be one. */
function isAnchorless(view: View, edit: Edit): boolean {
  return edit.replace_all === true || (view === "" && isBlank(edit.before));
}

/** Of two matches that overlap, the first counts. */
function locateEverywhere(view: View, before: string): Location {
  const candidates: number[] = view === "" && isBlank(before) ? [0] : [];
  let free = 0;
  for (const start of findAll(view, before)) {
    if (start < free) continue;
    candidates.push(start);
    free = start + before.length;
  }
  const note = view === "" ? null : describePlaces(view, candidates, before);
  const pick = pickOf(candidates[0], note, "ERR_EDIT_BEFORE_NOT_FOUND");
  return { anchors: [], windows: [{ start: 0, end: view.length }], candidates, pick };
}

/** A rename of `sum` also reaches `summary`, which the reader of a preview should know. */
function describePlaces(view: View, starts: number[], { length }: string): string {
  const splitsWord = (at: number): boolean => at > 0 && /^[\p{L}\p{N}_]{2}$/u.test(view.slice(at - 1, at + 1));
  const inWords = starts.filter((start) => splitsWord(start) || splitsWord(start + length)).length;
  return `replaced in ${counted(starts.length, "place")}${inWords > 0 ? `, ${inWords} of them inside a longer word` : ""}`;
}

function pickOf(start: number | undefined, note: string | null, code: MissCode): Location["pick"] {
  return start === undefined ? { code } : { start, note };
}

function pickAtAnchor(
  view: View,
  edit: Edit,
  anchors: number[],
  index: number,
  candidates: number[],
): number | undefined {
  if (candidates.length === 1) return candidates[0];
  const anchorStart = anchors[index] ?? 0;
  const overlapping = candidates.filter(
    (start) => start < anchorStart + edit.anchor.length && anchorStart < start + edit.before.length,
  );
  if (overlapping.length === 1) return overlapping[0];
  const matches = findAll(view, edit.before, anchors.length + 1);
  if (matches.length !== anchors.length || !(leads(anchors, matches) || leads(matches, anchors))) return undefined;
  return candidates.find((start) => start === matches[index]);
}

/** Whether two lists of one length run a b a b… */
function leads(a: number[], b: number[]): boolean {
  return b.every((start, index) => (a[index] ?? 0) <= start && start < (a[index + 1] ?? Number.POSITIVE_INFINITY));
}
