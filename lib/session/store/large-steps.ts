import type { Result } from "../../protocol/result";
import { isLarge, RUN_THREAD } from "../../runner/large-runs";
import { sharedThread } from "../../system/thread";
import type { Workspace } from "../../workspace/workspace";
import type { Step } from "./session";
import { writeStep } from "./session-store";

/** `writeStep`, which leaves this thread free if the step is large. */
export async function writeStepPolitely(workspace: Workspace, sessionId: string, step: Step): Promise<Result<void>> {
  if (step.type !== "run" || !isLarge(step.run.state)) return writeStep(workspace, sessionId, step);
  return sharedThread<{ writeStep: typeof writeStep }>(RUN_THREAD).run("writeStep", [workspace, sessionId, step]);
}
