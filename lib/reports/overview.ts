import { goldenCodes } from "../goldens/golden-digests";
import type { Result } from "../protocol/result";
import { type Filter, termOf } from "../query/filter";
import { RESULTS, type RunResult } from "../query/keys";
import { printQuery } from "../query/print-query";
import { DAY, type TimeRange, timeRangeOf, withTimeRange } from "../query/time-range";
import { Prisma } from "../trace-index/generated/client";
import { type Figure, Period, type PeriodFigures, type Rate, rateOf } from "../trace-index/query/figures";
import { type IndexReader, readIndex, type Sql, selectRows } from "../trace-index/query/read-index";
import {
  annotationsOf,
  inMask,
  inRange,
  lookupCondition,
  NO_EXPERIMENT,
  type Selection,
  selectionOf,
  termCondition,
} from "../trace-index/query/selection";
import { tallyByProfile } from "../trace-index/query/tallies";
import { timeBins } from "../trace-index/query/time-bins";
import type { Workspace } from "../workspace/workspace";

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
}

export interface Overview {
  /** ISO times, or null for an open end. */
  from: string | null;
  to: string | null;
  current: PeriodFigures;
  /** The stretch of the same length just before; null where the period has no start. */
  previous: PeriodFigures | null;
  /** APPLY runs by UTC day, oldest first; by several days where there would be too many. */
  days: OverviewDay[];
  /** Traces that met the code or cause, of all traces. */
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
      return { period: new Period(exact, members, reader.profiles, tally), selection };
    };
    const current = await scopeOf(range);
    const rangeBefore = before(range, now);
    const previous = rangeBefore && (await scopeOf(rangeBefore));

    const table = (
      key: "code" | "cause" | "origin" | "damage" | "model",
      rate: (period: Period, value: string) => Rate,
    ): Breakdown[] =>
      current.period
        .values(key)
        .slice(0, MAX_LINES)
        .map((value) => ({
          value,
          ...rate(current.period, value),
          previous: previous && rate(previous.period, value),
        }));
    const byCode = table("code", (period, code) => period.share(termOf("code", code)));
    return {
      from: isoOrNull(range.from),
      to: isoOrNull(range.to),
      current: current.period.figures(),
      previous: previous?.period.figures() ?? null,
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
  const byResult = RESULTS.map((result) => period.where(termOf("result", result)).members);
  const mask = period.members.map((_, id) => byResult.findIndex((members) => members[id]) + 1);
  const axis = { widths: [finest, DAY, 7 * DAY, 30 * DAY], most: MAX_DAYS, now };
  const { bins } = await timeBins(reader, selection, period.tally, { mask, count: RESULTS.length }, axis);
  return bins.map(({ range, counts }) => {
    const figure = (...results: RunResult[]): Figure => ({
      count: results.reduce((sum, result) => sum + (counts[RESULTS.indexOf(result)] ?? 0), 0),
      query: printQuery([...withTimeRange(period.filter, range), termOf("result", ...results)]),
    });
    return {
      from: new Date(range.from).toISOString(),
      to: new Date(range.to).toISOString(),
      apply_runs: figure(...RESULTS),
      first_try: figure("first_try"),
      repaired: figure("repaired"),
      fell_back: figure("fell_back"),
      failed: figure("failed"),
      no_changes: figure("no_changes"),
      unknown: figure("unknown"),
    };
  });
}

async function filesOf(reader: IndexReader, current: Scope, previous: Scope | null): Promise<Breakdown[]> {
  const worst = await selectRows<[string]>(
    reader,
    "shown",
    Prisma.sql`
      SELECT coalesce(written, value) AS shown FROM trace_terms
      WHERE key = 'failed_path' AND ${termsInScope(reader, current.selection)}
      GROUP BY value ORDER BY count(*) DESC, value LIMIT ${MAX_FILES}`,
  );
  const figure = async ({ period, selection }: Scope, key: "path" | "failed_path", text: string): Promise<Figure> => {
    const [[count] = [0]] = await selectRows<[number]>(
      reader,
      "n",
      Prisma.sql`
        SELECT count(*) AS n FROM trace_terms
        WHERE ${termCondition(key, { text, prefix: false })} AND ${termsInScope(reader, selection)}`,
    );
    return { count, query: printQuery([...period.filter, termOf(key, text)]) };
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
function termsInScope({ profiles }: IndexReader, selection: Selection): Sql {
  const { facetTerms, required, excluded, range } = selection;
  const inTime = inRange("created_at", range);
  const isPeriodAlone = required.length + excluded.length === 0 && facetTerms.every((term) => term === NO_EXPERIMENT);
  if (isPeriodAlone) return Prisma.sql`${inTime} AND NOT in_experiment`;
  return Prisma.sql`${inTime} AND EXISTS (
    SELECT 1 FROM traces WHERE id = trace_terms.trace
    AND ${inMask(profiles.matching(facetTerms))} AND ${lookupCondition(selection)})`;
}

function isoOrNull(instant: number | null): string | null {
  return instant === null ? null : new Date(instant).toISOString();
}
