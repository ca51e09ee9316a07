import { type Result, succeed } from "../../protocol/result";
import { applyMemoryPatch, cleanMemoryPatch } from "../../research/memory";
import { accepts } from "../../run/advance";
import type { RunInput } from "../../run/run-state";
import { type Driver, driveUntraced } from "../../runner/drive-run";
import type { Host } from "../../runner/host";
import { createRecorder, printEvent } from "../../traces/recorder";
import { saveRunStep } from "../large-steps";
import { automaticStepAfter, performResearch } from "../research/research-steps";
import type { RunStep, Session, Step } from "../store/session";
import { writeSessionRecord, writeStep } from "../store/session-store";
import { checkFor } from "./check-request";
import { converseFor } from "./converse";
import { checkProgress, type Job, startJob } from "./jobs";
import { mergedDraft, readDraftTargets, stepAt } from "./session-draft";

const MAX_TITLE_CHARS = 120;

export interface Move {
  /** What a run is told first. */
  input?: RunInput | Promise<RunInput>;
  decisions?: Driver["decisions"];
  /** The user's answer to the model's request for the check. */
  mayCheck?: boolean;
  /** It only stores the user's typing. */
  isSaving?: boolean;
}

/** What each of the user's moves returns at once, while the work goes on. */
export type Started = Result<{ session_id: string; step_id: string }>;

/** Adds a step to a session, or resumes its own, and performs it in the background. */
export function perform(host: Host, session: Session, step: Step, move: Move = {}): Started {
  const working = { ...step, pid: process.pid };
  const saved = saveWith(host, session, working);
  if (!saved.ok) return saved;

  startJob(session.id, (job) => performSteps(host, saved.value, working, move, job), move.isSaving);
  return succeed({ session_id: session.id, step_id: step.id });
}

/** Performs a step that has been saved, and those that follow it unasked. */
async function performSteps(host: Host, session: Session, step: Step, move: Move, job: Job): Promise<void> {
  // Only the latest run waits. The draft stays in the one that ends, until another has added to it.
  for (const [index, earlier] of step.type === "run" ? session.steps.entries() : []) {
    if (earlier.type !== "run" || earlier.id === step.id || !accepts(earlier.run.state, "discard")) continue;
    session.steps[index] = await performRun(host, session, earlier, { input: { type: "discard" } }, job);
  }
  const keep = (changed: Step): void => warnIfUnsaved(writeStep(host.workspace, session.id, changed));
  const done = await (step.type === "run"
    ? performRun(host, session, step, move, job)
    : performResearch(host, session.id, step, job, keep));
  const current = withStep(session, done);
  const next = job.signal.aborted ? null : automaticStepAfter(host, current, done);
  const added = next && saveWith(host, current, next);
  if (next && added?.ok) await performSteps(host, added.value, next, {}, job);
}

function withStep(session: Session, step: Step): Session {
  const isNew = !session.step_ids.includes(step.id);
  const steps = isNew ? [...session.steps, step] : session.steps.map((held) => (held.id === step.id ? step : held));
  const [firstLine = ""] = (step.type === "run" ? step.run.state.start.goal : step.query).split("\n", 1);
  return {
    ...session,
    title: session.title || firstLine.slice(0, MAX_TITLE_CHARS).toWellFormed(),
    reference: isNew && step.type === "run" && !step.is_hidden ? null : session.reference,
    steps,
    step_ids: steps.map(({ id }) => id),
  };
}

function saveWith(host: Host, session: Session, step: Step): Result<Session> {
  // To go without the check once, as after it has failed, must not leave the session's later changes unchecked.
  const isSkipped = host.check === "" && session.steps.length > 0;
  const changed = { ...withStep(session, step), check: isSkipped ? session.check : (host.check ?? session.check) };
  // The step first, so that the session never names one that is not there.
  const stepSaved = writeStep(host.workspace, session.id, step);
  const saved = stepSaved.ok ? writeSessionRecord(host.workspace, changed) : stepSaved;
  return saved.ok ? succeed(changed) : saved;
}

async function performRun(host: Host, session: Session, step: RunStep, move: Move, job: Job): Promise<RunStep> {
  const record = createRecorder(host.workspace, host.settings);
  const save = (changed: RunStep): Promise<void> => saveRunStep(host, session.id, changed, record).then(warnIfUnsaved);
  const run = await driveUntraced(host, step.run, (await move.input) ?? null, {
    check: step.skips_check ? null : checkFor(host, session, step),
    signal: job.signal,
    usesWorker: true,
    decisions: move.decisions,
    readFiles: (state, targets) => readDraftTargets(host, session, stepAt(step, state), targets),
    merge: mergedDraft,
    converse: converseFor(host, session, step, job, move.mayCheck),
    onCheckOutput: checkProgress(job),
    onEvent: (event) => printEvent(step.id, event),
    onSave: (atWork) => save({ ...step, run: atWork, pid: process.pid }),
  });

  const patch = host.settings.memory_autopatch && !step.memory && cleanMemoryPatch(run.state.reply?.memory_patch);
  const memory = patch && applyMemoryPatch(host.workspace, patch).ok ? "stored" : step.memory;
  const done: RunStep = { ...step, run, pid: null, memory };
  await save(done);
  return done;
}

/** A step that can't be stored does not stop the work. */
function warnIfUnsaved(saved: Result<void>): void {
  if (!saved.ok) process.stderr.write(`The session could not be saved (${saved.code}): ${saved.message}\n`);
}
