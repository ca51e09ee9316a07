import sql from "sql-template-tag";
import { goldenCodes } from "../goldens/catalogue";
import type { Result } from "../protocol/result";
import { type Filter, termOf } from "../query/filter";
import { DAY, type TimeRange, timeRangeOf, withTimeRange } from "../query/time-range";
import type { Cost } from "../story/episode";
import type { FacetKey } from "../trace-index/facts";
import { sqlList } from "../trace-index/index-file";
import { searchIndex } from "../trace-index/query/read-index";
import type { Search } from "../trace-index/query/search";
import { type TimeBin, timeBins } from "../trace-index/query/time-bins";
import { type Applies, MET_ERROR, type Rate, type TraceSet } from "../trace-index/query/trace-set";
import type { Workspace } from "../workspace/workspace";
import { figuresOf, type PeriodFigures, type RunPart, runsOf } from "./figures";
import { type Finding, findingsOf } from "./findings";

/** One line of a table. `previous` is the same line in the period before. */
export interface Breakdown extends Rate {
  value: string;
  previous: Rate | null;
}

export interface Overview {
  findings: Finding[];
  applies: Applies;
  /** ISO times, or null for an open end. */
  from: string | null;
  to: string | null;
  current: PeriodFigures;
  /** The stretch of the same length just before; null where the period has no start. */
  previous: PeriodFigures | null;
  /** APPLY runs by UTC day, oldest first; by several days where there would be too many. */
  days: TimeBin<RunPart | "apply_runs">[];
  /** Traces that met the code or cause, of all that ran. */
  by_code: Breakdown[];
  by_cause: Breakdown[];
  by_origin: Breakdown[];
  by_damage: Breakdown[];
  /** A model's traces that met an error, of all of its traces. */
  by_model: Breakdown[];
  /** Traces with a failure in the file, of those that touched it. */
  by_file: Breakdown[];
  /** The lines of `by_code` whose code no golden expects. */
  uncovered_codes: Breakdown[];
}

const MAX_LINES = 100;
const MAX_FILES = 15;
const MAX_DAYS = 120;

/** The figures of the traces that match. The filter's `since:` and `until:` are the period. A chart may ask for a short one by the hour. */
export function overviewOf(ws: Workspace, filter: Filter, now = Date.now(), finest = DAY): Promise<Result<Overview>> {
  const covered = goldenCodes(ws);
  const range = timeRangeOf(filter, now);
  const rangeBefore = before(range, now);
  return searchIndex(ws, (search) => {
    // Links carry exact times, so that they list the same traces when they are clicked an hour later.
    const current = search.find(withTimeRange(filter, range));
    const previous = rangeBefore && search.find(withTimeRange(filter, rangeBefore));
    const [ran, ranBefore] = [current.thatRan(), previous?.thatRan()];
    const table = (values: string[], rateIn: (period: TraceSet, value: string) => Rate): Breakdown[] =>
      values.map((value) => ({ value, ...rateIn(ran, value), previous: ranBefore ? rateIn(ranBefore, value) : null }));
    const commonest = (key: FacetKey): string[] =>
      ran
        .values(key)
        .slice(0, MAX_LINES)
        .map(({ value }) => value);
    const shares = (key: FacetKey): Breakdown[] =>
      table(commonest(key), (period, value) => period.share(termOf(key, value)));
    const by_code = shares("code");
    const runs = runsOf(current);
    return {
      findings: findingsOf(current),
      applies: current.applies(),
      from: isoOrNull(range.from),
      to: isoOrNull(range.to),
      current: figuresOf(current, untracedCost(search, current)),
      previous: previous && figuresOf(previous, untracedCost(search, previous)),
      days: timeBins(runs.apply_runs, runs, { widths: [finest, DAY, 7 * DAY, 30 * DAY], most: MAX_DAYS, now }),
      by_code,
      by_cause: shares("cause"),
      by_origin: shares("origin"),
      by_damage: shares("damage"),
      by_model: table(commonest("model"), (period, model) => period.where(termOf("model", model)).share(MET_ERROR)),
      by_file: table(worstFiles(search, ran), (period, path) =>
        search.lookUp(period, termOf("failed_path", path)).rateOf(search.lookUp(period, termOf("path", path))),
      ),
      uncovered_codes: by_code.filter(({ value }) => !covered.has(value)),
    };
  });
}

/** What the agents' sessions in view spent besides the traces in view. Replies that edit hold only a fifth of it all. */
function untracedCost(search: Search, period: TraceSet): Cost {
  const logged = new Map(
    search.select<[string | null, Cost]>("json_array(session_id, json(summary))", sql`sessions WHERE story_stamp >= 0`),
  );
  const inView = new Set<Cost>();
  for (const { session_id, tokens, cached_tokens } of period.traces()) {
    const rest = logged.get(session_id);
    if (!rest) continue;
    rest.tokens -= tokens;
    rest.cached_tokens -= cached_tokens;
    inView.add(rest);
  }
  const sumOf = (field: keyof Cost): number => [...inView].reduce((sum, rest) => sum + Math.max(rest[field], 0), 0);
  return { tokens: sumOf("tokens"), cached_tokens: sumOf("cached_tokens") };
}

function worstFiles(search: Search, period: TraceSet): string[] {
  const failing = period
    .where(MET_ERROR)
    .traces()
    .map(({ row }) => row);
  return search.select(
    "shown",
    sql`(SELECT coalesce(min(written), value) AS shown FROM trace_terms WHERE key = 'failed_path' AND +trace IN ${sqlList(failing)}
      GROUP BY value ORDER BY count(*) DESC, value LIMIT ${MAX_FILES})`,
  );
}

function before({ from, to }: TimeRange, now: number): TimeRange | null {
  if (from === null || from <= 0 || from >= (to ?? now)) return null;
  return { from: Math.max(0, from - ((to ?? now) - from)), to: from };
}

function isoOrNull(instant: number | null): string | null {
  return instant === null ? null : new Date(instant).toISOString();
}
