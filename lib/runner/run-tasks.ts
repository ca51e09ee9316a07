// The costly parts of a run. They take and give plain data, so that large-runs.ts can have another thread do them.

import { findDamage } from "../damage/find-damage";
import type { FileChange } from "../engine/change";
import type { Damage, DamageFinder } from "../engine/damage";
import { describeChanges } from "../engine/plan/describe-changes";
import { sha256 } from "../protocol/sha256";
import { advance } from "../run/advance";
import { rememberPreviewedFiles } from "../run/preview";
import type { RunInput, RunState } from "../run/run-state";
import type { Settings } from "../settings/settings";
import { createRecorder, type Recorder } from "../traces/recorder";
import type { Trace } from "../traces/trace-format";
import { type Run, traceOfRun } from "../traces/trace-of-run";
import type { Workspace } from "../workspace/workspace";

const MAX_JUDGED_FILES = 5000;
const judged = new Map<string, Damage[]>();

/** A draft is judged whole at each turn and each pause in the typing, when few of its files have changed. */
const findDamageOnce: DamageFinder = (path, before, after, oldPath) => {
  const key = JSON.stringify([path, oldPath, before === null ? null : sha256(before), sha256(after)]);
  const damage = judged.get(key) ?? findDamage(path, before, after, oldPath);
  if (judged.size >= MAX_JUDGED_FILES) judged.clear();
  judged.set(key, damage);
  return damage;
};

/** `advance`, with damage judged and misses explained. */
export async function advanceRun(workspace: Workspace, run: Run, input: RunInput): Promise<RunState> {
  const state = advance(run.state, input, Date.now(), run.source === "session" ? findDamageOnce : findDamage);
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
