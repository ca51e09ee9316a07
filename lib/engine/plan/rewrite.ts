import type { Budget } from "../diagnosis/budget";
import { failureOfSuspicion } from "../diagnosis/place";
import type { EditedFile } from "../edit/edited-file";
import type { Suspicion } from "../edit/suspicions";
import { type Failure, failureOf } from "../failure";
import type { DiffBudget } from "../text/diff-blocks";

/** What an action makes of a file's text. The text means nothing if there are failures. */
export interface Rewrite {
  text: string;
  notes: string[];
  warnings: string[];
  failures: Failure[];
  /** Line endings that were converted on the way. */
  converted: number;
  /** The same text as edits left it, for a joined action to go on with. */
  edited?: EditedFile;
}

/** What an action is judged with. All actions of a reply share the budgets. */
export interface Judging {
  /** The file's path, whose ending says what kind of text it holds. */
  path: string;
  force: boolean;
  budget: Budget;
  diffBudget: DiffBudget;
}

export function rewriteOf(text: string): Rewrite {
  return { text, notes: [], warnings: [], failures: [], converted: 0 };
}

/** A suspicion is a failure, unless the user has overruled it: then the preview still warns of it. */
export function addSuspicion(
  rewrite: Rewrite,
  view: string,
  suspicion: Suspicion,
  index: number | null,
  judging: Judging,
): void {
  if (judging.force) {
    rewrite.warnings.push(overruled(suspicion.message));
    return;
  }
  const { cause, message } = suspicion;
  const placed = judging.budget.within(() => {
    judging.budget.spend(view.length);
    return failureOfSuspicion(view, suspicion);
  });
  rewrite.failures.push({
    ...failureOf({ code: "ERR_EDIT_SUSPICIOUS", message }, cause),
    ...placed,
    edit_index: index,
  });
}

export function overruled(message: string): string {
  return `Overruled: ${message}`;
}
