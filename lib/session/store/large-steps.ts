// Reading a large step back would mean unpacking its texts and making its diffs again, so the written object is kept.
import type { Result } from "../../protocol/result";
import { isLarge, RUN_THREAD } from "../../runner/large-runs";
import { sharedThread } from "../../system/thread";
import type { Workspace } from "../../workspace/workspace";
import type { Step } from "./session";
import { noteStepWritten, writeStep } from "./session-store";

const isLargeStep = (step: Step): boolean => step.type === "run" && isLarge(step.run.state);

/** For a move, whose step must be on disk before it answers. Its texts are stored already. */
export function writeStepAtOnce(workspace: Workspace, sessionId: string, step: Step): Result<void> {
  const written = writeStep(workspace, sessionId, step);
  if (written.ok && isLargeStep(step)) noteStepWritten(workspace, sessionId, step);
  return written;
}

/** `writeStep`, which leaves this thread free if the step is large. */
export async function writeStepInWorker(workspace: Workspace, sessionId: string, step: Step): Promise<Result<void>> {
  if (!isLargeStep(step)) return writeStep(workspace, sessionId, step);
  const thread = sharedThread<{ writeStep: typeof writeStep }>(RUN_THREAD);
  const written = await thread.run("writeStep", [workspace, sessionId, step]);
  if (written.ok) noteStepWritten(workspace, sessionId, step);
  return written;
}
