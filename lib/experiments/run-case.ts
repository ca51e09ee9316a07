import { finalPathOf, newTextOf, pathsOfChange } from "../engine/change";
import { snapshotAt } from "../engine/snapshot";
import { changedByRun, differingPaths } from "../goldens/expectation";
import { sha256 } from "../protocol/sha256";
import { totalUsage } from "../protocol/usage";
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
import type { Case, CaseReader } from "./cases";
import { type Experiment, gradeOf, keyOf, type RunResult, type Score, type Slot, type Variant } from "./experiment";
import { answerFromStore, storedTargets } from "./stored-files";
import { askJudge, commandOf } from "./user-commands";

interface Assignment {
  experiment: Experiment;
  slot: Slot;
  readCase: CaseReader;
  source: ReplySource;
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
    return { ...slot, ...NO_SCORE, error, miss: null, calls: 0, tokens: null, duration_ms: 0, trace_id: null };
  }

  const one = read.value;
  const fresh = { ...runOf(settings, one, variant, source), id: traceIdOf(experiment, slot) };
  const opening: RunInput = { type: "context", context: one.context, lookups: [] };
  const { state: ended } = await driveUntraced(host, fresh, opening, driverOf(settings, one, variant, assignment));
  if (signal.aborted) return null;
  const state = { ...ended, busy_ms: ended.busy_ms + assignment.earlierMs };
  const score = scoreOf(state, one);
  if (experiment.judge !== null && !score.error) {
    const judge = commandOf(experiment.judge, settings, experiment.cwd, signal);
    Object.assign(score, score.applied ? await askJudge(judge, changeOf(state, one)) : { judged: false });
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
    rerun: { case: origin.id, kind: origin.kind, partial: origin.partial, grade: score.error ? null : gradeOf(score) },
  }));
  return { ...slot, ...score, trace_id: isTraced ? fresh.id : null };
}

export function firstPromptChars(settings: Settings, one: Case, variant: Variant): number {
  const { state } = runOf(settings, one, variant, null);
  const briefed = advance(state, { type: "context", context: one.context, lookups: [] }, state.now);
  return promptOf(briefed, settings, one, variant).messages.reduce((sum, { content }) => sum + content.length, 0);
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

function scoreOf(state: RunState, { accepted }: Case): Score {
  const lost = state.inputs.findLast((input) => input.type === "no_reply");
  const first = state.attempts.find(({ actions, failures }) => actions !== null || failures.length > 0);
  const [miss] = first?.failures ?? [];
  const applied = state.waiting.for === "decision";
  const spent = {
    calls: state.attempts.filter(({ prompt }) => prompt).length,
    tokens: totalUsage(state.attempts.map(({ usage }) => usage)),
    duration_ms: state.busy_ms,
  };
  if (lost && !applied) return { ...NO_SCORE, ...spent, error: { code: lost.code, message: lost.message }, miss: null };
  return {
    ...NO_SCORE,
    ...spent,
    error: null,
    first_try: applied && !miss,
    applied,
    no_damage: applied && finalDamage(state).length === 0,
    same_bytes: accepted && applied && differingPaths(accepted, changedByRun(state)).length === 0,
    miss: miss ? [miss.code, miss.cause].filter(Boolean).join(" ") : null,
  };
}

/** What a judge is shown: each file that the change touches, before and after. */
function changeOf({ preview }: RunState, { goal }: Case): Parameters<typeof askJudge>[1] {
  const textAt = (path: string): string | null => {
    const entry = snapshotAt(preview?.snapshots ?? {}, path)?.entry;
    return entry?.type === "text" ? entry.text : null;
  };
  const changes = (preview?.changes ?? []).filter(({ op }) => op !== "make_folder");
  const after = changes.flatMap((change) => [
    [change.path, null],
    [finalPathOf(change), newTextOf(change) ?? (change.op === "move" ? textAt(change.path) : null)],
  ]);
  const before = changes.flatMap(pathsOfChange).map((path) => [path, textAt(path)]);
  return { goal, before: Object.fromEntries(before), after: Object.fromEntries(after) };
}
