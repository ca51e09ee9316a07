import { type Result, succeed } from "../protocol/result";
import { outcomeOf } from "../run/run-state";
import type { Host } from "../runner/host";
import { acceptPreview, ticketOf } from "../session/moves/decide";
import { whenIdle } from "../session/moves/jobs";
import type { Started } from "../session/moves/perform";
import { approvePlan, sendMessage } from "../session/moves/send-message";
import { researchFor, takeAsContext } from "../session/research/research-moves";
import { suggestedQuery } from "../session/research/research-steps";
import { loadSession } from "../session/store/load-session";
import type { Session, Step } from "../session/store/session";
import type { Script } from "./script";

/** Goes through an example as a user who says yes to everything would, and gives its last step. */
export async function playScript(host: Host, script: Script): Promise<Result<Step>> {
  let started = sendMessage(host, null, script.request);
  while (started.ok) {
    const { session_id } = started.value;
    await whenIdle(session_id);
    const session = loadSession(host, session_id);
    if (!session.ok) return session;
    const step = session.value.steps.at(-1);
    if (!step) throw new Error("A session that has started has a step.");
    const next = sayYes(host, session.value, step);
    if (!next) return succeed(step);
    started = next;
  }
  return started;
}

function sayYes(host: Host, session: Session, step: Step): Started | null {
  const sessionId = session.id;
  if (step.type === "research") return step.status === "answered" ? takeAsContext(host, sessionId, step.id) : null;
  const { state } = step.run;
  const query = suggestedQuery(step);
  if (query) return researchFor(host, sessionId, step.id, query);
  if (outcomeOf(state) === "planned") return approvePlan(host, sessionId, step.id);
  if (outcomeOf(state) !== "previewed" || state.error_codes.includes("ERR_BUSY")) return null;
  return acceptPreview(host, ticketOf(host, session, step));
}
