import type { Failure } from "../engine/failure";
import { planChanges, targetsOf } from "../engine/plan/plan-changes";
import type { Snapshots } from "../engine/snapshot";
import { ACTION_KINDS } from "../protocol/action-kinds";
import type { Problem } from "../protocol/result";
import { askAgainOrStop } from "./ask-again";
import {
  beginDerivedAttempt,
  emit,
  end,
  endAsFailed,
  noteCode,
  recordFailures,
  wholeReplyFailure,
} from "./change-state";
import { planOptionsOf } from "./judge-actions";
import { type CheckOutcome, lastAttempt, type RunState, type WriteOutcome } from "./run-state";

export function takeWriteResult(run: RunState, result: WriteOutcome): void {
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
      askAgainOrStop(run);
      break;
    }
    case "failed":
      if (result.unfinished) emit(run, "WRITE_UNFINISHED");
      takeWriteFailure(run, result);
      break;
  }
}

function takeWriteFailure(run: RunState, problem: Problem): void {
  beginDerivedAttempt(run, "write", {});
  recordFailures(run, [wholeReplyFailure(problem)]);
  // The preview is still good once the other writer is done, so someone who is there can accept it again.
  if (problem.code === "ERR_BUSY" && run.start.model_repair && run.preview) {
    run.waiting = { for: "decision", changes: run.preview.changes };
  } else {
    endAsFailed(run);
  }
}

function checkProblem({ cancelled, timed_out, exit_code }: CheckOutcome): Problem {
  let what = exit_code === null ? "failed" : `exited with ${exit_code}`;
  if (timed_out) what = "timed out";
  if (cancelled) what = "was cancelled";
  return { code: "ERR_CHECK_FAILED", message: `The check ${what}, so the change was rolled back.` };
}

/** One failure for each action whose path is no longer as previewed. */
function staleFailures(run: RunState, fresh: Snapshots): Failure[] {
  const attempt = lastAttempt(run);
  const actions = attempt.actions ?? [];
  const plan = planChanges(actions, fresh, planOptionsOf(run, attempt));
  const judged = plan.ok ? [] : plan.failures;

  const hasChanged = (path: string): boolean => JSON.stringify(fresh[path]) !== JSON.stringify(attempt.snapshots[path]);
  const failures = actions.flatMap((action, action_index): Failure[] => {
    const path = targetsOf([action]).find(({ path, optional }) => !optional && hasChanged(path))?.path;
    if (path === undefined) return [];
    const code = ACTION_KINDS[action.kind].hashCodes?.stale ?? "ERR_PREVIEW_STALE";
    const isGone = fresh[path]?.entry.type === "absent";
    // The engine's own account is better where it has one: it says whether the edits would still apply.
    const diagnosed = isGone
      ? undefined
      : judged.find((failure) => failure.action_index === action_index && failure.code === code);
    const message = `${path} has ${isGone ? "been deleted" : "changed"} since the preview, so nothing was written.`;
    return [diagnosed ?? { code, cause: "stale", message, path, action_index, edit_index: null }];
  });
  if (failures.length > 0) return failures;
  const message = "The files changed while they were being written, so nothing was written.";
  return [wholeReplyFailure({ code: "ERR_PREVIEW_STALE", message })];
}
