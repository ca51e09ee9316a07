// What the user can do about online research in a session.
import { type Result, refuse, succeed } from "../../protocol/result";
import { parseAnswer } from "../../research/condense";
import { keepNote, readNotes, topicOf } from "../../research/notes";
import { queryFrom } from "../../research/tavily";
import type { Host } from "../../runner/host";
import type { Workspace } from "../../workspace/workspace";
import { perform, type Started } from "../moves/perform";
import { atLatestRun, atStep, MOVED_ON, runStepsOf } from "../store/load-session";
import type { ResearchStep, RunStep, Session, Step } from "../store/session";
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
export const researchFor = atLatestRun((host, session, step, text: string) => beginResearch(host, session, text, step));

/** The chat's answer, where no model is set. One that can't be read is refused, so that the user can paste again. */
export const pasteAnswer = atStep((host, session, step, text: string): Started => {
  if (!hasStatus(step, "condensing")) return MOVED_ON;
  const answer = parseAnswer(text, step.pages);
  return answer.ok ? perform(host, session, { ...step, reply: text }) : answer;
});

export const discardResearch = atStep((host, session, step): Started => {
  return hasStatus(step, "condensing") ? perform(host, session, { ...step, status: "discarded" }) : MOVED_ON;
});

/** "Use as context": proposes the request again if it is still the latest, else holds the answer for the next one. */
export const takeAsContext = atStep((host, session, step): Started => {
  if (!hasStatus(step, "answered")) return MOVED_ON;
  const isForLatest = runStepsOf(session).at(-1)?.id === step.for_run;
  const again = isForLatest ? proposeAgain(host, session, step, "Use as context") : null;
  if (again) return perform(host, session, again);
  const saved = writeSessionRecord(host.workspace, { ...session, reference: step.id });
  return saved.ok ? succeed({ session_id: session.id, step_id: step.id }) : saved;
});

/** "Keep as a note". If that would cut the answer or delete other notes, it only says so, until the user has `agreed`. */
export const keepAsNote = atStep((host, session, step, agreed?: string[]): Result<{ losses: string[] }> => {
  const { workspace, settings } = host;
  if (!hasStatus(step, "answered") || !step.answer || isKeptAsNote(workspace, step)) return MOVED_ON;
  const newNote = { topic: step.query, answer: step.answer };
  const kept = keepNote(workspace, settings, newNote, (loss) => agreed?.includes(loss) ?? false);
  if (!kept.ok) return kept;
  if ("losses" in kept.value) return succeed(kept.value);
  const saved = writeStep(workspace, session.id, { ...step, is_kept: true, note_id: kept.value.note.id });
  return saved.ok ? succeed({ losses: [] }) : saved;
});

/** False again once the note has been deleted. A step that names no note is matched by its topic. */
export function isKeptAsNote(workspace: Workspace, { is_kept, note_id, query }: ResearchStep): boolean {
  const notes = is_kept ? readNotes(workspace) : null;
  return (
    notes?.ok === true && notes.value.some(({ id, topic }) => (note_id ? id === note_id : topic === topicOf(query)))
  );
}

/** "Search again", after a search that failed or was interrupted. */
export const researchAgain = atStep((host, session, step): Started => {
  if (step !== session.steps.at(-1) || step.type !== "research" || step.answer) return MOVED_ON;
  const forRun = runStepsOf(session).find(({ id }) => id === step.for_run);
  return beginResearch(host, session, step.query, forRun ?? null);
});

function hasStatus(step: Step, status: ResearchStep["status"]): step is ResearchStep {
  return step.type === "research" && step.status === status;
}
