"use server";

import { currentSettings, currentWorkspace } from "@/app/server/current";
import type { Action } from "@/lib/protocol/reply";
import { refuse } from "@/lib/protocol/result";
import type { Started } from "@/lib/session/perform";
import { sendReply } from "@/lib/session/send-message";
import { actionsIn, listIn, objectIn } from "@/lib/traces/loose-json";
import { readTrace } from "@/lib/traces/read-trace";

/**
 * Starts a session at the preview of an attempt's mended actions. They go as they are, hashes included, so a file
 * that has changed since the trace makes the run say so.
 */
export async function previewActions(traceId: string, attemptIndex: number, actions: Action[]): Promise<Started> {
  const workspace = currentWorkspace();
  const settings = currentSettings();
  if (!settings.ok) return settings;
  const stored = readTrace(workspace, traceId);
  if (!stored.ok) return stored;
  const { trace } = stored.value;
  const protocol = trace.attempts[attemptIndex]?.protocol;
  if (protocol !== 1 && protocol !== 2 && protocol !== 3) {
    return refuse("ERR_BAD_INPUT", "The trace has no such attempt. Reload the page.");
  }

  return sendReply({ workspace, settings: settings.value }, null, {
    text: JSON.stringify({ actions, summary: trace.summary }, null, 2),
    goal: trace.goal || `Use the mended edit of trace ${trace.trace_id}`,
    protocol,
    // Edits imported from other agents have no anchor.
    anchorOptional: actionsIn(actions).some(({ edits }) => listIn(edits).some((edit) => !objectIn(edit)?.anchor)),
  });
}
