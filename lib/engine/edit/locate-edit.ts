import { WINDOW_CHARS } from "../../protocol/limits";
import type { Edit } from "../../protocol/reply";
import { hasSurrogates } from "../../protocol/unicode";
import { findAll, findInWindows } from "../text/find-all";
import { counted, isBlank, type Span } from "../text/lines";

/** Where an edit's texts lie in a file, by their start offsets, and which match the rules pick. */
export interface Location {
  anchors: number[];
  /** Where `before` was looked for: the whole file, if the edit has no anchor or it is not there. */
  windows: Span[];
  candidates: number[];
  pick: number | MissCode;
  /** For the preview: "match 2 of 3". */
  note?: string;
}

export type MissCode = "ERR_EDIT_ANCHOR_NOT_FOUND" | "ERR_EDIT_BEFORE_NOT_FOUND" | "ERR_EDIT_AMBIGUOUS";

/** Applies the rules of anchor, window and `occurrence`. Both the text and the edit are as matching sees them. */
export function locateEdit(view: string, edit: Edit, anchors = findAll(view, edit.anchor)): Location {
  const { anchor, before, occurrence } = edit;
  const wholeFile = [{ start: 0, end: view.length }];
  // An edit of every match has no use for an anchor, and an empty file has nothing to be one.
  if (view === "" && isBlank(before)) return { anchors: [], windows: wholeFile, candidates: [0], pick: 0 };
  if (edit.replace_all) return { anchors: [], windows: wholeFile, ...locateEverywhere(view, before) };
  const picksAnchor = occurrence !== undefined && anchors.length > 1;
  const chosen = picksAnchor ? anchors.slice(occurrence - 1, occurrence) : anchors;
  if (chosen.length === 0 && anchor !== "") {
    return { anchors, windows: wholeFile, candidates: [], pick: "ERR_EDIT_ANCHOR_NOT_FOUND" };
  }
  const windows = anchor === "" ? wholeFile : windowsAround(view, chosen, anchor.length);
  const candidates = findInWindows(view, before, windows);
  const found = { anchors, windows, candidates };

  const [first] = candidates;
  if (first === undefined) return { ...found, pick: "ERR_EDIT_BEFORE_NOT_FOUND" };
  if (occurrence === undefined) return { ...found, pick: candidates.length === 1 ? first : "ERR_EDIT_AMBIGUOUS" };
  const among = picksAnchor ? anchors.length : candidates.length;
  const note = among > 1 ? `match ${occurrence} of ${among}` : undefined;
  if (!picksAnchor) return { ...found, note, pick: candidates[occurrence - 1] ?? "ERR_EDIT_BEFORE_NOT_FOUND" };
  return { ...found, note, pick: pickAtAnchor(view, edit, found, occurrence - 1) ?? "ERR_EDIT_AMBIGUOUS" };
}

/** Of two matches that overlap, the first counts. */
function locateEverywhere(view: string, before: string): Pick<Location, "candidates" | "pick" | "note"> {
  const candidates: number[] = [];
  for (const start of findAll(view, before)) {
    if (start >= (candidates.at(-1) ?? -before.length) + before.length) candidates.push(start);
  }
  // A rename of `sum` also reaches `summary`, which the reader of a preview should know.
  const splitsWord = (at: number): boolean => at > 0 && /^[\p{L}\p{N}_]{2}$/u.test(view.slice(at - 1, at + 1));
  const inWords = candidates.filter((start) => splitsWord(start) || splitsWord(start + before.length)).length;
  const note = `replaced in ${counted(candidates.length, "place")}${inWords > 0 ? `, ${inWords} of them inside a longer word` : ""}`;
  return { candidates, note, pick: candidates[0] ?? "ERR_EDIT_BEFORE_NOT_FOUND" };
}

/** The candidate that goes with the anchor of this index. */
function pickAtAnchor(view: string, edit: Edit, found: Omit<Location, "pick">, index: number): number | undefined {
  const { anchors, candidates } = found;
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

/** The windows of anchors that start at these offsets, in order. Those that touch are merged. */
function windowsAround(view: string, starts: number[], length: number): Span[] {
  const windows: Span[] = [];
  // Anchors this close share a window in any script, so only the ends of their run need counting from.
  const areNear = (a = Number.NaN, b = Number.NaN): boolean => b - a <= length + 2 * WINDOW_CHARS;
  for (const [index, at] of starts.entries()) {
    if (areNear(starts[index - 1], at) && areNear(at, starts[index + 1])) continue;
    const start = at - windowWithin(view.slice(Math.max(0, at - 2 * WINDOW_CHARS), at), "end");
    const end = at + length + windowWithin(view.slice(at + length, at + length + 2 * WINDOW_CHARS), "start");
    const previous = windows.at(-1);
    if (previous && (start <= previous.end || areNear(starts[index - 1], at))) previous.end = end;
    else windows.push({ start, end });
  }
  return windows;
}

/** How much of a text a window takes at one of its ends. An emoji counts as one character, and is two long. */
function windowWithin(text: string, side: "start" | "end"): number {
  if (!hasSurrogates(text)) return Math.min(text.length, WINDOW_CHARS);
  return (side === "start" ? [...text].slice(0, WINDOW_CHARS) : [...text].slice(-WINDOW_CHARS)).join("").length;
}
