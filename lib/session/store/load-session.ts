import { randomUUID } from "node:crypto";
import { type Result, refuse, succeed } from "../../protocol/result";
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
  const steps: Step[] = [];
  for (const stepId of record.value.step_ids) {
    const step = loadStep(host, id, stepId);
    if (!step.ok) return step;
    steps.push(step.value);
  }
  return succeed({ ...record.value, steps });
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

/** The session's latest run, if it is the one that the user means. An old tab or a second click gets a refusal. */
export function loadLatestRun(
  host: Host,
  sessionId: string,
  runId: string,
): Result<{ session: Session; step: RunStep }> {
  const session = loadIdleSession(host, sessionId);
  if (!session.ok) return session;
  const step = latestRun(session.value);
  return step?.id === runId ? succeed({ session: session.value, step }) : MOVED_ON;
}

/** Makes a move that answers the session's latest run. Its callers name that run as the user saw it. */
export function atLatestRun<Given extends unknown[], Value>(
  move: (host: Host, session: Session, step: RunStep, ...given: Given) => Result<Value>,
): (host: Host, sessionId: string, runId: string, ...given: Given) => Result<Value> {
  return (host, sessionId, runId, ...given) => {
    const loaded = loadLatestRun(host, sessionId, runId);
    return loaded.ok ? move(host, loaded.value.session, loaded.value.step, ...given) : loaded;
  };
}

export const MOVED_ON = refuse(
  "ERR_PREVIEW_STALE",
  "The session has moved on since this was shown, so nothing was done.",
);

function newSession(): Session {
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
