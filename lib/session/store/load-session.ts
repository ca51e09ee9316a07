import { randomUUID } from "node:crypto";
import { allOf, type Result, refuse, succeed } from "../../protocol/result";
import { accepts, advance } from "../../run/advance";
import type { RunInput } from "../../run/run-state";
import { recordRun } from "../../runner/drive-run";
import type { Host } from "../../runner/host";
import { isProcessAlive } from "../../traces/read-trace";
import { createRecorder } from "../../traces/recorder";
import { readHistory } from "../../workspace/transaction/undo";
import { progressOf } from "../moves/jobs";
import { recordResearch } from "../research/research-trace";
import type { RunStep, Session, Step } from "./session";
import { readSessionRecord, readStep, writeStep } from "./session-store";

/** A session with its steps. One whose process died at work is settled as interrupted. */
export function loadSession(host: Host, id: string): Result<Session> {
  const record = readSessionRecord(host.workspace, id);
  if (!record.ok) return record;
  const steps = allOf(record.value.step_ids.map((stepId) => loadStep(host, id, stepId)));
  return steps.ok ? succeed({ ...record.value, steps: steps.value }) : steps;
}

export function loadStep(host: Host, sessionId: string, stepId: string): Result<Step> {
  const read = readStep(host.workspace, sessionId, stepId);
  if (!read.ok || !isAbandoned(sessionId, read.value)) return read;
  const step = read.value;
  const settled: Step = step.type === "run" ? interruptRun(host, step) : { ...step, pid: null, status: "interrupted" };
  if (settled.type === "research") recordResearch(host, sessionId, settled);
  writeStep(host.workspace, sessionId, settled);
  return succeed(settled);
}

/** A session that can take the user's next move; a new one if `id` is null. */
export function loadIdleSession(host: Host, id: string | null): Result<Session> {
  if (id === null) return succeed(newSession());
  const session = loadSession(host, id);
  if (session.ok && isBusy(session.value)) {
    return refuse("ERR_BUSY", "This session is still at work. Wait for it, or cancel it.");
  }
  return session;
}

export function isBusy(session: Session): boolean {
  return progressOf(session.id) !== null || session.steps.some(({ pid }) => pid !== null);
}

export function runStepsOf(session: Session): RunStep[] {
  return session.steps.filter((step) => step.type === "run");
}

/** The steps that the conversation shows. */
export function shownSteps(session: Session): Step[] {
  return session.steps.filter((step) => !(step.type === "run" && step.is_hidden));
}

/** The last run that the conversation shows. */
export function latestRun(session: Session): RunStep | undefined {
  return runStepsOf(session).findLast(({ is_hidden }) => !is_hidden);
}

/** Makes a move at one step of an idle session. Its callers name the two, as the user saw them. */
export function atStep<Given extends unknown[], Value>(
  move: (host: Host, session: Session, step: Step, ...given: Given) => Result<Value>,
): (host: Host, sessionId: string, stepId: string, ...given: Given) => Result<Value> {
  return (host, sessionId, stepId, ...given) => {
    const session = loadIdleSession(host, sessionId);
    if (!session.ok) return session;
    const step = session.value.steps.find(({ id }) => id === stepId);
    return step ? move(host, session.value, step, ...given) : MOVED_ON;
  };
}

/** Makes a move that answers the session's latest run. An old tab or a second click gets a refusal. */
export function atLatestRun<Given extends unknown[], Value>(
  move: (host: Host, session: Session, step: RunStep, ...given: Given) => Result<Value>,
): ReturnType<typeof atStep<Given, Value>> {
  return atStep((host, session, { id }, ...given) => {
    const latest = latestRun(session);
    return latest?.id === id ? move(host, session, latest, ...given) : MOVED_ON;
  });
}

export const MOVED_ON = refuse(
  "ERR_PREVIEW_STALE",
  "The session has moved on since this was shown, so nothing was done.",
);

export function newSession(): Session {
  const [id, now] = [randomUUID(), new Date().toISOString()];
  return { id, title: "", created_at: now, updated_at: now, step_ids: [], seen: [], reference: null, steps: [] };
}

/** Whether the process that was at work on a step has died. */
export function isAbandoned(sessionId: string, { pid }: Step): boolean {
  if (pid === null || progressOf(sessionId) !== null) return false;
  // A restarted container gives the new server the old one's number.
  return pid === process.pid || !isProcessAlive(pid);
}

function interruptRun({ workspace, settings }: Host, step: RunStep): RunStep {
  const { state } = step.run;
  // The process may have died between the commit and its note of it.
  const { applied, undone } = readHistory(workspace);
  const wasCommitted = state.waiting.for === "write" && [...applied, ...undone].includes(step.id);
  const input: RunInput = wasCommitted
    ? { type: "written", result: { status: "applied", check: null } }
    : { type: "interrupt" };
  if (!accepts(state, input.type)) return { ...step, pid: null };
  const run = { ...step.run, state: advance(state, input, state.now) };
  recordRun(createRecorder(workspace, settings), run, null);
  return { ...step, pid: null, run };
}
