import { anyValueOf, not, termOf } from "../query/filter";
import { RESOLUTIONS, RESULTS, type Resolution, type RunResult } from "../query/keys";
import type { Cost } from "../story/episode";
import type { FacetKey } from "../trace-index/facts";
import { type Figure, MET_ERROR, type Rate, type TraceSet } from "../trace-index/query/trace-set";

/** The figures that every period has. */
export interface PeriodFigures {
  traces: Figure;
  /** APPLY runs that have ended. */
  apply_runs: Figure;
  /** Each of `apply_runs`. `results.failed` is the failure rate. */
  results: Record<RunResult, Rate>;
  /** The two parts of `results.failed`: nothing was written; or the edits fit, and the check rolled them back. */
  missed: Rate;
  check_failed: Rate;
  /** Each of the traces that missed within a session. */
  resolutions: Record<Resolution, Rate>;
  /** Of the traces that did damage whose fate is known. */
  mended: Rate;
  /** Traces that met any error code, of all that ran. */
  met_error: Rate;
  /** Runs that a repair by the model saved, of those that tried one and whose end is known. */
  repair_success: Rate;
  /** Runs that tried a fallback, saved or not, of `apply_runs`. */
  fallback: Rate;
  /** Repairs whose prompt carried a fresh hash, of the runs that tried a repair. */
  hash_injection: Rate;
  /** Of the APPLY runs that missed. */
  safe_fix: Rate;
  /**
   * Tokens of failed attempts, and of whole runs that failed or were rolled back, which the query lists. In the total,
   * an agent's session counts whole, with the replies that edited nothing. The cached ones are parts of the two.
   */
  tokens: Record<"failed" | "total" | "failed_cached" | "total_cached", number> & Pick<Rate, "rate" | "query">;
}

/** The parts that APPLY runs fall into. `failed` is the sum of `missed` and `check_failed`. */
export type RunPart = RunResult | "missed" | "check_failed";

const ROLLED_BACK = termOf("outcome", "rolled_back");

export function runsOf(period: TraceSet): Record<RunPart | "apply_runs", TraceSet> {
  const results = recordOf(RESULTS, (result) => period.where(termOf("result", result)));
  const { failed } = results;
  return {
    apply_runs: period.where(anyValueOf("result")),
    ...results,
    missed: failed.has(ROLLED_BACK) ? failed.where(not(ROLLED_BACK)) : failed,
    check_failed: failed.where(ROLLED_BACK),
  };
}

/** `untraced` is what these traces' sessions spent besides them. */
export function figuresOf(period: TraceSet, untraced: Cost): PeriodFigures {
  const runs = runsOf(period);
  const repairs = period.where(termOf("repair_attempted", "true"));
  const metError = period.thatRan().where(MET_ERROR);
  const amongAny = (key: FacetKey, value: string): Rate =>
    period.where(termOf(key, value)).rateOf(period.where(anyValueOf(key)));
  const [wasted, spent] = [metError.wasted(), period.spent()];
  const total = spent.tokens + untraced.tokens;
  return {
    traces: period.figure(),
    apply_runs: runs.apply_runs.figure(),
    results: recordOf(RESULTS, (result) => runs[result].rateOf(runs.apply_runs)),
    missed: runs.missed.rateOf(runs.apply_runs),
    check_failed: runs.check_failed.rateOf(runs.apply_runs),
    resolutions: recordOf(Object.keys(RESOLUTIONS) as Resolution[], (value) => amongAny("resolution", value)),
    mended: amongAny("mended", "true"),
    met_error: metError.rateOf(period.thatRan()),
    // papa-yu records how a run ended only where it failed, so counting its repairs would count only their failures.
    repair_success: repairs
      .where(not(termOf("result", "unknown")), not(termOf("source", "papa-yu")))
      .share(termOf("recovered_by", "repair"), not(termOf("result", "failed", "no_changes"))),
    fallback: runs.apply_runs.share(termOf("protocol_fallback_attempted", "true")),
    hash_injection: repairs.share(termOf("repair_injected_sha256", "true")),
    safe_fix: runs.missed.share(termOf("safe_fix", "true")),
    tokens: {
      failed: wasted.tokens,
      total,
      failed_cached: wasted.cached_tokens,
      total_cached: spent.cached_tokens + untraced.cached_tokens,
      rate: total === 0 ? null : wasted.tokens / total,
      query: metError.figure().query,
    },
  };
}

function recordOf<Key extends string, Value>(keys: readonly Key[], make: (key: Key) => Value): Record<Key, Value> {
  return Object.fromEntries(keys.map((key) => [key, make(key)])) as Record<Key, Value>;
}
