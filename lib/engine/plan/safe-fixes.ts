import { pathOf } from "../../protocol/paths";
import type { Action, Edit } from "../../protocol/reply";
import { Budget } from "../diagnosis/budget";
import { EditedFile } from "../edit/edited-file";
import { runEdit } from "../edit/judge-edit";
import { type Failure, hasSafeFix } from "../failure";
import { type Snapshots, snapshotAt } from "../snapshot";
import { type PlanOptions, planChanges } from "./plan-changes";

/**
 * Mends a failed reply without asking a model. It does no I/O, and leaves its arguments as they are.
 * @param failures What `planChanges` gave for these same actions, snapshots and options.
 * @returns New actions that `planChanges` accepts; or null, unless every failure has a safe fix and the result passes.
 */
export function repairLocally(
  actions: Action[],
  snapshots: Snapshots,
  options: PlanOptions,
  failures: Failure[],
): Action[] | null {
  if (failures.length === 0 || !failures.every(hasSafeFix)) return null;
  const respelled = withRealSpellings(actions, failures);
  if (!respelled) return repairEdits(actions, snapshots, options);
  // The edits of a file that was not found have yet to be judged.
  const plan = planChanges(respelled, snapshots, options);
  return plan.ok ? respelled : repairLocally(respelled, snapshots, options, plan.failures);
}

/** Null if no path is spelled otherwise on disk. A destination inside a patch's text can't be respelled. */
function withRealSpellings(actions: Action[], failures: Failure[]): Action[] | null {
  const spellings = new Map(
    failures.flatMap(({ path, path_fix }) => (path_fix === undefined ? [] : [[path, path_fix] as const])),
  );
  let isChanged = false;
  const respell = (raw: string): string => {
    const real = spellings.get(pathOf({ path: raw }));
    isChanged ||= real !== undefined;
    return real ?? raw;
  };
  const respelled = actions.map((action) => ({
    ...action,
    path: respell(action.path),
    ...("to" in action && { to: respell(action.to) }),
  }));
  return isChanged ? respelled : null;
}

function repairEdits(actions: Action[], snapshots: Snapshots, options: PlanOptions): Action[] | null {
  const budget = new Budget();
  const files = new Map<string, EditedFile>();

  // A failure's own fix was made with the failed edits above it skipped, so each is worked out again on their result.
  const mend = (path: string, original: string, edit: Edit): Edit => {
    const file = files.get(path) ?? new EditedFile(original);
    files.set(path, file);
    const first = runEdit(file, edit, options.force ?? false, budget);
    const mended = !first.ok && first.failure.fix?.safe ? first.failure.fix.edit : edit;
    if (mended !== edit) runEdit(file, mended, false, budget);
    return mended;
  };

  const repaired = actions.map((action): Action => {
    const entry = snapshotAt(snapshots, pathOf(action))?.entry;
    if (action.kind !== "EDIT_FILE" || entry?.type !== "text") return action;
    return { ...action, edits: action.edits?.map((edit) => mend(pathOf(action), entry.text, edit)) };
  });
  return planChanges(repaired, snapshots, options).ok ? repaired : null;
}

/** The actions with one edit swapped for another. Indexes that name no edit change nothing. */
export function replaceEdit(actions: Action[], actionIndex: number, editIndex: number, edit: Edit): Action[] {
  return actions.map((action, index) => {
    if (index !== actionIndex || action.kind !== "EDIT_FILE") return action;
    return { ...action, edits: action.edits?.map((old, at) => (at === editIndex ? edit : old)) };
  });
}
