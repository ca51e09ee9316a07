import { anyValueOf, type Filter, termOf } from "../../query/filter";
import { RESOLUTIONS, RESULTS, type Resolution, type RunResult } from "../../query/keys";
import { printQuery } from "../../query/print-query";
import type { Cost } from "../../story/episode";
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
  /** Tokens of failed attempts, and of whole runs that failed or were rolled back. The query lists those traces. */
  tokens: TokenFigures;
}

export interface TokenFigures {
  failed: number;
  /** An agent's session counts whole, with the replies that edited nothing. */
  total: number;
  /** Parts of the two above. */
  failed_cached: number;
  total_cached: number;
  rate: number | null;
  query: string;
}

/** What any of a period's traces can have. A page leaves out the rest. */
export interface Applies {
  /** A protocol of ours, with its hashes. An agent's call has none. */
  protocols: boolean;
  /** A repair or a fallback, which needs a model to ask again. */
  repairs: boolean;
}

const MET_ERROR = anyValueOf("code");
const APPLY_RUN = anyValueOf("result");
const NOT_RUN = termOf("not_run", "true");
const ROLLED_BACK = termOf("outcome", "rolled_back");
const ASKS_A_MODEL = termOf("source", "session", "experiment", "papa-yu");
const REPAIR_TRIED = termOf("repair_attempted", "true");

export function not(term: FacetTerm): FacetTerm {
  return { ...term, negated: true };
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
    return this.thatRan().where(termOf("model", model)).share(MET_ERROR);
  }

  /** Without the calls that were turned down, which belong in no failure rate. Their term shows only if there are any. */
  thatRan(): Period {
    return this.has(NOT_RUN) ? this.where(not(NOT_RUN)) : this;
  }

  has(...terms: FacetTerm[]): boolean {
    return sumOver(this.profiles.matching(terms, this.members), this.tally.traces) > 0;
  }

  applies(): Applies {
    const repairs =
      this.has(ASKS_A_MODEL) || this.has(REPAIR_TRIED) || this.has(termOf("protocol_fallback_attempted", "true"));
    return { repairs, protocols: repairs || this.has(anyValueOf("protocol_attempts")) };
  }

  spent(): Cost {
    return {
      tokens: sumOver(this.members, this.tally.tokens),
      cached_tokens: sumOver(this.members, this.tally.cached_tokens),
    };
  }

  /** The part of `spent` that went on failed attempts, and on runs that failed or were rolled back. */
  wasted(): Cost {
    const { failed_tokens, failed_cached_tokens } = this.tally;
    return { tokens: sumOver(this.members, failed_tokens), cached_tokens: sumOver(this.members, failed_cached_tokens) };
  }

  /** `untraced` is what these traces' sessions spent besides them. */
  figures(untraced: Cost): PeriodFigures {
    const applyRuns = this.where(APPLY_RUN);
    const repairs = this.where(REPAIR_TRIED);
    const failed = this.where(termOf("result", "failed"));
    const missed = failed.has(ROLLED_BACK) ? failed.where(not(ROLLED_BACK)) : failed;
    const metError = this.thatRan().where(MET_ERROR);
    const sharesOf = <Value extends string>(key: FacetTerm["key"], values: readonly Value[]): Record<Value, Rate> => {
      const whole = this.where(anyValueOf(key)).figure();
      const shares = values.map((value) => [value, rateOf(this.where(termOf(key, value)).figure(), whole)]);
      return Object.fromEntries(shares);
    };
    const [wasted, spent] = [metError.wasted(), this.spent()];
    const total = spent.tokens + untraced.tokens;
    return {
      traces: this.figure(),
      apply_runs: applyRuns.figure(),
      results: sharesOf("result", RESULTS),
      missed: rateOf(missed.figure(), applyRuns.figure()),
      check_failed: rateOf(failed.where(ROLLED_BACK).figure(), applyRuns.figure()),
      resolutions: sharesOf("resolution", Object.keys(RESOLUTIONS) as Resolution[]),
      mended: sharesOf("mended", ["true"]).true,
      met_error: this.thatRan().share(MET_ERROR),
      // papa-yu records how a run ended only where it failed, so counting its repairs would count only their failures.
      repair_success: repairs
        .where(not(termOf("result", "unknown")), not(termOf("source", "papa-yu")))
        .share(termOf("recovered_by", "repair"), not(termOf("result", "failed", "no_changes"))),
      fallback: applyRuns.share(termOf("protocol_fallback_attempted", "true")),
      hash_injection: repairs.share(termOf("repair_injected_sha256", "true")),
      safe_fix: missed.share(termOf("safe_fix", "true")),
      tokens: {
        failed: wasted.tokens,
        total,
        failed_cached: wasted.cached_tokens,
        total_cached: spent.cached_tokens + untraced.cached_tokens,
        rate: total === 0 ? null : wasted.tokens / total,
        query: printQuery(metError.filter),
      },
    };
  }
}
