// The diffs that a page needs of a large run are made in another thread, so that no request waits behind them.
import { newTextOf } from "../../engine/change";
import { type Result, succeed } from "../../protocol/result";
import { ownTurn } from "../../run/preview";
import { LARGE_CHARS, prepareDiffs, RUN_THREAD } from "../../runner/large-runs";
import { sharedThread } from "../../system/thread";
import type { Workspace } from "../../workspace/workspace";
import type { STEP_TASKS } from "../large-steps-main";
import type { Step } from "../store/session";
import { readSessionRecord, readStep } from "../store/session-store";
import { type ChangePart, changeOf, fileJsonOf } from "./step-details";

export async function fileJsonInWorker(
  step: Step,
  path: string,
  part: ChangePart,
): Promise<Result<Uint8Array<ArrayBuffer>>> {
  const one = changeOf(step, path, part);
  if (!one.ok) return one;
  const { change, snapshot } = one.value;
  const chars = (newTextOf(change)?.length ?? 0) + (snapshot.entry.type === "text" ? snapshot.entry.size : 0);
  if (chars < LARGE_CHARS) return succeed(fileJsonOf(one.value));
  return succeed(await sharedThread<typeof STEP_TASKS>(RUN_THREAD).run("fileJsonOf", [one.value]));
}

/** Has the diffs made that a session's view needs. What can't be read is left for the view to report. */
export async function prepareView(workspace: Workspace, sessionId: string): Promise<void> {
  const record = readSessionRecord(workspace, sessionId);
  for (const id of record.ok ? record.value.step_ids : []) {
    const step = readStep(workspace, sessionId, id);
    if (!step.ok || step.value.type !== "run") continue;
    // Of a draft's earlier turns, only what each did to it is shown.
    const { run, is_hidden } = step.value;
    if (run.state.waiting.for === "decision" || !(is_hidden || ownTurn(run.state))) await prepareDiffs(run.state);
  }
}
