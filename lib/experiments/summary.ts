import { type Result, succeed } from "../protocol/result";
import { totalUsage } from "../protocol/usage";
import { costOf, type Prices, withCachePrices } from "../settings/prices";
import { effectiveSize, type Share, shareOf } from "../statistics/rates";
import { type Comparison, compareByRequest, type GradedRun, groupBy } from "../statistics/verdict";
import type { Workspace } from "../workspace/workspace";
import { type Experiment, keyOf, type RunResult, type Spent, spentOn, type Variant, variantOfKey } from "./experiment";
import { isRunning, type Logs, readLogs } from "./experiment-store";
import { gradeOf, isRated, isScored, type PlannedRun, passes, plannedRuns } from "./scores";
import { withTodaysPrices } from "./variants";

export type ScoreName = "first_try" | "applied" | "no_damage" | "same_bytes" | "judged";

/** Each score's name holds the number of runs that met it, and `rates` has the same as shares. */
export interface VariantSummary extends Record<ScoreName, number>, Partial<Comparison> {
  name: string;
  model: string | null;
  prompt: string;
  protocol: number;
  /** Null where the server chooses. */
  temperature: number | null;
  effort: string | null;
  /** The runs that have ended, those with an error included. */
  runs: number;
  /** Runs that the network or the account stopped before their first try. They are in no rate. */
  errors: number;
  /** Runs on which the judge broke. */
  judge_errors: number;
  /** Runs with no final score: those two kinds, those not yet made, and those whose repair is still to come. */
  missing: number;
  /** Runs that missed, gave no usable reply, did damage, or were turned down by the judge. */
  failed: number;
  rates: Record<ScoreName | "failed", Share>;
  /** Every call that was answered, and those of them whose tokens the server did not count. */
  calls: number;
  estimated_calls: number;
  /** The last three are parts of the first two. */
  tokens: Record<"input" | "output" | "cache_read" | "cache_write" | "reasoning", number> | null;
  /** Of a million tokens, today. */
  prices: Required<Prices> | null;
  cost: number | null;
  /** The time of its runs, added up. */
  duration_ms: number;
}

/** What `papayu rerun --json` prints. The verdict is on the second variant, against the first. */
export interface Summary {
  experiment: string;
  cases: number;
  /** The cases that run on less than their whole context. */
  partial: number;
  skipped: Experiment["skipped"];
  repeat: number;
  scripted: boolean;
  runs: number;
  planned_runs: number;
  missing: number;
  variants: VariantSummary[];
  verdict: Comparison["verdict"] | null;
  sentence: string | null;
}

/** How far an experiment has come: its results, and their summary at today's prices. */
export interface Standing {
  experiment: Experiment;
  running: boolean;
  summary: Summary;
  results: RunResult[];
}

export function readSummary(workspace: Workspace, experiment: Experiment): Result<Standing> {
  // In this order, the last result can't slip in unseen just as the experiment ends.
  const running = isRunning(workspace, experiment.name);
  const logs = readLogs(workspace, experiment.name);
  if (!logs.ok) return logs;
  const { results, paid } = logs.value;
  const summary = summarize(withTodaysPrices(experiment, workspace.home), results, paid);
  return succeed({ experiment, running, summary, results });
}

/** `paid` has the calls of runs that were cut short, which no result counts yet. */
export function summarize(experiment: Experiment, results: RunResult[], paid: Logs["paid"] = new Map()): Summary {
  const { name, cases, skipped, repeat, variants } = experiment;
  const planned = plannedRuns(experiment, results);
  const runsOf = (variant: number): PlannedRun[] => planned.filter(({ slot }) => slot.variant === variant);
  const gradesOf = (variant: number): GradedRun[] =>
    runsOf(variant).map(({ slot, result }) => ({
      request: cases[slot.case]?.request ?? slot.case,
      case: slot.case,
      ...gradeOf(experiment, result),
    }));
  const spentBy = (variant: number): Spent[] => [
    ...results.filter((result) => result.variant === variant && !paid.has(keyOf(result))),
    ...[...paid].flatMap(([key, calls]) => (variantOfKey(key) === variant ? spentOn(calls) : [])),
  ];
  const summaries = variants.map((variant, at) => ({
    ...variantSummary(experiment, variant, runsOf(at), spentBy(at)),
    ...(at > 0 && compareByRequest(gradesOf(0), gradesOf(at), { a: variants[0]?.name ?? "", b: variant.name })),
  }));
  return {
    experiment: name,
    cases: cases.length,
    partial: cases.filter(({ partial }) => partial).length,
    skipped,
    repeat,
    scripted: variants.some(({ replier }) => replier.type === "script"),
    runs: planned.filter(({ result }) => result).length,
    planned_runs: planned.length,
    missing: summaries.reduce((sum, { missing }) => sum + missing, 0),
    variants: summaries,
    verdict: summaries[1]?.verdict ?? null,
    sentence: summaries[1]?.sentence ?? null,
  };
}

function variantSummary(
  experiment: Experiment,
  variant: Variant,
  planned: PlannedRun[],
  spent: Spent[],
): VariantSummary {
  const results = planned.flatMap(({ result }) => result ?? []);
  const rated = results.filter(isRated);
  const share = (scoreOf: (result: RunResult) => boolean | null): Share => {
    const known = rated.filter((result) => scoreOf(result) !== null);
    const requests = groupBy(known, (result) => experiment.cases[result.case]?.request);
    const independent = effectiveSize(Array.from(requests.values(), ({ length }) => ({ of: length })));
    return shareOf(known.filter(scoreOf).length, known.length, independent);
  };
  // A judge that broke on every change would leave only the misses, and so a rate of 0%.
  const changes = rated.filter(({ applied }) => applied);
  const hasVerdicts =
    experiment.judge !== null && (changes.length === 0 || changes.some(({ judged }) => judged !== null));
  const rates = {
    first_try: share(({ first_try }) => first_try),
    applied: share(({ applied }) => applied),
    no_damage: share(({ no_damage }) => no_damage),
    same_bytes: share(({ same_bytes }) => same_bytes),
    judged: share(({ applied, judged }) => (hasVerdicts ? applied && judged : null)),
    failed: share((result) => !passes(result)),
  };
  const model = variant.replier.type === "model" ? variant.replier : null;
  const scored = results.filter((result) => isScored(experiment, result));
  const usage = totalUsage(spent.map(({ tokens }) => tokens));
  const prices = model?.prices ? withCachePrices(model.prices) : null;
  return {
    name: variant.name,
    model: model?.model ?? null,
    prompt: variant.prompt.name,
    protocol: variant.protocol,
    temperature: model?.temperature ?? null,
    effort: model?.effort ?? null,
    runs: results.length,
    first_try: rates.first_try.count,
    applied: rates.applied.count,
    no_damage: rates.no_damage.count,
    same_bytes: rates.same_bytes.count,
    judged: rates.judged.count,
    failed: rates.failed.count,
    errors: results.length - rated.length,
    judge_errors: results.filter(({ error }) => !error).length - scored.length,
    missing: planned.length - scored.length,
    rates,
    duration_ms: results.reduce((sum, { duration_ms }) => sum + duration_ms, 0),
    calls: spent.reduce((sum, { calls }) => sum + calls, 0),
    estimated_calls: spent.reduce((sum, { estimated_calls = 0 }) => sum + estimated_calls, 0),
    tokens: usage && {
      input: usage.input_tokens,
      output: usage.output_tokens,
      cache_read: usage.cached_tokens ?? 0,
      cache_write: usage.cache_write_tokens ?? 0,
      reasoning: usage.reasoning_tokens ?? 0,
    },
    prices,
    cost: usage && prices && costOf(usage, prices),
  };
}
