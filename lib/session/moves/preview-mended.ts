// Actions that were mended in the miss view go as they are, hashes included, so that a file that has changed since
// makes the run say so. They are judged on the same terms as the attempt that failed.
import { refuse } from "../../protocol/result";
import type { Host } from "../../runner/host";
import { actionsIn, listIn, objectIn } from "../../traces/loose-json";
import { readTrace } from "../../traces/read-trace";
import { readStep } from "../store/session-store";
import type { Started } from "./perform";
import { sendReply } from "./send-message";

const NO_SUCH_ATTEMPT = refuse("ERR_NOT_FOUND", "The run has no such attempt. Reload the page.");

/** Takes the mended actions of a session's attempt to a preview in that session. */
export function previewMendedStep(
  host: Host,
  sessionId: string,
  stepId: string,
  attemptIndex: number,
  actions: unknown[],
): Started {
  const step = readStep(host.workspace, sessionId, stepId);
  if (!step.ok) return step;
  const state = step.value.type === "run" ? step.value.run.state : null;
  const attempt = state?.attempts[attemptIndex];
  if (!state || !attempt) return NO_SUCH_ATTEMPT;
  return sendReply(host, sessionId, {
    text: replyWith(actions),
    goal: state.start.goal,
    message: "Use this edit",
    isByHand: true,
    protocol: attempt.protocol,
    anchorOptional: state.start.anchor_optional,
  });
}

/** Starts a session at the preview of the mended actions of a trace's attempt. */
export function previewMendedTrace(host: Host, traceId: string, attemptIndex: number, actions: unknown[]): Started {
  const stored = readTrace(host.workspace, traceId);
  if (!stored.ok) return stored;
  const { trace } = stored.value;
  const protocol = trace.attempts[attemptIndex]?.protocol;
  if (protocol !== 1 && protocol !== 2 && protocol !== 3) return NO_SUCH_ATTEMPT;
  return sendReply(host, null, {
    text: replyWith(actions),
    goal: trace.goal || "Apply a mended edit",
    message: `Use the mended edit of trace ${trace.trace_id}`,
    isByHand: true,
    protocol,
    // Edits imported from other agents have no anchor.
    anchorOptional: actionsIn(actions).some(({ edits }) => listIn(edits).some((edit) => !objectIn(edit)?.anchor)),
  });
}

function replyWith(actions: unknown[]): string {
  return JSON.stringify({ actions, summary: "" }, null, 2);
}
