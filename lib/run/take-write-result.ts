import { newTextOf, pathsOfChange } from "../engine/change";
import type { DamageFinder } from "../engine/damage";
import { type Failure, failureOf } from "../engine/failure";
import { planChanges, targetsOf } from "../engine/plan/plan-changes";
import { type Snapshots, snapshotAt } from "../engine/snapshot";
import { ACTION_KINDS, type ActionKind, hashCodesOf } from "../protocol/action-kinds";
import type { Problem } from "../protocol/result";
import { planOptionsOf } from "./judge-actions";
import { isSameFile } from "./rebase-draft";
import { askAgainOrStop } from "./recovery-policy";
import {
  beginDerivedAttempt,
  type CheckOutcome,
  emit,
  end,
  endAsFailed,
  lastAttempt,
  noteCode,
  type RunState,
  recordFailures,
  type WriteOutcome,
} from "./run-state";
import { propose } from "./weigh-damage";

export function takeWriteResult(run: RunState, result: WriteOutcome, findDamage?: DamageFinder): void {
  switch (result.status) {
    case "applied":
      run.check = result.check;
      emit(run, "APPLY_SUCCESS", { files: run.preview?.changes.length ?? 0 });
      end(run, "applied");
      break;
    case "rolled_back":
      run.check = result.check;
      run.kept = [...run.kept, ...result.kept];
      run.error = checkProblem(result.check);
      noteCode(run, run.error);
      emit(run, "APPLY_ROLLBACK", { code: run.error.code });
      end(run, "rolled_back");
      break;
    case "stale": {
      run.kept = [...run.kept, ...(result.kept ?? [])];
      const failures = staleFailures(run, result.snapshots);
      beginDerivedAttempt(run, "write", { snapshots: result.snapshots });
      recordFailures(run, failures);
      if (result.merged) {
        beginDerivedAttempt(run, "local_repair", { actions: [], snapshots: {} });
        const { snapshots, merged: changes } = result;
        propose(run, { changes, snapshots, turn: run.preview?.turn ?? { changes: [], snapshots: {} } }, findDamage);
      } else askAgainOrStop(run);
      break;
    }
    case "failed":
      if (result.unfinished) emit(run, "WRITE_UNFINISHED");
      beginDerivedAttempt(run, "write", {});
      recordFailures(run, [failureOf(result)]);
      // The preview is still good once the other writer is done, so someone who is there can accept it again.
      if (result.code === "ERR_BUSY" && run.start.model_repair && run.preview) {
        run.waiting = { for: "decision", changes: run.preview.changes };
      } else endAsFailed(run);
      break;
  }
}

function checkProblem({ cancelled, timed_out, exit_code }: CheckOutcome): Problem {
  let what = exit_code === null ? "failed" : `exited with ${exit_code}`;
  if (timed_out) what = "timed out";
  if (cancelled) what = "was cancelled";
  return { code: "ERR_CHECK_FAILED", message: `The check ${what}, so the change was rolled back.` };
}

/** One failure for each action whose path is no longer as previewed, and for each such file that no action names. */
function staleFailures(run: RunState, fresh: Snapshots): Failure[] {
  const attempt = lastAttempt(run);
  const { changes = [], snapshots = {}, turn } = run.preview ?? {};
  // Actions that were made for a draft's files can't be judged against the disk.
  const actions = turn ? [] : (attempt.actions ?? []);
  const plan = planChanges(actions, fresh, planOptionsOf(run, attempt));
  const judged = plan.ok ? [] : plan.failures;

  const hasChanged = (path: string): boolean => !isSameFile(snapshotAt(fresh, path), snapshotAt(snapshots, path));
  const failureAt = (path: string, kind: ActionKind, action_index: number | null): Failure => {
    const code = ACTION_KINDS[kind].part ? hashCodesOf(kind).stale : "ERR_PREVIEW_STALE";
    const isGone = snapshotAt(fresh, path)?.entry.type === "absent";
    // The engine's own account is better where it has one: it says whether the edits would still apply.
    const diagnosed = isGone
      ? undefined
      : judged.find((failure) => failure.action_index === action_index && failure.code === code);
    const message = `${path} has ${isGone ? "been deleted" : "changed"} since the preview, so nothing was written.`;
    return diagnosed ?? { code, cause: "stale", message, path, action_index, edit_index: null };
  };
  const named = new Set(targetsOf(actions).map(({ path }) => path));
  const failures = [
    ...actions.flatMap((action, index) => {
      const path = targetsOf([action]).find(({ path, optional }) => !optional && hasChanged(path))?.path;
      return path === undefined ? [] : failureAt(path, action.kind, index);
    }),
    ...changes.flatMap((change) => {
      const path = pathsOfChange(change).find((each) => !named.has(each) && hasChanged(each));
      if (path === undefined) return [];
      named.add(path);
      // What the user has revised is a patch of the old bytes, whatever made it.
      const isPatch = attempt.kind === "revision" && newTextOf(change) !== undefined && change.kind !== "CREATE_FILE";
      return failureAt(path, isPatch ? "PATCH_FILE" : change.kind, null);
    }),
  ];
  if (failures.length > 0) return failures;
  const message = "The files changed while they were being written, so nothing was written.";
  return [failureOf({ code: "ERR_PREVIEW_STALE", message })];
}
