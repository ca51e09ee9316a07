import { changedByRun, differingPaths } from "../goldens/expectation";
import type { Progress } from "../model/question";
import { sha256 } from "../protocol/sha256";
import { estimateUsage, mergeUsage, promptChars } from "../protocol/usage";
import { advance } from "../run/advance";
import { finalDamage } from "../run/preview";
import { buildPrompt } from "../run/prompts/build-prompt";
import { lastAttempt, type Prompt, type RunInput, type RunState } from "../run/run-state";
import { type Driver, driveUntraced } from "../runner/drive-run";
import type { Host } from "../runner/host";
import { askingStart, budgetOf, newRun } from "../runner/new-run";
import type { Asking, ReplySource } from "../runner/reply-source";
import { markOf, rulesOf } from "../settings/named-prompts";
import type { Settings } from "../settings/settings";
import { createRecorder, writeTrace } from "../traces/recorder";
import { type Run, traceOfRun } from "../traces/trace-of-run";
import type { Case, CaseReader } from "./cases";
import {
  type Experiment,
  keyOf,
  type PaidReply,
  type RunResult,
  type Score,
  type Slot,
  spentOn,
  type Variant,
} from "./experiment";
import { addToLog } from "./experiment-store";
import { askJudge, changeOfRun, type JudgedChange, NOT_KEPT, storedChange } from "./judge";
import { knownGradeOf } from "./scores";
import { answerFromStore, storedTargets } from "./stored-files";
import { commandOf } from "./variants";

/** One run that is still open. */
interface Assignment extends Host {
  experiment: Experiment;
  slot: Slot;
  readCase: CaseReader;
  /** Every answered call of this run, also those of earlier tries. */
  calls: PaidReply[];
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

/** Gives a run the score that it lacks, by the judge alone or by asking. Null if it was cancelled. */
export async function finishRun(run: Assignment, source?: ReplySource, earlier?: RunResult): Promise<RunResult | null> {
  if (earlier?.error !== null) return source ? ask(run, source) : null;
  const stored = storedChange(run.workspace, earlier);
  // Where its trace has no texts, a run is made again from the replies that it got.
  if (!stored) return source && run.calls.length > 0 ? ask(run, source) : { ...earlier, judge_said: NOT_KEPT };
  const result = await withVerdict(run, earlier, () => stored.change);
  if (run.signal.aborted) return null;
  const { trace } = stored;
  const rerun = trace.rerun && { ...trace.rerun, grade: knownGradeOf(run.experiment, result) };
  writeTrace(run.workspace, { ...trace, rerun });
  return result;
}

/** Asks one case of one variant, as far as a preview, and records the trace. */
async function ask(run: Assignment, source: ReplySource): Promise<RunResult | null> {
  const { workspace, settings, experiment, slot, calls, signal } = run;
  const [origin, variant] = [experiment.cases[slot.case], experiment.variants[slot.variant]];
  if (!origin || !variant) throw new Error("A slot names a case and a variant of its experiment.");
  const read = run.readCase(origin);
  if (!read.ok) {
    const error = { code: read.code, message: `The case can no longer be read: ${read.message}` };
    return { ...slot, ...NO_SCORE, error, miss: null, ...spentOn(calls), duration_ms: 0, trace_id: null };
  }

  const one = read.value;
  // The same for each try at a run, so that one which is made again replaces its trace.
  const id = sha256(`${experiment.id} ${keyOf(slot)}`).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");
  const fresh = { ...runOf(settings, one, variant, source), id };
  // A resumed run first gets the replies that it paid for before, and their time counts in its own.
  const unused = calls.filter(isSettled);
  const earlierMs = unused.reduce((sum, { duration_ms }) => sum + duration_ms, 0);
  const driver: Driver = {
    usesWorker: true,
    readFiles: (state, targets) => storedTargets(one, state, targets),
    async converse(state, tell) {
      const { waiting, context } = state;
      if (signal.aborted) return null;
      if (waiting.for === "context") {
        return { type: "context", ...(await answerFromStore(context, waiting.requests, one, budgetOf(settings))) };
      }
      const { prompt } = lastAttempt(state);
      if (!prompt) return { type: "prompt", prompt: promptOf(state, settings, one, variant) };
      return unused.shift()?.input ?? payFor(run, source, { state, prompt, tell, signal });
    },
  };
  const opening: RunInput = { type: "context", context: one.context, lookups: [] };
  const { state: ended } = await driveUntraced({ workspace, settings }, fresh, opening, driver);
  if (signal.aborted) return null;
  const done = { ...fresh, state: { ...ended, busy_ms: ended.busy_ms + earlierMs } };
  const score = await withVerdict(run, scoreOf(done.state, one, calls), () => changeOfRun(done));
  if (signal.aborted) return null;

  let isTraced = settings.trace;
  const record = createRecorder(workspace, settings, (problem) => {
    isTraced = false;
    process.stderr.write(`The trace could not be saved (${problem.code}): ${problem.message}\n`);
  });
  record((keep) => ({
    ...traceOfRun(done, keep),
    experiment: experiment.name,
    variant: variant.name,
    prompt: markOf(variant.prompt),
    ...(one.briefing !== null && { briefing: one.briefing }),
    rerun: { case: origin.id, kind: origin.kind, partial: origin.partial, grade: knownGradeOf(experiment, score) },
  }));
  return { ...slot, ...score, trace_id: isTraced ? id : null };
}

async function withVerdict<Own extends Score>(run: Assignment, score: Own, change: () => JudgedChange): Promise<Own> {
  const { judge, cwd } = run.experiment;
  if (judge === null || !score.applied || score.error) return score;
  const { judged, judge_said } = await askJudge(commandOf(judge, run, cwd, run.signal), change());
  return { ...score, judged, judge_said };
}

/** The model had its say in this call, so asking again would pay twice and give it a second chance. */
function isSettled({ input }: PaidReply): boolean {
  return input.type === "reply" || (input.type === "no_reply" && input.by_model === true);
}

/** Asks the source, and adds the call to the log and to the run's `calls` if it was answered. */
async function payFor(run: Assignment, { credits, reply }: ReplySource, asking: Asking): Promise<RunInput> {
  const began = Date.now();
  let written = 0;
  const onProgress = ({ text, reasoning_chars }: Progress): void => {
    written = text.length + reasoning_chars;
  };
  const input = (await reply?.({ ...asking, onProgress })) ?? { type: "discard" };
  const call: PaidReply = { slot: keyOf(run.slot), input, duration_ms: Date.now() - began };
  // A reply that is not streamed shows no progress.
  if (input.type === "reply" && credits.model !== null && !credits.scripted) written ||= input.text.length;
  const counted = ("usage" in input && input.usage) || null;
  // Servers count the output at its end, if at all, and also bill what was written before either side broke off.
  if (written > 0 && (!counted || (input.type !== "reply" && counted.output_tokens <= 1))) {
    const usage = mergeUsage(counted, estimateUsage(counted ? 0 : promptChars(asking.prompt), written));
    call.input = input.type === "reply" || input.type === "no_reply" ? { ...input, usage } : { type: "discard", usage };
    call.estimated = true;
  }
  if (isSettled(call) || counted || call.estimated) {
    addToLog(run.workspace, run.experiment.name, call);
    run.calls.push(call);
  }
  return input;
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

function promptOf(state: RunState, settings: Settings, { history, remark }: Case, { prompt }: Variant): Prompt {
  return buildPrompt(state, { history, remark, budget: budgetOf(settings), seen: [], rules: rulesOf(prompt) });
}

function scoreOf(state: RunState, { accepted }: Case, calls: PaidReply[]): Score {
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
    ...spentOn(calls),
    duration_ms: state.busy_ms,
  };
}
