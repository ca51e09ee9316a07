// The diffs that a page needs of a large run are made in another thread, so that no request waits behind them.
import type { Result } from "../../protocol/result";
import { diffsOf, isLarge, prepareDiffs, RUN_THREAD } from "../../runner/large-runs";
import { sharedThread } from "../../system/thread";
import type { Workspace } from "../../workspace/workspace";
import type { STEP_TASKS } from "../large-steps-main";
import type { Step } from "../store/session";
import { readSessionRecord, readStep } from "../store/session-store";
import { fileJsonOf } from "./step-details";

export async function fileJsonInWorker(step: Step, path: string): Promise<Result<Uint8Array<ArrayBuffer>>> {
  if (step.type !== "run" || !isLarge(step.run.state)) return fileJsonOf(step, path);
  return sharedThread<typeof STEP_TASKS>(RUN_THREAD).run("fileJsonOf", [step, await diffsOf(step.run.state), path]);
}

/** Has the diffs made that a session's view needs. What can't be read is left for the view to report. */
export async function prepareView(workspace: Workspace, sessionId: string): Promise<void> {
  const record = readSessionRecord(workspace, sessionId);
  for (const id of record.ok ? record.value.step_ids : []) {
    const step = readStep(workspace, sessionId, id);
    if (step.ok && step.value.type === "run") await prepareDiffs(step.value.run.state);
  }
}
