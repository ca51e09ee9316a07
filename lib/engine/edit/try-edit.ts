import { MAX_EDIT_CHARS } from "../../protocol/limits";
import type { Edit } from "../../protocol/reply";
import { countCharacters, isPlainText, shorten } from "../../protocol/unicode";
import { BOM, viewOf } from "../text/file-text";
import { findAll } from "../text/find-all";
import { type Location, locateEdit, type MissCode } from "./locate-edit";
import { originalOf, type Suspicion, suspectReplacement } from "./suspicions";
import { deepenUnderIndented, type Replacement } from "./under-indented";

/** What the rules make of one edit, before any diagnosis. `edit` is as matching sees it. */
export type Trial = { edit: Edit; location: Location } & (
  | { outcome: "match"; replacement: Replacement }
  | { outcome: "suspicious"; suspicion: Suspicion }
  | { outcome: "under_indented"; replacement: Replacement }
  | { outcome: "miss"; code: MissCode }
);

export type FailedTrial = Exclude<Trial, { outcome: "match" }>;

/** Why the engine won't attempt an edit at all, or null. */
export function unsupportedIn(edit: Edit, isFileEmpty = false): string | null {
  if (edit.op !== undefined && edit.op !== "replace") {
    return `The only operation is "replace", not ${JSON.stringify(shorten(edit.op, 40))}.`;
  }
  if (edit.replace_all && edit.occurrence !== undefined)
    return "`occurrence` picks one match, so it can't go with `replace_all`.";
  if (edit.before === "" && !isFileEmpty) return "`before` is empty; quote the text to replace.";
  for (const field of ["anchor", "before", "after"] as const) {
    const text = edit[field];
    if (text.length > MAX_EDIT_CHARS && countCharacters(text) > MAX_EDIT_CHARS) {
      return `\`${field}\` is over ${MAX_EDIT_CHARS} characters; split the edit into smaller ones.`;
    }
    if (!isPlainText(text)) return `\`${field}\` holds NUL or half a character; send plain text.`;
  }
  return null;
}

/** An edit as matching sees it. A text that is only a BOM stays, since an empty one would mean something else. */
export function viewOfEdit(edit: Edit): Edit {
  const [anchor = "", before = ""] = [edit.anchor, edit.before].map((text) => (text === BOM ? text : viewOf(text)));
  return { ...edit, anchor, before, after: viewOf(edit.after) };
}

/** Runs an edit, as matching sees it, on a view. `anchors` overrides where its anchor is taken to be. */
export function tryEdit(
  view: string,
  edit: Edit,
  { path = "", above = "", anchors = findAll(view, edit.anchor) } = {},
): Trial {
  const location = locateEdit(view, edit, anchors);
  const { pick } = location;
  if (typeof pick === "string") return { edit, location, outcome: "miss", code: pick };
  const original = originalOf(view, path, above);
  for (const replacement of replacementsOf(view, edit, location)) {
    const deepened = deepenUnderIndented(view, replacement);
    if (deepened) return { edit, location, outcome: "under_indented", replacement: deepened };
    const suspicion = suspectReplacement(original, replacement) ?? suspectAboveAnchor(edit, location, replacement);
    if (suspicion) return { edit, location, outcome: "suspicious", suspicion };
  }
  return { edit, location, outcome: "match", replacement: replacementAt(view, edit, pick) };
}

/** All that a located edit replaces: its one pick, or with `replace_all`, every candidate. */
export function replacementsOf(view: string, edit: Edit, { pick, candidates }: Location): Replacement[] {
  if (typeof pick === "string") return [];
  return (edit.replace_all ? candidates : [pick]).map((start) => replacementAt(view, edit, start));
}

/** What an edit does at a match of its `before`. */
export function replacementAt(view: string, { before, after }: Edit, start: number): Replacement {
  return { start, end: Math.min(view.length, start + before.length), text: after };
}

/** The first candidate at or below a unique anchor, if the picked one ends at `end` and lies wholly above it. */
export function candidateBelowAnchor(edit: Edit, { anchors, candidates }: Location, end: number): number | undefined {
  const [anchor] = anchors;
  if (anchor === undefined || anchors.length > 1 || end > anchor) return undefined;
  return candidates.find((start) => start + edit.before.length > anchor);
}

function suspectAboveAnchor(edit: Edit, location: Location, { start, end }: Replacement): Suspicion | null {
  if (candidateBelowAnchor(edit, location, end) === undefined) return null;
  const message = `\`occurrence: ${edit.occurrence}\` picks a match above the anchor, though another lies below it; lengthen \`before\` until it is unique.`;
  return { cause: "above_anchor", message, start, end };
}
