import sql, { type Sql } from "sql-template-tag";
import { goldenCodes } from "../goldens/golden-digests";
import type { Result } from "../protocol/result";
import { type Filter, type Term, termOf } from "../query/filter";
import { RESULTS, type RunResult } from "../query/keys";
import { printQuery } from "../query/print-query";
import { DAY, type TimeRange, timeRangeOf, withTimeRange } from "../query/time-range";
import type { Cost } from "../story/episode";
import {
  type Applies,
  type Figure,
  not,
  Period,
  type PeriodFigures,
  type Rate,
  rateOf,
} from "../trace-index/query/figures";
import { type IndexReader, readIndex, selectRows } from "../trace-index/query/read-index";
import {
  annotationsOf,
  inMask,
  inRange,
  lookupCondition,
  NO_EXPERIMENT,
  type Selection,
  selectedCondition,
  selectionOf,
  termCondition,
} from "../trace-index/query/selection";
import { tallyByProfile } from "../trace-index/query/tallies";
import { timeBins } from "../trace-index/query/time-bins";
import type { Workspace } from "../workspace/workspace";
import { type Finding, findingsOf } from "./findings";

/** One line of a table. `previous` is the same line in the period before. */
export interface Breakdown extends Rate {
  value: string;
  previous: Rate | null;
}

interface OverviewDay extends Record<RunResult, Figure> {
  /** ISO times; `to` is not included. */
  from: string;
  to: string;
  apply_runs: Figure;
  /** The two parts of `failed`. */
  missed: Figure;
  check_failed: Figure;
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
  days: OverviewDay[];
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

interface Scope {
  period: Period;
  /** The same, without the calls that never ran. */
  ran: Period;
  selection: Selection;
}

const MAX_LINES = 100;
const MAX_FILES = 15;
const MAX_DAYS = 120;

/** The figures of the traces that match. The filter's `since:` and `until:` are the period. A chart may ask for a short one by the hour. */
export function overviewOf(
  ws: Workspace,
  filter: Filter,
  now: number = Date.now(),
  finest: number = DAY,
): Promise<Result<Overview>> {
  const annotations = annotationsOf(ws);
  const covered = goldenCodes(ws);
  const range = timeRangeOf(filter, now);
  return readIndex(ws, async (reader) => {
    // Links carry exact times, so that they list the same traces when they are clicked an hour later.
    const scopeOf = async (times: TimeRange): Promise<Scope> => {
      const exact = withTimeRange(filter, times);
      const selection = selectionOf(exact, now, annotations);
      const tally = await tallyByProfile(reader, selection, true);
      const members = reader.profiles.matching(selection.facetTerms);
      const period = new Period(exact, members, reader.profiles, tally);
      return { period, ran: period.thatRan(), selection };
    };
    const current = await scopeOf(range);
    const rangeBefore = before(range, now);
    const previous = rangeBefore && (await scopeOf(rangeBefore));

    const table = (
      key: "code" | "cause" | "origin" | "damage" | "model",
      rate: (period: Period, value: string) => Rate,
    ): Breakdown[] =>
      current.ran
        .values(key)
        .slice(0, MAX_LINES)
        .map((value) => ({
          value,
          ...rate(current.ran, value),
          previous: previous && rate(previous.ran, value),
        }));
    const byCode = table("code", (period, code) => period.share(termOf("code", code)));
    return {
      findings: findingsOf(current.period),
      applies: current.period.applies(),
      from: isoOrNull(range.from),
      to: isoOrNull(range.to),
      current: current.period.figures(await untracedCost(reader, current)),
      previous: previous?.period.figures(await untracedCost(reader, previous)) ?? null,
      days: await daysOf(reader, current, now, finest),
      by_code: byCode,
      by_cause: table("cause", (period, cause) => period.share(termOf("cause", cause))),
      by_origin: table("origin", (period, origin) => period.share(termOf("origin", origin))),
      by_damage: table("damage", (period, kind) => period.share(termOf("damage", kind))),
      by_model: table("model", (period, model) => period.errorRateOf(model)),
      by_file: await filesOf(reader, current, previous),
      uncovered_codes: byCode.filter(({ value }) => !covered.has(value)),
    };
  });
}

/** What the agents' sessions in view spent besides the traces in view. Replies that edit hold only a fifth of it all. */
async function untracedCost(reader: IndexReader, { selection }: Scope): Promise<Cost> {
  const [[tokens, cached_tokens] = [0, 0]] = await selectRows<[number, number]>(
    reader,
    "tokens, cached",
    sql`
      SELECT total(max(tokens, 0)) AS tokens, total(max(cached, 0)) AS cached FROM (
        SELECT (summary ->> 'tokens') - sum(tokens) AS tokens, (summary ->> 'cached_tokens') - sum(cached_tokens) AS cached
        FROM sessions INDEXED BY sessions_story_stamp_idx CROSS JOIN traces USING (session_id)
        WHERE story_stamp >= 0 AND ${selectedCondition(selection, reader.profiles)} GROUP BY session_id)`,
  );
  return { tokens, cached_tokens };
}

function before({ from, to }: TimeRange, now: number): TimeRange | null {
  if (from === null || from <= 0 || from >= (to ?? now)) return null;
  return { from: Math.max(0, from - ((to ?? now) - from)), to: from };
}

async function daysOf(
  reader: IndexReader,
  { period, selection }: Scope,
  now: number,
  finest: number,
): Promise<OverviewDay[]> {
  const rolledBack = termOf("outcome", "rolled_back");
  // A profile falls into the first group that has it, so the rollbacks are taken out of the failures.
  const groups = [[termOf("result", "failed"), rolledBack], ...RESULTS.map((result) => [termOf("result", result)])];
  const byResult = groups.map((terms) => period.where(...terms).members);
  const mask = period.members.map((_, id) => byResult.findIndex((members) => members[id]) + 1);
  const axis = { widths: [finest, DAY, 7 * DAY, 30 * DAY], most: MAX_DAYS, now };
  const { bins } = await timeBins(reader, selection, period.tally, { mask, count: groups.length }, axis);
  return bins.map(({ range, counts: [checkFailed = 0, ...counts] }) => {
    const countOf = (result: RunResult): number => counts[RESULTS.indexOf(result)] ?? 0;
    const queryOf = (...terms: Term[]): string => printQuery([...withTimeRange(period.filter, range), ...terms]);
    const figure = (...results: RunResult[]): Figure => ({
      count: results.reduce((sum, result) => sum + countOf(result), results.includes("failed") ? checkFailed : 0),
      query: queryOf(termOf("result", ...results)),
    });
    return {
      from: new Date(range.from).toISOString(),
      to: new Date(range.to).toISOString(),
      apply_runs: figure(...RESULTS),
      first_try: figure("first_try"),
      repaired: figure("repaired"),
      fell_back: figure("fell_back"),
      failed: figure("failed"),
      missed: { count: countOf("failed"), query: queryOf(termOf("result", "failed"), not(rolledBack)) },
      check_failed: { count: checkFailed, query: queryOf(termOf("result", "failed"), rolledBack) },
      no_changes: figure("no_changes"),
      unknown: figure("unknown"),
    };
  });
}

async function filesOf(reader: IndexReader, current: Scope, previous: Scope | null): Promise<Breakdown[]> {
  const worst = await selectRows<[string]>(
    reader,
    "shown",
    sql`
      SELECT coalesce(written, value) AS shown FROM trace_terms
      WHERE key = 'failed_path' AND ${termsInScope(current)}
      GROUP BY value ORDER BY count(*) DESC, value LIMIT ${MAX_FILES}`,
  );
  const figure = async (scope: Scope, key: "path" | "failed_path", text: string): Promise<Figure> => {
    const [[count] = [0]] = await selectRows<[number]>(
      reader,
      "n",
      sql`
        SELECT count(*) AS n FROM trace_terms
        WHERE ${termCondition(key, { text, prefix: false })} AND ${termsInScope(scope)}`,
    );
    return { count, query: printQuery([...scope.ran.filter, termOf(key, text)]) };
  };
  const rate = async (scope: Scope, path: string): Promise<Rate> =>
    rateOf(await figure(scope, "failed_path", path), await figure(scope, "path", path));

  const lines: Breakdown[] = [];
  for (const [value] of worst) {
    lines.push({ value, ...(await rate(current, value)), previous: previous && (await rate(previous, value)) });
  }
  return lines;
}

/** The condition that a row of `trace_terms` belongs to a selected trace. For a period alone, it needs no other table. */
function termsInScope({ period, ran, selection }: Scope): Sql {
  const { facetTerms, required, excluded, range } = selection;
  const inTime = inRange("created_at", range);
  const isPeriodAlone = required.length + excluded.length === 0 && facetTerms.every((term) => term === NO_EXPERIMENT);
  if (isPeriodAlone && ran === period) return sql`${inTime} AND NOT in_experiment`;
  return sql`${inTime} AND EXISTS (
    SELECT 1 FROM traces WHERE id = trace_terms.trace
    AND ${inMask(ran.members)} AND ${lookupCondition(selection)})`;
}

function isoOrNull(instant: number | null): string | null {
  return instant === null ? null : new Date(instant).toISOString();
}
