import { changedByRun, differingPaths } from "../goldens/expectation";
import { sha256 } from "../protocol/sha256";
import { promptChars } from "../protocol/usage";
import { advance } from "../run/advance";
import { finalDamage } from "../run/preview";
import { buildPrompt } from "../run/prompts/build-prompt";
import type { Prompt } from "../run/prompts/prompt";
import { lastAttempt, type RunInput, type RunState } from "../run/run-state";
import { budgetOf } from "../runner/context-budget";
import { type Driver, driveUntraced } from "../runner/drive-run";
import type { Host } from "../runner/host";
import { askingStart, newRun } from "../runner/new-run";
import type { ReplySource } from "../runner/reply-source";
import { markOf, rulesOf } from "../settings/named-prompts";
import type { Settings } from "../settings/settings";
import { createRecorder } from "../traces/recorder";
import { type Run, traceOfRun } from "../traces/trace-of-run";
import { writeTrace } from "../traces/write-trace";
import type { Case, CaseReader } from "./cases";
import {
  type Experiment,
  keyOf,
  knownGradeOf,
  type RunResult,
  type Score,
  type Slot,
  type Spent,
  type Variant,
} from "./experiment";
import { type PaidReply, spentOn } from "./experiment-store";
import { askJudge, changeIn, NOT_KEPT, storedChange } from "./judge";
import { answerFromStore, storedTargets } from "./stored-files";
import { commandOf } from "./user-commands";

interface Assignment {
  experiment: Experiment;
  slot: Slot;
  readCase: CaseReader;
  source: ReplySource;
  /** Every answered call of this run. The source adds to it. */
  calls: PaidReply[];
  /** A resumed run reuses the replies that it got before. This is how long they took, which counts in its duration. */
  earlierMs: number;
  signal: AbortSignal;
}

const NO_SCORE = {
  first_try: false,
  applied: false,
  no_damage: false,
  same_bytes: null,
  judged: null,
  judge_said: null,
};

/** Asks one case of one variant, as far as a preview, and records the trace. Null if it was cancelled. */
export async function runCase(host: Host, assignment: Assignment): Promise<RunResult | null> {
  const { workspace, settings } = host;
  const { experiment, slot, source, signal } = assignment;
  const [origin, variant] = [experiment.cases[slot.case], experiment.variants[slot.variant]];
  if (!origin || !variant) throw new Error("A slot names a case and a variant of its experiment.");
  const read = assignment.readCase(origin);
  if (!read.ok) {
    const error = { code: read.code, message: `The case can no longer be read: ${read.message}` };
    return { ...slot, ...NO_SCORE, error, miss: null, ...spentOn(assignment.calls), duration_ms: 0, trace_id: null };
  }

  const one = read.value;
  const fresh = { ...runOf(settings, one, variant, source), id: traceIdOf(experiment, slot) };
  const opening: RunInput = { type: "context", context: one.context, lookups: [] };
  const { state: ended } = await driveUntraced(host, fresh, opening, driverOf(settings, one, variant, assignment));
  if (signal.aborted) return null;
  const state = { ...ended, busy_ms: ended.busy_ms + assignment.earlierMs };
  const score = { ...scoreOf(state, one), ...spentOn(assignment.calls) };
  if (experiment.judge !== null && score.applied && !score.error) {
    // The settings may keep no texts, so the judge's come from memory.
    const texts = new Map<string, string>();
    const keep = (text: string): string => {
      const hash = sha256(text);
      texts.set(hash, text);
      return hash;
    };
    const change = changeIn(traceOfRun({ ...fresh, state }, keep), (hash) => texts.get(hash) ?? null);
    Object.assign(score, await askJudge(commandOf(experiment.judge, host, experiment.cwd, signal), change));
    if (signal.aborted) return null;
  }

  let isTraced = settings.trace;
  const record = createRecorder(workspace, settings, (problem) => {
    isTraced = false;
    process.stderr.write(`The trace could not be saved (${problem.code}): ${problem.message}\n`);
  });
  record((keep) => ({
    ...traceOfRun({ ...fresh, state }, keep),
    experiment: experiment.name,
    variant: variant.name,
    prompt: markOf(variant.prompt),
    ...(one.briefing !== null && { briefing: one.briefing }),
    rerun: { case: origin.id, kind: origin.kind, partial: origin.partial, grade: knownGradeOf(experiment, score) },
  }));
  return { ...slot, ...score, trace_id: isTraced ? fresh.id : null };
}

/** Has the judge look at the change that a result's trace holds, with no call of the model. Null if it was cancelled. */
export async function judgeAgain(
  host: Host,
  experiment: Experiment,
  earlier: RunResult,
  signal: AbortSignal,
): Promise<RunResult | null> {
  const stored = storedChange(host.workspace, earlier);
  if (!stored || experiment.judge === null) return { ...earlier, judge_said: NOT_KEPT };
  const { trace, change } = stored;
  const result = { ...earlier, ...(await askJudge(commandOf(experiment.judge, host, experiment.cwd, signal), change)) };
  if (signal.aborted) return null;
  const rerun = trace.rerun && { ...trace.rerun, grade: knownGradeOf(experiment, result) };
  writeTrace(host.workspace, { ...trace, rerun });
  return result;
}

export function firstPromptChars(settings: Settings, one: Case, variant: Variant): number {
  const { state } = runOf(settings, one, variant, null);
  const briefed = advance(state, { type: "context", context: one.context, lookups: [] }, state.now);
  return promptChars(promptOf(briefed, settings, one, variant));
}

function runOf(settings: Settings, { goal }: Case, { protocol }: Variant, source: ReplySource | null): Run {
  const start = { ...askingStart(settings), goal, protocol, research: false };
  return newRun(settings, start, { source: "experiment", ...source?.credits });
}

/** The same for each try at a run, so that one which is made again replaces its trace. */
function traceIdOf({ id }: Experiment, slot: Slot): string {
  return sha256(`${id} ${keyOf(slot)}`).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");
}

function promptOf(state: RunState, settings: Settings, { history, remark }: Case, { prompt }: Variant): Prompt {
  return buildPrompt(state, { history, remark, budget: budgetOf(settings), seen: [], rules: rulesOf(prompt) });
}

/** Gives a run its files and context from the case, and its replies from the source. It stops at the preview. */
function driverOf(settings: Settings, one: Case, variant: Variant, { source, signal }: Assignment): Driver {
  return {
    usesWorker: true,
    readFiles: (state, targets) => storedTargets(one, state, targets),
    async converse(state, tell) {
      const { waiting, context } = state;
      if (signal.aborted || !source.reply) return null;
      if (waiting.for === "context") {
        return { type: "context", ...(await answerFromStore(context, waiting.requests, one, budgetOf(settings))) };
      }
      const { prompt } = lastAttempt(state);
      if (prompt) return source.reply({ state, prompt, tell, signal });
      return { type: "prompt", prompt: promptOf(state, settings, one, variant) };
    },
  };
}

function scoreOf(state: RunState, { accepted }: Case): Omit<Score, keyof Spent> {
  // A reply that is cut off, empty or a refusal is a failure like any other.
  const lost = state.inputs.findLast((input) => input.type === "no_reply");
  const error = lost && !lost.by_model ? { code: lost.code, message: lost.message } : null;
  const first = state.attempts.find(({ actions, failures }) => actions !== null || failures.length > 0);
  const miss = first?.failures.find(({ code }) => code !== error?.code);
  const applied = state.waiting.for === "decision";
  return {
    ...NO_SCORE,
    error,
    first_try: applied && !miss,
    applied,
    no_damage: applied && finalDamage(state).length === 0,
    same_bytes: accepted && applied && differingPaths(accepted, changedByRun(state)).length === 0,
    miss: miss ? [miss.code, miss.cause].filter(Boolean).join(" ") : null,
    duration_ms: state.busy_ms,
  };
}
