import { MAX_FILE_BYTES } from "../../protocol/limits";
import type { Edit } from "../../protocol/reply";
import type { Budget } from "../diagnosis/budget";
import { diagnoseEdit } from "../diagnosis/diagnose-edit";
import { type Failure, failureOf } from "../failure";
import { type FileText, spliceText } from "../text/file-text";
import { replacementsOf, tryEdit, unsupportedIn, viewOfEdit } from "./try-edit";

/** `warning` is the sentence of a suspicion that was overruled. */
export type EditOutcome =
  { ok: true; file: FileText; note: string | null; warning: string | null } | { ok: false; failure: Failure };

/** One edit on one file: the new text, or why not. */
export function runEdit(file: FileText, edit: Edit, force: boolean, budget: Budget, path = ""): EditOutcome {
  const unsupported = unsupportedIn(edit, file.view === "") ?? outgrows(file.view, edit);
  if (unsupported) return { ok: false, failure: failureOf({ code: "ERR_EDIT_APPLY_FAILED", message: unsupported }) };
  const trial = tryEdit(file.view, viewOfEdit(edit), { path });
  if (trial.outcome !== "match" && !(trial.outcome === "suspicious" && force)) {
    return { ok: false, failure: diagnoseEdit(file.view, trial, budget) };
  }
  const { edit: seen, location, note } = trial;
  const warning = trial.outcome === "suspicious" ? trial.suspicion.message : null;
  return { ok: true, file: spliceText(file, replacementsOf(file.view, seen, location), seen.after), note, warning };
}

/** The limits on an edit's texts bound one replacement, but not one that is made at every match. */
function outgrows(view: string, edit: Edit): string | null {
  if (!edit.replace_all) return null;
  const { before, after } = viewOfEdit(edit);
  const growth = (view.split(before).length - 1) * (after.length - before.length);
  return view.length + growth > MAX_FILE_BYTES ? "Replacing every match would make the file over 16 MiB." : null;
}
