import type { Miss } from "../failure";
import type { Trial } from "../try-edit";
import type { Budget } from "./budget";
import { missOfSuspicion, UNKNOWN } from "./place";

/** Why an edit failed. */
export function diagnoseEdit(view: string, trial: Trial, _budget: Budget): Miss {
  if (trial.outcome === "match" && trial.suspicion) return missOfSuspicion(view, trial.suspicion);
  return { code: trial.outcome === "miss" ? trial.code : "ERR_EDIT_BEFORE_NOT_FOUND", ...UNKNOWN };
}
