import { type Result, succeed } from "../../protocol/result";
import { applyMemoryPatch, cleanMemoryPatch } from "../../research/memory";
import { accepts } from "../../run/advance";
import type { RunInput } from "../../run/run-state";
import { type Driver, driveRun } from "../../runner/drive-run";
import type { Host } from "../../runner/host";
import { performResearch } from "../research/perform-research";
import { automaticStepAfter } from "../research/research-steps";
import { writeStepAtOnce, writeStepInWorker } from "../store/large-steps";
import type { RunStep, Session, Step } from "../store/session";
import { writeSessionRecord } from "../store/session-store";
import { checkFor } from "./check-request";
import { converseFor } from "./converse";
import { checkProgress, type Job, startJob } from "./jobs";
import { mergedDraft, readDraftTargets } from "./session-draft";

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

  startJob(
    session.id,
    async (job) => {
      let current = saved.value;
      await discardSuperseded(host, current, step, job);
      let done = await performStep(host, current, working, move, job);
      while (!job.signal.aborted) {
        current = withStep(current, done);
        const next = automaticStepAfter(host, current, done);
        if (!next) return;
        const added = saveWith(host, current, next);
        if (!added.ok) return;
        current = added.value;
        done = await performStep(host, current, next, {}, job);
      }
    },
    move.isSaving ? "saving" : "working",
  );
  return succeed({ session_id: session.id, step_id: step.id });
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
  const stepSaved = writeStepAtOnce(host.workspace, session.id, step);
  const saved = stepSaved.ok ? writeSessionRecord(host.workspace, changed) : stepSaved;
  return saved.ok ? succeed(changed) : saved;
}

/** Only the latest run waits. The draft stays in the one that ends, until another has added to it. */
async function discardSuperseded(host: Host, session: Session, newest: Step, job: Job): Promise<void> {
  if (newest.type !== "run") return;
  for (const [index, step] of session.steps.entries()) {
    if (step.type !== "run" || step.id === newest.id || !accepts(step.run.state, "discard")) continue;
    session.steps[index] = await performRun(host, session, step, { input: { type: "discard" } }, job);
  }
}

function performStep(host: Host, session: Session, step: Step, move: Move, job: Job): Promise<Step> {
  if (step.type === "run") return performRun(host, session, step, move, job);
  return performResearch(host, session.id, step, job, (changed) => void keepStep(host, session.id, changed, job));
}

async function performRun(host: Host, session: Session, step: RunStep, move: Move, job: Job): Promise<RunStep> {
  const { run } = await driveRun(host, step.run, (await move.input) ?? null, {
    check: step.skips_check ? null : checkFor(host, session, step),
    signal: job.signal,
    usesWorker: true,
    decisions: move.decisions,
    readFiles: (state, targets) => readDraftTargets(host, session, step, state, targets),
    merge: mergedDraft,
    converse: converseFor(host, session, step, job, move.mayCheck),
    onCheckOutput: checkProgress(job),
    onSave: (saved, atWork) =>
      keepStep(host, session.id, { ...step, run: saved, pid: atWork ? process.pid : null }, job),
  });

  const done: RunStep = { ...step, run, pid: null };
  const patch = host.settings.memory_autopatch && !step.memory && cleanMemoryPatch(run.state.reply?.memory_patch);
  if (!patch || !applyMemoryPatch(host.workspace, patch).ok) return done;
  const remembered: RunStep = { ...done, memory: "stored" };
  await keepStep(host, session.id, remembered, job);
  return remembered;
}

async function keepStep(host: Host, sessionId: string, step: Step, job: Job): Promise<void> {
  const saved = await writeStepInWorker(host.workspace, sessionId, step);
  if (!saved.ok) process.stderr.write(`The session could not be saved (${saved.code}): ${saved.message}\n`);
  job.changed();
}
