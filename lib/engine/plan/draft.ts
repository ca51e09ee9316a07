import type { Budget } from "../diagnosis/budget";
import { missOfSuspicion } from "../diagnosis/place";
import type { Suspicion } from "../edit/suspicions";
import type { Fault } from "../failure";

/** What an action makes of a file's text. The text means nothing if there are faults. */
export interface Draft {
  text: string;
  notes: string[];
  warnings: string[];
  faults: Fault[];
  /** Line endings that were converted on the way. */
  converted: number;
}

/** What every action of one reply is judged with. */
export interface Judging {
  force: boolean;
  budget: Budget;
}

export function draftOf(text: string): Draft {
  return { text, notes: [], warnings: [], faults: [], converted: 0 };
}

/** A suspicion is a fault, unless the user has overruled it: then the preview still warns of it. */
export function addSuspicion(
  draft: Draft,
  view: string,
  suspicion: Suspicion,
  index: number | null,
  judging: Judging,
): void {
  if (judging.force) {
    draft.warnings.push(overruled(suspicion.message));
    return;
  }
  const { cause, message } = suspicion;
  const placed = judging.budget.within(() => {
    judging.budget.spend(view.length);
    return missOfSuspicion(view, suspicion);
  });
  draft.faults.push({ code: "ERR_EDIT_SUSPICIOUS", cause, message, ...placed, edit_index: index });
}

export function overruled(message: string): string {
  return `Overruled: ${message}`;
}
