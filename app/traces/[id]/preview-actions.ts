"use server";

import { currentHost } from "@/app/sessions/current-host";
import type { Action } from "@/lib/protocol/reply";
import { refuse } from "@/lib/protocol/result";
import type { Started } from "@/lib/session/moves/perform";
import { sendReply } from "@/lib/session/moves/send-message";
import { actionsIn, listIn, objectIn } from "@/lib/traces/loose-json";
import { readTrace } from "@/lib/traces/read-trace";

/**
 * Starts a session at the preview of an attempt's mended actions. They go as they are, hashes included, so a file
 * that has changed since the trace makes the run say so.
 */
export async function previewActions(traceId: string, attemptIndex: number, actions: Action[]): Promise<Started> {
  const host = currentHost();
  if (!host.ok) return host;
  const stored = readTrace(host.value.workspace, traceId);
  if (!stored.ok) return stored;
  const { trace } = stored.value;
  const protocol = trace.attempts[attemptIndex]?.protocol;
  if (protocol !== 1 && protocol !== 2 && protocol !== 3) {
    return refuse("ERR_BAD_INPUT", "The trace has no such attempt. Reload the page.");
  }

  return sendReply(host.value, null, {
    text: JSON.stringify({ actions, summary: "" }, null, 2),
    goal: trace.goal || "Apply a mended edit",
    message: `Use the mended edit of trace ${trace.trace_id}`,
    protocol,
    // Edits imported from other agents have no anchor.
    anchorOptional: actionsIn(actions).some(({ edits }) => listIn(edits).some((edit) => !objectIn(edit)?.anchor)),
  });
}
