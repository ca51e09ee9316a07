// How an experiment is shown: on its page and by the command alike, and as a gate in CI.

import { formatCount } from "../engine/text/lines";
import type { TestCase } from "../goldens/replay/junit";
import { termOf } from "../query/filter";
import { printQuery } from "../query/print-query";
import { describePrices, formatCost } from "../settings/prices";
import { percentOf } from "../statistics/rates";
import type { Experiment, RunResult } from "./experiment";
import { endingOf, matrixOf, passes } from "./scores";
import type { ScoreName, Summary, VariantSummary } from "./summary";

/** The scores that are shares of runs, as people read them. */
export const SCORE_LABELS = {
  first_try: "Applies at the first try",
  applied: "Applies at last",
  no_damage: "Applies with no damage",
  same_bytes: "Same bytes as accepted",
  judged: "Passes your judge",
} satisfies Record<ScoreName, string>;

export const WARNING = "An edit that applies may still be wrong. Read the diffs, or add a judge.";

/** The scores that some run of the experiment has. */
export function shownScores({ variants }: Summary): ScoreName[] {
  const isKnown = (score: ScoreName): boolean => variants.some(({ rates }) => rates[score].of > 0);
  return (Object.keys(SCORE_LABELS) as ScoreName[]).filter((score, at) => at < 3 || isKnown(score));
}

/** The rows below the scores, for the page and the command alike. A cell is null where there is nothing to say. */
const FIGURES: Record<string, (variant: VariantSummary) => string | null> = {
  "Runs with no score": ({ missing }) => (missing > 0 ? formatCount(missing) : null),
  Calls: ({ calls, estimated_calls }) =>
    formatCount(calls) + (estimated_calls > 0 ? ` (${formatCount(estimated_calls)} with tokens estimated)` : ""),
  Tokens: ({ tokens }) => tokens && `${formatCount(tokens.input)} in, ${formatCount(tokens.output)} out`,
  "Of those, cached": ({ tokens }) =>
    tokens?.cache_read || tokens?.cache_write
      ? `${formatCount(tokens.cache_read)} read, ${formatCount(tokens.cache_write)} written`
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
      error && `An error stopped ${stopped.length} of ${runs} runs of ${name}. ${error.code}: ${error.message}`,
      unjudged && `${name} has ${judge_errors} of ${runs} runs with no verdict. ${unjudged.judge_said}`,
    ].filter((sentence) => sentence !== undefined);
  });
}

/** The query that lists an experiment's results, or those of one variant. */
export function resultsQuery(experiment: string, variant?: string): string {
  return printQuery([termOf("experiment", experiment), ...(variant === undefined ? [] : [termOf("variant", variant)])]);
}

/** Why the gate stays shut; nothing if it opens. A run with no score shuts it too, as it could have been a failure. */
export function gateFaults({ variants }: Summary, maxFailurePercent: number): string[] {
  const faults = variants.flatMap(({ name, rates: { failed }, missing }) => [
    // 7 of 100 is not over 7%, though 0.07 * 100 is over 7.
    (failed.count * 100) / failed.of > maxFailurePercent &&
      `${name}: ${failed.count} of ${failed.of} runs failed: ${percentOf(failed.rate)}, over the limit of ${maxFailurePercent}%.`,
    missing > 0 && `${name}: ${missing} of its runs have no score.`,
  ]);
  return faults.filter((fault) => fault !== false);
}

/** One JUnit test for each run. */
export function testCasesOf(experiment: Experiment, results: RunResult[]): TestCase[] {
  return matrixOf(experiment, results).flatMap((row) =>
    row.cells.flat().map((result) => {
      const nth = experiment.repeat > 1 ? ` #${result.repeat + 1}` : "";
      const details = result.trace_id ? `papayu show ${result.trace_id}` : "";
      const why = [endingOf(result), result.applied ? result.judge_said : result.miss].filter(Boolean).join(": ");
      const error = result.error?.message ?? (result.judged === null ? result.judge_said : null);
      return {
        group: `${experiment.name}.${experiment.variants[result.variant]?.name}`,
        name: `${row.case.title} (${row.case.id})${nth}`,
        ...(error !== null && { fault: { kind: "error" as const, message: error, details } }),
        ...(error === null && !passes(result) && { fault: { kind: "failure" as const, message: why, details } }),
      };
    }),
  );
}
