import { MAX_FILE_BYTES } from "../../protocol/limits";
import type { Edit } from "../../protocol/reply";
import type { Budget } from "../diagnosis/budget";
import { diagnoseEdit } from "../diagnosis/diagnose-edit";
import { type Failure, failureOf } from "../failure";
import type { View } from "../text/view";
import type { EditedFile } from "./edited-file";
import { locateEdit } from "./locate-edit";
import { replacementsOf, tryEdit, unsupportedIn, viewOfEdit } from "./try-edit";

/** `warning` is the sentence of a suspicion that was overruled. */
export type EditOutcome = { ok: true; note: string | null; warning: string | null } | { ok: false; failure: Failure };

/** Makes one edit in a file, or leaves the file as it is and says why. */
export function runEdit(file: EditedFile, edit: Edit, force: boolean, budget: Budget, path = ""): EditOutcome {
  const view = file.viewForEdit();
  const unsupported = unsupportedIn(edit, view === "") ?? outgrows(view, edit);
  if (unsupported) return { ok: false, failure: failureOf({ code: "ERR_EDIT_APPLY_FAILED", message: unsupported }) };
  let trial = tryEdit(view, viewOfEdit(edit), { path });
  if (trial.outcome === "match" && edit.replace_all) {
    const suspicion = file.replaced.suspect(trial.edit, trial.location.candidates);
    if (suspicion) trial = { ...trial, outcome: "suspicious", suspicion };
  }
  if (trial.outcome !== "match" && !(trial.outcome === "suspicious" && force)) {
    return { ok: false, failure: diagnoseEdit(view, trial, budget) };
  }
  const { edit: seen, location, note } = trial;
  const warning = trial.outcome === "suspicious" ? trial.suspicion.message : null;
  file.splice(replacementsOf(view, seen, location), seen.after);
  if (edit.replace_all) file.replaced.add(seen, location.candidates);
  return { ok: true, note, warning };
}

/** The limits on an edit's texts bound one replacement, but not one that is made at every match. */
function outgrows(view: View, edit: Edit): string | null {
  if (!edit.replace_all) return null;
  const seen = viewOfEdit(edit);
  const growth = locateEdit(view, seen).candidates.length * (seen.after.length - seen.before.length);
  return view.length + growth > MAX_FILE_BYTES ? "Replacing every match would make the file over 16 MiB." : null;
}
