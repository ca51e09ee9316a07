import { termOf } from "../query/filter";
import { printQuery } from "../query/print-query";
import { type Share, shareOf } from "../statistics/rates";
import { type Comparison, compareByCase, type GradesByCase } from "../statistics/verdict";
import { type Experiment, gradeOf, passes, type RunResult, runCountOf, type Score, type Variant } from "./experiment";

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
  /** The runs that have ended, those with an error included. */
  runs: number;
  /** Runs that got no reply. They are in no rate. */
  errors: number;
  /** Runs on which the judge could not be run. */
  judge_errors: number;
  /** Runs that missed, did damage, or were turned down by the judge. */
  failed: number;
  rates: Record<ScoreName | "failed", Share>;
  calls: number;
  tokens: { input: number; output: number } | null;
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
  variants: VariantSummary[];
  verdict: Comparison["verdict"] | null;
  sentence: string | null;
}

export function summarize(experiment: Experiment, results: RunResult[]): Summary {
  const { name, cases, skipped, repeat, variants } = experiment;
  const resultsOf = (variant: number): RunResult[] => results.filter((result) => result.variant === variant);
  const baseline = gradesByCase(resultsOf(0));
  const summaries = variants.map((variant, at) => ({
    ...variantSummary(experiment, variant, resultsOf(at)),
    ...(at > 0 &&
      compareByCase(baseline, gradesByCase(resultsOf(at)), { a: variants[0]?.name ?? "", b: variant.name })),
  }));
  return {
    experiment: name,
    cases: cases.length,
    partial: cases.filter(({ partial }) => partial).length,
    skipped,
    repeat,
    scripted: variants.some(({ replier }) => replier.type === "script"),
    runs: results.length,
    planned_runs: runCountOf(experiment),
    variants: summaries,
    verdict: summaries[1]?.verdict ?? null,
    sentence: summaries[1]?.sentence ?? null,
  };
}

/** The grades of the runs that got a reply. */
function gradesByCase(results: (Score & { case: string | number })[]): GradesByCase {
  const grades: GradesByCase = new Map();
  for (const result of results.filter(({ error }) => !error)) {
    const id = String(result.case);
    grades.set(id, [...(grades.get(id) ?? []), gradeOf(result)]);
  }
  return grades;
}

/** Null without prices. */
export function costOf({ replier }: Variant, input: number, output: number): number | null {
  if (replier.type !== "model" || !replier.prices) return null;
  return (input * replier.prices.input + output * replier.prices.output) / 1e6;
}

/** "12.35", "0.0042" */
export function formatCost(cost: number): string {
  return cost >= 0.1 || cost === 0 ? cost.toFixed(2) : cost.toLocaleString("en-US", { maximumSignificantDigits: 2 });
}

/** The scores that some run of the experiment has. */
export function shownScores({ variants }: Summary): ScoreName[] {
  const isKnown = (score: ScoreName): boolean => variants.some(({ rates }) => rates[score].of > 0);
  return (Object.keys(SCORE_LABELS) as ScoreName[]).filter((score, at) => at < 3 || isKnown(score));
}

function variantSummary({ judge }: Experiment, variant: Variant, results: RunResult[]): VariantSummary {
  const scored = results.filter(({ error }) => !error);
  const share = (scoreOf: (result: RunResult) => boolean | null): Share => {
    const known = scored.filter((result) => scoreOf(result) !== null);
    return shareOf(known.filter(scoreOf).length, known.length, new Set(known.map((result) => result.case)).size);
  };
  const sum = (amountOf: (result: RunResult) => number | undefined): number =>
    results.reduce((total, result) => total + (amountOf(result) ?? 0), 0);
  const rates = {
    first_try: share(({ first_try }) => first_try),
    applied: share(({ applied }) => applied),
    no_damage: share(({ no_damage }) => no_damage),
    same_bytes: share(({ same_bytes }) => same_bytes),
    judged: share(({ judged }) => judged),
    failed: share((result) => !passes(result)),
  };
  const tokens = results.some((result) => result.tokens)
    ? { input: sum((result) => result.tokens?.input_tokens), output: sum((result) => result.tokens?.output_tokens) }
    : null;
  return {
    name: variant.name,
    model: variant.replier.type === "model" ? variant.replier.model : null,
    prompt: variant.prompt.name,
    protocol: variant.protocol,
    runs: results.length,
    first_try: rates.first_try.count,
    applied: rates.applied.count,
    no_damage: rates.no_damage.count,
    same_bytes: rates.same_bytes.count,
    judged: rates.judged.count,
    failed: rates.failed.count,
    errors: results.length - scored.length,
    judge_errors: judge === null ? 0 : scored.length - rates.judged.of,
    rates,
    calls: sum(({ calls }) => calls),
    tokens,
    cost: tokens && costOf(variant, tokens.input, tokens.output),
    duration_ms: sum(({ duration_ms }) => duration_ms),
  };
}

/** For each variant that has runs with no score, a sentence with the latest reason. */
export function commonErrors({ variants }: Summary, results: RunResult[]): string[] {
  return variants.flatMap(({ name, runs, errors, judge_errors }, at) => {
    const own = results.filter(({ variant }) => variant === at);
    const error = own.findLast((result) => result.error)?.error;
    const unjudged = own.findLast(({ judged, judge_said }) => judged === null && judge_said);
    return [
      ...(error ? [`${name} got no reply in ${errors} of ${runs} runs. ${error.code}: ${error.message}`] : []),
      ...(unjudged ? [`${name} has ${judge_errors} of ${runs} runs with no verdict. ${unjudged.judge_said}`] : []),
    ];
  });
}

/** The query that lists an experiment's results, or those of one variant. */
export function resultsQuery(experiment: string, variant?: string): string {
  return printQuery([termOf("experiment", experiment), ...(variant === undefined ? [] : [termOf("variant", variant)])]);
}
