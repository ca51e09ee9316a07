import { type Result, succeed } from "../protocol/result";
import { totalUsage } from "../protocol/usage";
import { termOf } from "../query/filter";
import { printQuery } from "../query/print-query";
import { costOf, describePrices, formatCost, type Prices, withCachePrices } from "../settings/prices";
import { effectiveSize, type Share, shareOf } from "../statistics/rates";
import { type Comparison, compareByRequest, type GradedRun, groupBy } from "../statistics/verdict";
import type { Workspace } from "../workspace/workspace";
import {
  type Experiment,
  gradeOf,
  isRated,
  isScored,
  keyOf,
  type PlannedRun,
  passes,
  plannedRuns,
  type RunResult,
  type Variant,
  variantOfKey,
} from "./experiment";
import { isRunning, type PaidReply, readPaidReplies, readResults, spentOn } from "./experiment-store";
import { withTodaysPrices } from "./variants";

/** The scores that are shares of runs, as people read them. */
export const SCORE_LABELS = {
  first_try: "Applies at the first try",
  applied: "Applies at last",
  no_damage: "Applies with no damage",
  same_bytes: "Same bytes as accepted",
  judged: "Passes your judge",
} as const;

export type ScoreName = keyof typeof SCORE_LABELS;

export const WARNING = "An edit that applies may still be wrong. Read the diffs, or add a judge.";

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
  // In this order, since the log of calls goes once the last result is in.
  const paid = readPaidReplies(workspace, experiment.name);
  if (!paid.ok) return paid;
  const results = readResults(workspace, experiment.name);
  if (!results.ok) return results;
  const summary = summarize(withTodaysPrices(experiment, workspace.home), results.value, paid.value);
  return succeed({ experiment, running, summary, results: results.value });
}

/** `paid` has the calls of runs that were cut short, which no result counts yet. */
export function summarize(
  experiment: Experiment,
  results: RunResult[],
  paid = new Map<string, PaidReply[]>(),
): Summary {
  const { name, cases, skipped, repeat, variants } = experiment;
  const planned = plannedRuns(experiment, results);
  const runsOf = (variant: number): PlannedRun[] => planned.filter(({ slot }) => slot.variant === variant);
  const gradesOf = (variant: number): GradedRun[] =>
    runsOf(variant).map(({ slot, result }) => ({
      request: cases[slot.case]?.request ?? slot.case,
      case: slot.case,
      ...gradeOf(experiment, result),
    }));
  const summaries = variants.map((variant, at) => ({
    ...variantScores(experiment, variant, runsOf(at)),
    ...variantCosts(variant, at, results, paid),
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

/** The scores that some run of the experiment has. */
export function shownScores({ variants }: Summary): ScoreName[] {
  const isKnown = (score: ScoreName): boolean => variants.some(({ rates }) => rates[score].of > 0);
  return (Object.keys(SCORE_LABELS) as ScoreName[]).filter((score, at) => at < 3 || isKnown(score));
}

type Costs = Pick<VariantSummary, "calls" | "estimated_calls" | "tokens" | "prices" | "cost">;

function variantScores(
  experiment: Experiment,
  variant: Variant,
  planned: PlannedRun[],
): Omit<VariantSummary, keyof Costs> {
  const results = planned.flatMap(({ result }) => result ?? []);
  const rated = results.filter(isRated);
  const share = (scoreOf: (result: RunResult) => boolean | null): Share => {
    const known = rated.filter((result) => scoreOf(result) !== null);
    const requests = [...groupBy(known, (result) => experiment.cases[result.case]?.request).values()];
    return shareOf(
      known.filter(scoreOf).length,
      known.length,
      effectiveSize(requests.map(({ length }) => ({ of: length }))),
    );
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
  };
}

function variantCosts({ replier }: Variant, at: number, results: RunResult[], paid: Map<string, PaidReply[]>): Costs {
  const spent = [
    ...results.filter((result) => result.variant === at && !paid.has(keyOf(result))),
    ...[...paid].flatMap(([key, calls]) => (variantOfKey(key) === at ? spentOn(calls) : [])),
  ];
  const usage = totalUsage(spent.map(({ tokens }) => tokens));
  const prices = replier.type === "model" && replier.prices ? withCachePrices(replier.prices) : null;
  return {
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

const count = (amount: number): string => amount.toLocaleString("en-US");

/** The rows below the scores, for the page and the command alike. A cell is null where there is nothing to say. */
const FIGURES: Record<string, (variant: VariantSummary) => string | null> = {
  "Runs with no score": ({ missing }) => (missing > 0 ? count(missing) : null),
  Calls: ({ calls, estimated_calls }) =>
    count(calls) + (estimated_calls > 0 ? ` (${count(estimated_calls)} with tokens estimated)` : ""),
  Tokens: ({ tokens }) => tokens && `${count(tokens.input)} in, ${count(tokens.output)} out`,
  "Of those, cached": ({ tokens }) =>
    tokens?.cache_read || tokens?.cache_write
      ? `${count(tokens.cache_read)} read, ${count(tokens.cache_write)} written`
      : null,
  Cost: ({ cost }) => (cost === null ? null : formatCost(cost)),
  "Today's price a million": ({ prices }) => prices && describePrices(prices),
  "Time a run": ({ duration_ms, runs }) => (runs === 0 ? null : `${(duration_ms / runs / 1000).toFixed(1)} s`),
};

/** Each row that some variant has a figure for: its label, and then a cell for each variant. */
export function figureRows({ variants }: Summary): string[][] {
  return Object.entries(FIGURES)
    .filter(([, cellOf]) => variants.some(cellOf))
    .map(([label, cellOf]) => [label, ...variants.map((variant) => cellOf(variant) ?? "–")]);
}

/** For each variant that has runs with no score, a sentence with the latest reason. */
export function commonErrors({ variants }: Summary, results: RunResult[]): string[] {
  return variants.flatMap(({ name, runs, judge_errors, missing }, at) => {
    const own = results.filter(({ variant }) => variant === at && missing > 0);
    const stopped = own.flatMap(({ error }) => error ?? []);
    const error = stopped.at(-1);
    const unjudged = own.findLast(({ judged, judge_said }) => judged === null && judge_said);
    return [
      ...(error
        ? [`An error stopped ${stopped.length} of ${runs} runs of ${name}. ${error.code}: ${error.message}`]
        : []),
      ...(unjudged ? [`${name} has ${judge_errors} of ${runs} runs with no verdict. ${unjudged.judge_said}`] : []),
    ];
  });
}

/** The query that lists an experiment's results, or those of one variant. */
export function resultsQuery(experiment: string, variant?: string): string {
  return printQuery([termOf("experiment", experiment), ...(variant === undefined ? [] : [termOf("variant", variant)])]);
}
