import { editsOf } from "../../protocol/action-kinds";
import type { Action, Edit } from "../../protocol/reply";
import { Budget } from "../diagnosis/budget";
import type { Failure } from "../failure";
import { isJoined } from "../plan/conflicts";
import { viewOf } from "../text/file-text";
import type { Span } from "../text/lines";
import { EditedFile } from "./edited-file";
import { runEdit } from "./run-edit";
import { tryEdit, viewOfEdit } from "./try-edit";

const MAX_MARKS = 500;

/** What to draw on the file, as UTF-16 offsets into its text with no BOM and with LF endings (`viewOf`). */
export interface EditMarks {
  anchors: Span[];
  /** Empty if the edit has no anchor, or it is not in the file. */
  windows: Span[];
  /** In the file's order: the first is number 1. */
  candidates: Span[];
  /** The candidate that the rules pick, also when it is then refused as suspicious. */
  match: Span | null;
}

export type EditVerdict = { marks: EditMarks } & (
  | { ok: true /** The whole new file, with its BOM and endings. */; text: string; notes: string[] }
  | { ok: false; failure: Failure }
);

/**
 * Tries one edit on one text, by the rules of `planChanges`, and says where its parts lie. It does no I/O.
 * @param fileText The whole file, with its BOM and line endings.
 * @param path Says what kind of file it is. Without it, the suspicions that depend on the language are skipped.
 * @returns The whole new text, or the failure with its cause, nearest passage and any fix. Both have `marks`.
 * @example
 * judgeEdit("n = 1\n", { anchor: "n", before: "1", after: "2" }); // { ok: true, text: "n = 2\n", … }
 */
export function judgeEdit(fileText: string, edit: Edit, path = ""): EditVerdict {
  const file = new EditedFile(fileText);
  const marks = marksOf(viewOf(fileText), viewOfEdit(edit));
  const outcome = runEdit(file, edit, false, new Budget(), path);
  if (!outcome.ok) return { ok: false, marks, failure: outcome.failure };
  return { ok: true, marks, text: file.text, notes: outcome.note ? [outcome.note] : [] };
}

/** The file as one edit saw it: after the edits before it that applied, those of joined actions included. */
export function textSeenByEdit(
  actions: Action[],
  fileText: string,
  actionIndex: number,
  editIndex: number,
  force = false,
): string {
  // Only the edits that apply matter here, so no work goes into explaining the others.
  const spent = new Budget(0);
  const own = actions[actionIndex];
  const file = new EditedFile(fileText);
  for (const [index, action] of actions.slice(0, actionIndex + 1).entries()) {
    if (!own || !isJoined(action, own)) continue;
    for (const edit of editsOf(action).slice(0, index === actionIndex ? editIndex : undefined)) {
      runEdit(file, edit, force, spent, action.path);
    }
  }
  return file.text;
}

function marksOf(view: string, edit: Edit): EditMarks {
  const { location } = tryEdit(view, edit);
  const spansOf = (starts: number[], { length }: string): Span[] =>
    starts.slice(0, MAX_MARKS).map((start) => ({ start, end: start + length }));
  const { pick } = location;
  const hasWindows = location.anchors.length > 0 && !("code" in pick && pick.code === "ERR_EDIT_ANCHOR_NOT_FOUND");
  return {
    anchors: spansOf(location.anchors, edit.anchor),
    windows: hasWindows ? location.windows : [],
    candidates: spansOf(location.candidates, edit.before),
    match: spansOf("start" in pick ? [pick.start] : [], edit.before)[0] ?? null,
  };
}
