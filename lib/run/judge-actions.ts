import { type Change, pathsOfChange } from "../engine/change";
import type { DamageFinder } from "../engine/damage";
import type { Failure } from "../engine/failure";
import { withoutPositions } from "../engine/patch/without-positions";
import { type PlanOptions, planChanges, targetsOf } from "../engine/plan/plan-changes";
import { type Revision, reviseChanges } from "../engine/plan/revise";
import { repairLocally } from "../engine/plan/safe-fixes";
import { normalizePath } from "../protocol/paths";
import type { Action } from "../protocol/reply";
import { type Result, refuse, succeed } from "../protocol/result";
import { repairPaths } from "./absolute-paths";
import { askAgainOrStop } from "./ask-again";
import { beginDerivedAttempt, emit, end, recordFailures } from "./change-state";
import { doubtTest, noteDoubts, unseenWarnings } from "./doubts";
import { addToDraft, turnAgainst } from "./draft";
import { currentReview } from "./review";
import {
  type Attempt,
  type Draft,
  lastAttempt,
  type Preview,
  type Recovery,
  type RunInput,
  type RunState,
} from "./run-state";
import { takeBackUnmended, weighDamage } from "./weigh-damage";

const LEFT_OUT = "This reply leaves out what the one that failed would have changed, so the change may be incomplete:";

export function planOptionsOf(run: RunState, attempt: Attempt): PlanOptions {
  return {
    protocol: attempt.protocol,
    normalizeEol: run.start.normalize_eol,
    force: attempt.force,
    ...(attempt.shown_whole && { shownWhole: attempt.shown_whole }),
  };
}

export function takeFiles(run: RunState, input: Extract<RunInput, { type: "files" }>, findDamage?: DamageFinder): void {
  const { snapshots, draft, relative_paths } = input;
  const proposeTurn = (changes: Change[]): void => {
    const turn = { changes: markUnseen(run, changes), snapshots };
    propose(run, draft ? { ...addToDraft(draft, turn.changes), turn: turnAgainst(draft, turn) } : turn, findDamage);
  };
  const attempt = lastAttempt(run);
  attempt.snapshots = snapshots;
  attempt.actions = attempt.actions?.map((action) => withoutStalePositions(run, action)) ?? null;
  const actions = attempt.actions ?? [];
  const options = planOptionsOf(run, attempt);
  warnOfLeftOut(run, draft);
  const plan = planChanges(actions, snapshots, options);
  if (plan.ok) {
    proposeTurn(plan.changes);
    return;
  }

  recordFailures(run, plan.failures);
  if (relative_paths) {
    repairPaths(run, new Map(Object.entries(relative_paths)));
    return;
  }
  const repaired = run.start.local_repair ? repairLocally(actions, snapshots, options, plan.failures) : null;
  const repairedPlan = repaired && planChanges(repaired, snapshots, options);
  if (!repairedPlan?.ok) {
    askAgainOrStop(run);
    return;
  }
  beginDerivedAttempt(run, "local_repair", { actions: repaired });
  proposeTurn(markAdjusted(repairedPlan.changes, plan.failures));
}

/** A model often repairs a stale patch by changing only its hash, which leaves the line numbers of the older file. */
function withoutStalePositions(run: RunState, action: Action): Action {
  if (action.kind !== "PATCH_FILE") return action;
  const wasStale = run.attempts.some(({ actions, failures }) =>
    failures.some(({ code, action_index }) => {
      const failed = actions?.[action_index ?? -1];
      return code === "ERR_BASE_MISMATCH" && failed?.kind === "PATCH_FILE" && failed.patch === action.patch;
    }),
  );
  return wasStale ? withoutPositions(action) : action;
}

/** Asked for a repair, a model may drop the action that failed. */
function warnOfLeftOut(run: RunState, draft: Draft | undefined): void {
  const touched = lastAttempt(run).snapshots;
  // What reached a preview is in the draft, or the user has left it out.
  const since = draft ? run.attempts.findLastIndex(({ kind }) => kind === "write") + 1 : 0;
  const wanted = run.attempts.slice(since).flatMap(({ actions, failures }) => {
    // To correct a wrong path is to leave it out.
    const mistaken = failures.filter(({ code }) => code === "ERR_FILE_NOT_FOUND" || code === "ERR_FILE_EXISTS");
    const paths = targetsOf(actions ?? []).flatMap(({ path, optional }) => (optional ? [] : path));
    return paths.filter((path) => !mistaken.some((failure) => isAbout(failure, path)));
  });
  const dropped = [...new Set([...wanted, ...(draft?.lost ?? [])])].filter((path) => !Object.hasOwn(touched, path));
  const warnings = dropped.length > 0 ? [`${LEFT_OUT} ${dropped.join(", ")}.`] : [];
  const isOutdated = doubtTest([run], "left_out");
  run.warnings = [...run.warnings.filter((text) => !isOutdated(text)), ...warnings];
  noteDoubts(run, "left_out", warnings);
}

function isAbout(failure: Failure, path: string): boolean {
  const named = normalizePath(failure.path ?? "");
  return named.ok && named.value === path;
}

/** What the user's hand edits and unticked hunks would make of the preview, or why they can't be used. */
export function planRevisions(run: RunState, revisions: Revision[]): Result<{ preview: Preview; actions: Action[] }> {
  const proposal = currentReview(run)?.proposal;
  if (!proposal) return refuse("ERR_PREVIEW_STALE", "There is no preview to change.");
  const { changes: proposed, snapshots } = proposal;
  const revised = reviseChanges(proposed, snapshots, revisions, run.start.normalize_eol);
  if (!revised.ok) return revised;
  const { changes, actions } = revised.value;
  return succeed({ actions, preview: { ...run.preview, changes, snapshots, review: { proposed, revisions } } });
}

/** Revisions that can't be used leave the preview as it was. */
export function takeRevisions(run: RunState, revisions: Revision[], findDamage?: DamageFinder): void {
  const revised = planRevisions(run, revisions);
  if (!revised.ok) return;
  const { actions, preview } = revised.value;
  if (lastAttempt(run).kind === "revision") run.attempts.pop();
  const snapshots = Object.fromEntries(
    Object.entries(preview.snapshots).filter(([path]) => actions.some((action) => action.path === path)),
  );
  beginDerivedAttempt(run, "revision", { actions, snapshots, protocol: 3, force: true, shown_whole: null });
  // The run waits on even with nothing left, so that an untick can be taken back.
  run.preview = (findDamage && weighDamage(run, preview, findDamage)) ?? preview;
  run.waiting = { for: "decision", changes: run.preview.changes };
}

/** Previews the change that was sent to be mended, as it was. */
export function offerUnmended(run: RunState): void {
  const preview = takeBackUnmended(run);
  if (preview) offerPreview(run, preview);
}

export function propose(run: RunState, proposed: Preview, findDamage?: DamageFinder): void {
  const preview = findDamage ? weighDamage(run, proposed, findDamage) : proposed;
  if (preview) offerPreview(run, preview);
}

function offerPreview(run: RunState, preview: Preview): void {
  const { changes } = preview;
  run.preview = preview;
  run.recovered_by = costliestRecovery(run);
  if (changes.length === 0) {
    end(run, "no_changes");
    return;
  }
  emit(run, "PREVIEW_READY", { files: changes.length });
  run.waiting = { for: "decision", changes };
}

function costliestRecovery(run: RunState): Recovery | null {
  const byCost: Recovery[] = ["fallback", "repair", "local_repair"];
  const kinds = new Set(run.attempts.map(({ kind }) => kind));
  if (kinds.has("mend") && !kinds.has("unmended")) kinds.add("repair");
  return byCost.find((recovery) => kinds.has(recovery)) ?? null;
}

function markUnseen(run: RunState, changes: Change[]): Change[] {
  return changes.map((change) => {
    const unseen = unseenWarnings(run, change);
    noteDoubts(run, "unseen", unseen);
    return { ...change, warnings: [...change.warnings, ...unseen] };
  });
}

function markAdjusted(changes: Change[], failures: Failure[]): Change[] {
  return changes.map((change) => {
    const own = failures.filter((failure) => isAbout(failure, change.path));
    const notes = own.map(({ edit_index, message }) => `Edit ${(edit_index ?? 0) + 1} was adjusted to fit. ${message}`);
    if (failures.some(({ path_fix }) => path_fix !== undefined && pathsOfChange(change).includes(path_fix))) {
      notes.push("The path was adjusted to its spelling on disk, which has other code points for the same letters.");
    }
    return { ...change, notes: [...notes, ...change.notes] };
  });
}
