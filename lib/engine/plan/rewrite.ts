import type { Budget } from "../diagnosis/budget";
import { failureOfSuspicion } from "../diagnosis/place";
import type { EditedFile } from "../edit/edited-file";
import type { Suspicion } from "../edit/suspicions";
import { type Failure, failureOf } from "../failure";
import type { DiffBudget } from "../text/diff-blocks";

/** A file's text while the actions of a reply work on it. The text means nothing once one has failed. */
export interface Rewrite {
  path: string;
  text: string;
  /** The same text as edits left it, for a joined action to go on with. */
  edited?: EditedFile;
  notes: string[];
  warnings: string[];
  /** Line endings that were converted on the way. */
  converted: number;
  force: boolean;
  /** All files of a reply share the budgets. */
  budget: Budget;
  diffBudget: DiffBudget;
}

/** A suspicion is a failure, unless the user has overruled it: then the preview still warns of it. */
export function weighSuspicion(rewrite: Rewrite, view: string, suspicion: Suspicion | null): Failure[] {
  if (suspicion && rewrite.force) rewrite.warnings.push(overruled(suspicion.message));
  if (!suspicion || rewrite.force) return [];
  const placed = rewrite.budget.within(view, () => failureOfSuspicion(view, suspicion));
  return [placed ?? failureOf({ code: "ERR_EDIT_SUSPICIOUS", message: suspicion.message }, suspicion.cause)];
}

export function overruled(message: string): string {
  return `Overruled: ${message}`;
}
