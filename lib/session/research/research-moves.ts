// What the user can do about online research in a session.
import { type Result, refuse, succeed } from "../../protocol/result";
import { parseAnswer } from "../../research/condense";
import { keepNote } from "../../research/notes";
import { queryFrom } from "../../research/tavily";
import type { Host } from "../../runner/host";
import { announceChange } from "../moves/jobs";
import { perform, type Started } from "../moves/perform";
import { loadIdleSession, loadLatestRun, MOVED_ON, runStepsOf } from "../store/load-session";
import type { ResearchStep, RunStep, Session } from "../store/session";
import { writeSessionRecord, writeStep } from "../store/session-store";
import { blockerFor, newResearchStep, proposeAgain } from "./research-steps";

export function beginResearch(host: Host, session: Session, text: string, forRun: RunStep | null): Started {
  const blocker = blockerFor(host, forRun);
  if (blocker) return refuse(blocker.code, blocker.message);
  const query = queryFrom(text);
  if (query === "") return refuse("ERR_BAD_INPUT", "Say what to search for.");
  return perform(host, session, newResearchStep(host, query, forRun, false));
}

/** "Research online", for the session's latest run. Only `query` leaves the machine. */
export function researchFor(host: Host, sessionId: string, runId: string, query: string): Started {
  const loaded = loadLatestRun(host, sessionId, runId);
  return loaded.ok ? beginResearch(host, loaded.value.session, query, loaded.value.step) : loaded;
}

/** The chat's answer, where no model is set. One that can't be read is refused, so that the user can paste again. */
export function pasteAnswer(host: Host, sessionId: string, stepId: string, text: string): Started {
  const loaded = loadResearch(host, sessionId, stepId, "condensing");
  if (!loaded.ok) return loaded;
  const { session, step } = loaded.value;
  const answer = parseAnswer(text, step.pages);
  return answer.ok ? perform(host, session, { ...step, reply: text }) : answer;
}

export function discardResearch(host: Host, sessionId: string, stepId: string): Started {
  const loaded = loadResearch(host, sessionId, stepId, "condensing");
  return loaded.ok ? perform(host, loaded.value.session, { ...loaded.value.step, status: "discarded" }) : loaded;
}

/** "Use as context": proposes the request again if it is still the latest, else holds the answer for the next one. */
export function takeAsContext(host: Host, sessionId: string, stepId: string): Started {
  const loaded = loadResearch(host, sessionId, stepId, "answered");
  if (!loaded.ok) return loaded;
  const { session, step } = loaded.value;
  const isForLatest = runStepsOf(session).at(-1)?.id === step.for_run;
  const again = isForLatest ? proposeAgain(host, session, step, "Use as context") : null;
  if (again) return perform(host, session, again);
  const saved = writeSessionRecord(host.workspace, { ...session, reference: step.id });
  announceChange(sessionId);
  return saved.ok ? succeed({ session_id: sessionId, step_id: stepId }) : saved;
}

export function keepAsNote(host: Host, sessionId: string, stepId: string): Result<void> {
  const loaded = loadResearch(host, sessionId, stepId, "answered");
  if (!loaded.ok) return loaded;
  const { step } = loaded.value;
  if (!step.answer || step.is_kept) return MOVED_ON;
  const note = keepNote(host.workspace, host.settings, { topic: step.query, answer: step.answer });
  const saved = note.ok ? writeStep(host.workspace, sessionId, { ...step, is_kept: true }) : note;
  announceChange(sessionId);
  return saved;
}

function loadResearch(
  host: Host,
  sessionId: string,
  stepId: string,
  status: ResearchStep["status"],
): Result<{ session: Session; step: ResearchStep }> {
  const session = loadIdleSession(host, sessionId);
  if (!session.ok) return session;
  const step = session.value.steps.find(({ id }) => id === stepId);
  return step?.type === "research" && step.status === status ? succeed({ session: session.value, step }) : MOVED_ON;
}
