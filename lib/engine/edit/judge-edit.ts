import { editsOf } from "../../protocol/action-kinds";
import { MAX_FILE_BYTES, WINDOW_CHARS } from "../../protocol/limits";
import type { Action, Edit } from "../../protocol/reply";
import { Budget } from "../diagnosis/budget";
import { diagnoseEdit } from "../diagnosis/diagnose-edit";
import { type Failure, failureOf } from "../failure";
import { isJoined } from "../plan/conflicts";
import type { Span } from "../text/lines";
import { EditedFile } from "./edited-file";
import { locateEdit } from "./locate-edit";
import { replacementsOf, type Trial, tryEdit, unsupportedIn, viewOfEdit } from "./try-edit";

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
  const marks = marksOf(file.view, viewOfEdit(edit));
  const outcome = runEdit(file, edit, false, new Budget(), path);
  if (!outcome.ok) return { ok: false, marks, failure: outcome.failure };
  return { ok: true, marks, text: file.text, notes: outcome.note ? [outcome.note] : [] };
}

/** `warning` is the sentence of a suspicion that was overruled. */
type EditOutcome = { ok: true; note?: string; warning?: string } | { ok: false; failure: Failure };

/** Makes one edit in a file, or leaves the file as it is and says why. */
export function runEdit(file: EditedFile, given: Edit, force: boolean, budget: Budget, path = ""): EditOutcome {
  const edit = viewOfEdit(given);
  const { anchor, before, after, occurrence, replace_all } = edit;
  // The rules look no further than a window from the anchor, unless `occurrence` pairs anchors with matches.
  const needles = replace_all || anchor === "" ? [before] : [anchor, ...(occurrence === undefined ? [] : [before])];
  let { above, view } = file.partAround(needles, 2 * WINDOW_CHARS + anchor.length + before.length + after.length);
  const unsupported = unsupportedIn(given, view === "") ?? outgrows(file, view, edit);
  if (unsupported) return { ok: false, failure: failureOf({ code: "ERR_EDIT_APPLY_FAILED", message: unsupported }) };

  const inFile = (offset: number): number => above.length + offset;
  const attempt = (): Trial => {
    const trial = tryEdit(view, edit, { path, above });
    const { outcome, location } = trial;
    const suspicion =
      outcome === "match" && replace_all && file.replaced.suspect(edit, location.candidates.map(inFile));
    return suspicion ? { edit, location, outcome: "suspicious", suspicion } : trial;
  };
  let trial = attempt();
  // A miss or a suspicion is judged again in the whole file.
  if (trial.outcome !== "match" && view.length < file.view.length) {
    [above, view] = ["", file.view];
    trial = attempt();
  }
  if (trial.outcome !== "match" && !(trial.outcome === "suspicious" && force)) {
    return { ok: false, failure: diagnoseEdit(view, trial, budget) };
  }
  const { location } = trial;
  const spans = replacementsOf(view, edit, location).map(({ start, end }) => ({
    start: inFile(start),
    end: inFile(end),
  }));
  file.splice(spans, after);
  if (replace_all) file.replaced.add(edit, location.candidates.map(inFile));
  return {
    ok: true,
    note: location.note,
    warning: trial.outcome === "suspicious" ? trial.suspicion.message : undefined,
  };
}

/** The limits on an edit's texts bound one replacement, but not one that is made at every match in `part`. */
function outgrows(file: EditedFile, part: string, edit: Edit): string | null {
  if (!edit.replace_all) return null;
  const growth = locateEdit(part, edit).candidates.length * (edit.after.length - edit.before.length);
  return file.view.length + growth > MAX_FILE_BYTES ? "Replacing every match would make the file over 16 MiB." : null;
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
  const location = locateEdit(view, edit);
  const spansOf = (starts: number[], { length }: string): Span[] =>
    starts.slice(0, MAX_MARKS).map((start) => ({ start, end: start + length }));
  const hasWindows = location.anchors.length > 0 && location.pick !== "ERR_EDIT_ANCHOR_NOT_FOUND";
  return {
    anchors: spansOf(location.anchors, edit.anchor),
    windows: hasWindows ? location.windows : [],
    candidates: spansOf(location.candidates, edit.before),
    match: spansOf(typeof location.pick === "number" ? [location.pick] : [], edit.before)[0] ?? null,
  };
}
