import type { Workspace } from "../workspace/workspace";
import { readObject } from "./objects";
import { objectsNamedIn } from "./stored-input-log";
import type { Trace } from "./trace-format";

/** The hash of every object that a trace may refer to, so that pruning keeps them. */
export function objectsOf(workspace: Workspace, trace: Trace): string[] {
  const log = trace.input_log ? readObject(workspace, trace.input_log) : null;
  return [
    trace.input_log,
    ...(log?.ok ? objectsNamedIn(log.value) : []),
    ...trace.attempts.flatMap(({ prompt, reply, actions, targets }) => [
      prompt,
      reply,
      actions,
      ...targets.map(({ sha256 }) => sha256),
    ]),
    ...trace.files.flatMap(({ sha256_before, sha256_after, diff_object }) => [
      sha256_before,
      sha256_after,
      diff_object,
    ]),
  ].filter((hash) => typeof hash === "string");
}
