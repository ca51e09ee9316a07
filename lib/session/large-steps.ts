// A large step is stored and shown in the thread of large runs, so that no request waits behind that.
import { type FileChange, newTextOf } from "../engine/change";
import { type Result, succeed } from "../protocol/result";
import { described, ownTurn, previewedFiles } from "../run/preview";
import { recordRun } from "../runner/drive-run";
import type { Host } from "../runner/host";
import { isLarge, LARGE_CHARS, prepareDiffs, RUN_THREAD } from "../runner/large-runs";
import { writeStoredJson } from "../system/stored-json";
import { sharedThread, type Thread } from "../system/thread";
import { createRecorder, type Recorder } from "../traces/recorder";
import type { Workspace } from "../workspace/workspace";
import { announceChange } from "./moves/jobs";
import type { RunStep, Step } from "./store/session";
import { readSessionRecord, readStep, rememberStep, STEP_FORMAT, sessionFile, writeStep } from "./store/session-store";
import { type ChangePart, changeOf, fileOf, type OneChange } from "./view/step-details";

export const STEP_TASKS = {
  save({ workspace, settings }: Host, file: string, step: RunStep, diffs: FileChange[]): Result<void> {
    const written = writeStoredJson(file, STEP_FORMAT, step);
    if (step.run.state.preview) described.set(step.run.state.preview.changes, diffs);
    recordRun(createRecorder(workspace, settings), step.run, step.pid);
    return written;
  },
  fileJsonOf: (one: OneChange): Uint8Array<ArrayBuffer> => new TextEncoder().encode(JSON.stringify(fileOf(one))),
};

const thread = (): Thread<typeof STEP_TASKS> => sharedThread(RUN_THREAD);

/** Stores a run's step and its trace. */
export async function saveRunStep(
  host: Host,
  sessionId: string,
  step: RunStep,
  record: Recorder,
): Promise<Result<void>> {
  const { workspace, settings } = host;
  const { state } = step.run;
  if (!isLarge(state)) {
    const written = writeStep(workspace, sessionId, step);
    recordRun(record, step.run, step.pid);
    return written;
  }
  await prepareDiffs(state);
  const file = sessionFile(workspace, sessionId, step.id);
  const written = await thread().run("save", [{ workspace, settings }, file, step, previewedFiles(state)]);
  if (written.ok) rememberStep(file, step);
  announceChange(sessionId);
  return written;
}

/** A file of a step before and after its change, ready to be sent. For a large one, even the encoding is slow. */
export async function fileJsonInWorker(
  step: Step,
  path: string,
  part: ChangePart,
): Promise<Result<Uint8Array<ArrayBuffer>>> {
  const one = changeOf(step, path, part);
  if (!one.ok) return one;
  const { change, snapshot } = one.value;
  const chars = (newTextOf(change)?.length ?? 0) + (snapshot.entry.type === "text" ? snapshot.entry.size : 0);
  return succeed(
    chars < LARGE_CHARS ? STEP_TASKS.fileJsonOf(one.value) : await thread().run("fileJsonOf", [one.value]),
  );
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
