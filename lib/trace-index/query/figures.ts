import { anyValueOf, type Filter, termOf } from "../../query/filter";
import { RESULTS, type RunResult } from "../../query/keys";
import { printQuery } from "../../query/print-query";
import { type FacetTerm, type ProfileSet, type Profiles, sumOver } from "./profiles";
import type { Tally } from "./tallies";

/** A number of traces, and the query that lists exactly those. */
export interface Figure {
  count: number;
  query: string;
}

/** A figure with its denominator. */
export interface Rate extends Figure {
  of: Figure;
  /** From 0 to 1; null where the denominator is 0. */
  rate: number | null;
}

/** The figures that every period has. */
export interface PeriodFigures {
  traces: Figure;
  /** APPLY runs that have ended. */
  apply_runs: Figure;
  /** Each of `apply_runs`. `results.failed` is the failure rate. */
  results: Record<RunResult, Rate>;
  /** Traces that met any error code, of all traces. */
  met_error: Rate;
  /** Runs that a repair by the model saved, of those that tried one and whose end is known. */
  repair_success: Rate;
  /** Runs that tried a fallback, saved or not, of `apply_runs`. */
  fallback: Rate;
  /** Repairs whose prompt carried a fresh hash, of the runs that tried a repair. */
  hash_injection: Rate;
  /** Of the APPLY runs that failed. */
  safe_fix: Rate;
  /** Tokens of failed attempts, and of whole runs that failed or were rolled back. The query lists those traces. */
  tokens: { failed: number; total: number; rate: number | null; query: string };
}

const MET_ERROR = anyValueOf("code");
const APPLY_RUN = anyValueOf("result");
const REPAIR_TRIED = termOf("repair_attempted", "true");

function notResult(...results: RunResult[]): FacetTerm {
  return { ...termOf("result", ...results), negated: true };
}

export function rateOf(part: Figure, of: Figure): Rate {
  return { ...part, of, rate: of.count === 0 ? null : part.count / of.count };
}

/** One period's traces. Each figure is counted with the very terms that its query prints, so the two agree. */
export class Period {
  constructor(
    readonly filter: Filter,
    readonly members: ProfileSet,
    private readonly profiles: Profiles,
    readonly tally: Tally,
  ) {}

  /** The traces for which these terms hold too. */
  where(...terms: FacetTerm[]): Period {
    return new Period(
      [...this.filter, ...terms],
      this.profiles.matching(terms, this.members),
      this.profiles,
      this.tally,
    );
  }

  figure(): Figure {
    return { count: sumOver(this.members, this.tally.traces), query: printQuery(this.filter) };
  }

  share(...terms: FacetTerm[]): Rate {
    return rateOf(this.where(...terms).figure(), this.figure());
  }

  /** The values of a key that these traces have, commonest first. */
  values(key: FacetTerm["key"]): string[] {
    return this.profiles.countValues(key, this.members, this.tally.traces).map(({ value }) => value);
  }

  /** How often a model's traces met an error. */
  errorRateOf(model: string): Rate {
    return this.where(termOf("model", model)).share(MET_ERROR);
  }

  figures(): PeriodFigures {
    const applyRuns = this.where(APPLY_RUN);
    const repairs = this.where(REPAIR_TRIED);
    const metError = this.where(MET_ERROR);
    const results = RESULTS.map((result) => [
      result,
      rateOf(this.where(termOf("result", result)).figure(), applyRuns.figure()),
    ]);
    const failed = sumOver(metError.members, this.tally.failedTokens);
    const total = sumOver(this.members, this.tally.tokens);
    return {
      traces: this.figure(),
      apply_runs: applyRuns.figure(),
      results: Object.fromEntries(results),
      met_error: this.share(MET_ERROR),
      repair_success: repairs
        .where(notResult("unknown"))
        .share(termOf("recovered_by", "repair"), notResult("failed", "no_changes")),
      fallback: applyRuns.share(termOf("protocol_fallback_attempted", "true")),
      hash_injection: repairs.share(termOf("repair_injected_sha256", "true")),
      safe_fix: this.where(termOf("result", "failed")).share(termOf("safe_fix", "true")),
      tokens: { failed, total, rate: total === 0 ? null : failed / total, query: printQuery(metError.filter) },
    };
  }
}
