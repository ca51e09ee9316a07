// What the user can do about online research in a session.
import { type Result, refuse, succeed } from "../../protocol/result";
import { parseAnswer } from "../../research/condense";
import { keepNote, readNotes, topicOf } from "../../research/notes";
import { queryFrom } from "../../research/tavily";
import type { Host } from "../../runner/host";
import type { Workspace } from "../../workspace/workspace";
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

/** "Keep as a note". If that would cut the answer or delete other notes, it only says so, until the user has `agreed`. */
export function keepAsNote(
  host: Host,
  sessionId: string,
  stepId: string,
  agreed: string[] = [],
): Result<{ losses: string[] }> {
  const loaded = loadResearch(host, sessionId, stepId, "answered");
  if (!loaded.ok) return loaded;
  const { workspace, settings } = host;
  const { step } = loaded.value;
  if (!step.answer || isKeptAsNote(workspace, step)) return MOVED_ON;
  const newNote = { topic: step.query, answer: step.answer };
  const kept = keepNote(workspace, settings, newNote, (loss) => agreed.includes(loss));
  if (!kept.ok) return kept;
  if ("losses" in kept.value) return succeed(kept.value);
  const saved = writeStep(workspace, sessionId, { ...step, is_kept: true, note_id: kept.value.note.id });
  announceChange(sessionId);
  return saved.ok ? succeed({ losses: [] }) : saved;
}

/** False again once the note has been deleted. A step that names no note is matched by its topic. */
export function isKeptAsNote(workspace: Workspace, { is_kept, note_id, query }: ResearchStep): boolean {
  const notes = is_kept ? readNotes(workspace) : null;
  return (
    notes?.ok === true && notes.value.some(({ id, topic }) => (note_id ? id === note_id : topic === topicOf(query)))
  );
}

/** "Search again", after a search that failed or was interrupted. */
export function researchAgain(host: Host, sessionId: string, stepId: string): Started {
  const session = loadIdleSession(host, sessionId);
  if (!session.ok) return session;
  const step = session.value.steps.at(-1);
  if (step?.id !== stepId || step.type !== "research" || step.answer) return MOVED_ON;
  const forRun = runStepsOf(session.value).find(({ id }) => id === step.for_run);
  return beginResearch(host, session.value, step.query, forRun ?? null);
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
