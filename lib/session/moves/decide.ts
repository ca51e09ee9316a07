// The user's answers to a run that is waiting for them.
import type { Revision } from "../../engine/plan/revise";
import { type Result, refuse } from "../../protocol/result";
import { applyMemoryPatch, cleanMemoryPatch } from "../../research/memory";
import { accepts } from "../../run/advance";
import { planRevisions } from "../../run/judge-actions";
import { previewDigest } from "../../run/preview";
import { lastAttempt, type RunInput } from "../../run/run-state";
import type { Host } from "../../runner/host";
import { replyInput } from "../../runner/reply-source";
import { confirmWorkspace } from "../../workspace/workspace";
import { loadIdleSession, loadLatestRun, MOVED_ON } from "../store/load-session";
import { writeStep } from "../store/session-store";
import { announceChange, whenIdle } from "./jobs";
import { checkFor, perform, type Started } from "./perform";

/** Names one preview, as the user saw it. */
export interface PreviewTicket {
  workspace_id: string;
  session_id: string;
  run_id: string;
  digest: string;
  /** The check that was shown beside Apply. */
  check: string | null;
}

/** Writes the very diff that the ticket names. It works once. */
export function acceptPreview(host: Host, ticket: PreviewTicket): Started {
  return answerPreview(host, ticket, { type: "accept" });
}

/** Makes a new preview from unticked files and hunks, and from hand edits. */
export function revisePreview(host: Host, ticket: PreviewTicket, revisions: Revision[]): Started {
  return answerPreview(host, ticket, { type: "revise", revisions });
}

/** Stores revisions before a move that ends their preview, so that the next proposal keeps them. */
export async function keepRevisions(host: Host, ticket: PreviewTicket, revisions: Revision[]): Promise<Started> {
  const started = answerPreview(host, ticket, { type: "revise", revisions }, true);
  if (started.ok) await whenIdle(ticket.session_id);
  return started;
}

function answerPreview(host: Host, ticket: PreviewTicket, input: RunInput, mayLeaveNothing = false): Started {
  const shown = confirmWorkspace(host.workspace, ticket.workspace_id);
  if (!shown.ok) return shown;
  const loaded = loadLatestRun(host, ticket.session_id, ticket.run_id);
  if (!loaded.ok) return loaded;
  const { session, step } = loaded.value;
  const { state } = step.run;
  if (state.waiting.for !== "decision" || previewDigest(state) !== ticket.digest) return MOVED_ON;
  if (input.type === "accept" && checkFor(host, step) !== ticket.check) {
    return refuse(
      "ERR_PREVIEW_STALE",
      "The check command has changed since this was shown. Look at it, then apply again.",
    );
  }
  const revised = input.type === "revise" ? planRevisions(state, input.revisions) : null;
  if (revised && !revised.ok) return revised;
  // The run would end, and no untick could be taken back.
  if (revised?.value.changes.length === 0 && !mayLeaveNothing) {
    return refuse("ERR_BAD_INPUT", "Nothing would be left to apply. Tick something again, or discard the change.");
  }
  return perform(host, session, step, { input });
}

/** Drops a preview, or a run that waits for a pasted reply. */
export function discardRun(host: Host, sessionId: string, runId: string): Started {
  const loaded = loadLatestRun(host, sessionId, runId);
  if (!loaded.ok) return loaded;
  const { session, step } = loaded.value;
  return accepts(step.run.state, "discard") ? perform(host, session, step, { input: { type: "discard" } }) : MOVED_ON;
}

/** Previews a damaged change as it is, where the run waits for a pasted mend. */
export function skipMend(host: Host, sessionId: string, runId: string): Started {
  const loaded = loadLatestRun(host, sessionId, runId);
  if (!loaded.ok) return loaded;
  const { session, step } = loaded.value;
  const { state } = step.run;
  const mayBeSkipped = state.unmended !== undefined && accepts(state, "skip_mend");
  return mayBeSkipped ? perform(host, session, step, { input: { type: "skip_mend" } }) : MOVED_ON;
}

/** The reply from the user's chat. `attempt` is the index of the attempt whose prompt it answers. */
export function pasteReply(host: Host, sessionId: string, runId: string, attempt: number, text: string): Started {
  if (text.trim() === "") return refuse("ERR_BAD_INPUT", "Paste the chat's reply first.");
  const loaded = loadLatestRun(host, sessionId, runId);
  if (!loaded.ok) return loaded;
  const { session, step } = loaded.value;
  const { state } = step.run;
  if (state.waiting.for !== "reply" || attempt !== state.attempts.length - 1) return MOVED_ON;
  const seen = lastAttempt(state).prompt?.digests ?? [];
  return perform(host, { ...session, seen }, step, { input: replyInput(state, text) });
}

/** Stores a reply's `memory_patch`, or dismisses it. */
export function decideMemory(host: Host, sessionId: string, runId: string, store: boolean): Result<void> {
  const session = loadIdleSession(host, sessionId);
  if (!session.ok) return session;
  const step = session.value.steps.find(({ id }) => id === runId);
  const patch = step?.type === "run" && step.memory === null && cleanMemoryPatch(step.run.state.reply?.memory_patch);
  if (!patch) return MOVED_ON;
  const stored = store ? applyMemoryPatch(host.workspace, patch) : null;
  if (stored && !stored.ok) return stored;
  const saved = writeStep(host.workspace, sessionId, { ...step, memory: store ? "stored" : "dismissed" });
  announceChange(sessionId);
  return saved;
}
