// Judging a run's input is its costly part. A server must go on answering meanwhile, so it has a thread for large runs.
import { findDamage } from "../damage/find-damage";
import type { Damage, DamageFinder } from "../engine/damage";
import { describeChanges } from "../engine/plan/describe-changes";
import type { Snapshots } from "../engine/snapshot";
import { sha256 } from "../protocol/sha256";
import { advance } from "../run/advance";
import { described } from "../run/preview";
import type { RunInput, RunState } from "../run/run-state";
import { sharedThread } from "../system/thread";
import type { Run } from "../traces/trace-of-run";
import type { Workspace } from "../workspace/workspace";

/** The bundle of lib/session/large-steps-main.ts, which serves `RUN_TASKS` beside its own. */
export const RUN_THREAD = "large-runs.cjs";
export const RUN_TASKS = { advanceRun, describeChanges };

/** With less, the work takes a few hundredths of a second, which is less than starting a thread does. */
export const LARGE_CHARS = 100_000;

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

/** `advanceRun`, which leaves this thread free if the run is large. Its preview then comes with its diffs made. */
export async function advanceInWorker(workspace: Workspace, run: Run, input: RunInput): Promise<RunState> {
  // Any other input is only noted, which costs less than copying the run.
  const isJudged =
    input.type === "written" ? input.result.status === "stale" : ["reply", "files", "revise"].includes(input.type);
  const state =
    isJudged && isLarge(run.state, input)
      ? await sharedThread<typeof RUN_TASKS>(RUN_THREAD).run("advanceRun", [workspace, run, input])
      : await advanceRun(workspace, run, input);
  await prepareDiffs(state);
  return state;
}

/** Has the diffs of a large preview made, so that `previewedFiles` finds them ready. */
export async function prepareDiffs(state: RunState): Promise<void> {
  if (!state.preview || described.has(state.preview.changes) || !isLarge(state)) return;
  const { changes, snapshots } = state.preview;
  described.set(changes, await sharedThread<typeof RUN_TASKS>(RUN_THREAD).run("describeChanges", [changes, snapshots]));
}

/** Whether a run's replies and files, with those of its next input, are worth a thread. */
export function isLarge({ attempts, preview }: RunState, input?: RunInput): boolean {
  const held = attempts.reduce((sum, { reply, snapshots }) => sum + (reply?.length ?? 0) + charsOf(snapshots), 0);
  const files = input?.type === "files" ? (input.draft ?? input).snapshots : {};
  const drafted = preview?.turn ? charsOf(preview.snapshots) : 0;
  return held + drafted + charsOf(files) + (input?.type === "reply" ? input.text.length : 0) >= LARGE_CHARS;
}

function charsOf(snapshots: Snapshots): number {
  return Object.values(snapshots).reduce((sum, { entry }) => sum + (entry.type === "text" ? entry.text.length : 0), 0);
}
