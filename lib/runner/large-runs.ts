// A server must go on answering while a run works on much text, so such work is done in a thread of its own.
import type { FileChange } from "../engine/change";
import type { Snapshots } from "../engine/snapshot";
import { hasPreviewedFiles, previewedFiles, rememberPreviewedFiles } from "../run/preview";
import type { RunInput, RunState } from "../run/run-state";
import { sharedThread } from "../system/thread";
import type { Trace } from "../traces/trace-format";
import type { Run } from "../traces/trace-of-run";
import type { Workspace } from "../workspace/workspace";
import type { Host } from "./host";
import { advanceRun, type RUN_TASKS } from "./run-tasks";

/** The bundle of lib/session/large-steps-main.ts, which serves `RUN_TASKS` beside its own. */
export const RUN_THREAD = "large-runs.cjs";

/** With less, the work takes a few hundredths of a second, which is less than starting a thread does. */
export const LARGE_CHARS = 100_000;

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

/** `advanceRun`, which leaves this thread free if the run is large. Its preview then comes with its diffs made. */
export async function advanceInWorker(workspace: Workspace, run: Run, input: RunInput): Promise<RunState> {
  const state =
    isJudged(input) && isLarge(run.state, input)
      ? await sharedThread<typeof RUN_TASKS>(RUN_THREAD).run("advanceRun", [workspace, run, input])
      : await advanceRun(workspace, run, input);
  await prepareDiffs(state);
  return state;
}

/** Any other input is only noted, which costs less than copying the run. */
function isJudged(input: RunInput): boolean {
  return input.type === "written" ? input.result.status === "stale" : ["reply", "files", "revise"].includes(input.type);
}

/** Has the diffs of a large preview made, so that `previewedFiles` finds them ready. */
export async function prepareDiffs(state: RunState): Promise<void> {
  if (!state.preview || hasPreviewedFiles(state) || !isLarge(state)) return;
  const { changes, snapshots } = state.preview;
  const thread = sharedThread<typeof RUN_TASKS>(RUN_THREAD);
  rememberPreviewedFiles(state, await thread.run("describeChanges", [changes, snapshots]));
}

/** A preview's diffs, to go along with its run to the thread. */
async function diffsOf(state: RunState): Promise<FileChange[]> {
  await prepareDiffs(state);
  return previewedFiles(state);
}

export async function recordInWorker({ workspace, settings }: Host, run: Run, atWork: boolean): Promise<Trace> {
  const files = await diffsOf(run.state);
  return sharedThread<typeof RUN_TASKS>(RUN_THREAD).run("recordRun", [workspace, settings, run, files, atWork]);
}
