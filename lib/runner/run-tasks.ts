// The costly parts of a run. They take and give plain data, so that large-runs.ts can have another thread do them.
import { findDamage } from "../damage/find-damage";
import type { FileChange } from "../engine/change";
import { describeChanges } from "../engine/plan/describe-changes";
import { advance } from "../run/advance";
import { rememberPreviewedFiles } from "../run/preview";
import type { RunInput, RunState } from "../run/run-state";
import type { Settings } from "../settings/settings";
import { createRecorder, type Recorder } from "../traces/recorder";
import type { Trace } from "../traces/trace-format";
import { type Run, traceOfRun } from "../traces/trace-of-run";
import type { Workspace } from "../workspace/workspace";

/** `advance`, with damage judged and misses explained. */
export async function advanceRun(workspace: Workspace, run: Run, input: RunInput): Promise<RunState> {
  const state = advance(run.state, input, Date.now(), findDamage);
  if (!state.attempts.some(({ failures }) => failures.length > 0)) return state;
  // An edit that applies is spared the loading of this.
  const { explainMisses } = await import("./explain-misses");
  return explainMisses(workspace, { ...run, state }, run.state);
}

export function recordRun(record: Recorder, run: Run, atWork: boolean): Trace {
  return record((keep) => ({ ...traceOfRun(run, keep), ...(atWork && { pid: process.pid }) }));
}

export const RUN_TASKS = {
  advanceRun,
  describeChanges,
  recordRun(workspace: Workspace, settings: Settings, run: Run, files: FileChange[], atWork: boolean): Trace {
    rememberPreviewedFiles(run.state, files);
    return recordRun(createRecorder(workspace, settings), run, atWork);
  },
};
