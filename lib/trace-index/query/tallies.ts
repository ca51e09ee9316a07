import sql, { join, raw, type Sql } from "sql-template-tag";
import type { TimeRange } from "../../query/time-range";
import { ALL_TIME, LABEL_ROLLUP_SPANS, ROLLUP_SPANS, TOKEN_COLUMNS } from "../tables";
import { membersOf, sumOver } from "./profiles";
import { type IndexReader, loadNewProfiles, selectRows } from "./read-index";
import { hasLookups, inMask, inRange, lookupCondition, type Selection, sqlList } from "./selection";

/** Sums over traces, by the id of their profile. */
export type Tally = Record<"traces" | (typeof TOKEN_COLUMNS)[number], Float64Array>;

/** Profiles sorted into groups. */
export interface Groups {
  /** By the id of each profile, its group from 1 to `count`; 0 leaves it out. */
  mask: Uint8Array;
  count: number;
}

/** Rows of `start, profile_id, traces` and the columns of tokens: rollups, or single traces that stand in for them. */
interface Source {
  rows: Sql;
  /** The stretch of time that each row sums up; 1 for single traces. */
  span: number;
  range: TimeRange;
  /** -1 for traces that have been counted and must be taken off again. */
  sign: 1 | -1;
}

/** Traces that are this few, and this small a share, are quicker to count singly than every profile's rollups. */
const FEW_TRACES = 15_000;
const SMALL_SHARE = 0.15;

/** Sums over the traces that the selection's time and lookups allow. Its facet terms are not applied. */
export async function tallyByProfile(reader: IndexReader, selection: Selection, withTokens: boolean): Promise<Tally> {
  const names = ["traces", ...(withTokens ? TOKEN_COLUMNS : [])];
  const sums = raw(names.map((name) => `sum(${name}) AS ${name}`).join());
  const parts: { sign: number; found: number[][] }[] = [];
  for (const { rows, sign } of sourcesOf(selection, null)) {
    const grouped = sql`SELECT profile_id, ${sums} FROM (${rows}) GROUP BY profile_id`;
    parts.push({
      sign,
      found: await selectRows(reader, `profile_id, ${names}`, grouped, hasLookups(selection)),
    });
  }
  const { profiles } = reader;
  if (parts.some(({ found }) => found.some((row) => (row[0] ?? 0) > profiles.lastId))) await loadNewProfiles(reader);

  const column = (index: number): Float64Array => {
    const totals = new Float64Array(profiles.lastId + 1);
    for (const { sign, found } of index === 1 || withTokens ? parts : []) {
      for (const row of found) totals[row[0] ?? 0] = (totals[row[0] ?? 0] ?? 0) + sign * (row[index] ?? 0);
    }
    return totals;
  };
  return {
    traces: column(1),
    tokens: column(2),
    failed_tokens: column(3),
    cached_tokens: column(4),
    failed_cached_tokens: column(5),
  };
}

/** Counts the selection's traces by group, in bins of `width` that are keyed by their start. */
export async function tallyOverTime(
  reader: IndexReader,
  selection: Selection,
  width: number,
  tally: Tally,
  { mask, count }: Groups,
): Promise<Map<number, number[]>> {
  const bins = new Map<number, number[]>();
  const traces = sumOver(mask, tally.traces);
  if (traces === 0) return bins;
  const names = Array.from({ length: count }, (_, index) => `n${index}`);
  const sums = names.map((name, index) => sql`total(traces) FILTER (WHERE ${inMask(mask, index + 1)}) AS ${raw(name)}`);
  const all = tally.traces.reduce((sum, each) => sum + each, 0);
  const areFew = traces <= Math.min(FEW_TRACES, all * SMALL_SHARE) && selection.required.length === 0;
  const sources = areFew ? [tracesOfProfiles(membersOf(mask), selection)] : sourcesOf(selection, width);
  for (const { rows, span, sign } of sources) {
    // Rollups lie in the order of `start`, so grouping by it needs no sorting.
    const bin = raw(span === 1 ? `start - start % ${width}` : "start");
    const found = await selectRows<[number, ...number[]]>(
      reader,
      `bin, ${names}`,
      sql`SELECT ${bin} AS bin, ${join(sums)} FROM (${rows}) WHERE NOT ${inMask(mask, 0)} GROUP BY bin`,
      hasLookups(selection),
    );
    for (const [at, ...counts] of found) {
      const start = at - (at % width);
      const before = bins.get(start);
      bins.set(
        start,
        counts.map((each, index) => (before?.[index] ?? 0) + sign * each),
      );
    }
  }
  return bins;
}

/** How many of the selection's traces have each of these counted labels. */
export async function tallyByLabel(
  reader: IndexReader,
  selection: Selection,
  labels: string[],
): Promise<Map<string, number>> {
  const isMember = inMask(reader.profiles.matching(selection.facetTerms));
  const counts = new Map<string, number>();
  for (const { rows, span, range, sign } of sourcesOf(selection, null, LABEL_ROLLUP_SPANS)) {
    const labelled =
      span === 1
        ? sql`
            SELECT value AS label, profile_id, traces FROM (${rows})
            CROSS JOIN trace_terms INDEXED BY trace_terms_trace_idx ON trace = id AND key = 'label'`
        : sql`SELECT * FROM label_rollups WHERE span = ${span} AND ${inRange("start", range)}`;
    const found = await selectRows<[string, number]>(
      reader,
      "label, n",
      sql`
        SELECT label, sum(traces) AS n FROM (${labelled}) WHERE ${isMember} AND +label IN ${sqlList(labels)} GROUP BY label`,
      hasLookups(selection),
    );
    for (const [label, count] of found) counts.set(label, (counts.get(label) ?? 0) + sign * count);
  }
  return counts;
}

function tracesOfProfiles(ids: number[], selection: Selection): Source {
  const rows = sql`
    SELECT created_at AS start, profile_id, 1 AS traces FROM traces INDEXED BY traces_profile_id_created_at_idx
    WHERE profile_id IN ${sqlList(ids)} AND ${inRange("created_at", selection.range)} AND ${lookupCondition(selection)}`;
  return { rows, span: 1, range: selection.range, sign: 1 };
}

/** Rows that add up to the selection, none of which reaches across a multiple of `width`. */
function sourcesOf(selection: Selection, width: number | null, spans = ROLLUP_SPANS): Source[] {
  const { required, excluded, range } = selection;
  if (required.length > 0) return [singleTraces(range, lookupCondition(selection), 1)];

  const sources =
    width === null && range.from === null && range.to === null
      ? [rollups(ALL_TIME, range)]
      : cover(
          range,
          spans.filter((span) => width === null || width % span === 0),
        );
  if (excluded.length === 0) return sources;
  // What a query leaves out is nearly always the smaller part.
  return [...sources, singleTraces(range, sql`id IN (${join(excluded, " UNION ALL ")})`, -1)];
}

/** Whole days in the middle, whole hours beside them, and single traces at the two ends. */
function cover({ from, to }: TimeRange, [span, ...finer]: number[]): Source[] {
  if (from !== null && to !== null && from >= to) return [];
  if (span === undefined) return [singleTraces({ from, to }, null, 1)];
  const first = from === null ? null : Math.ceil(from / span) * span;
  const last = to === null ? null : Math.floor(to / span) * span;
  if (first !== null && last !== null && first >= last) return cover({ from, to }, finer);
  return [
    ...(from === null ? [] : cover({ from, to: first }, finer)),
    rollups(span, { from: first, to: last }),
    ...(to === null ? [] : cover({ from: last, to }, finer)),
  ];
}

function rollups(span: number, range: TimeRange): Source {
  const rows = sql`SELECT * FROM rollups WHERE span = ${raw(String(span))} AND ${inRange("start", range)}`;
  return { rows, span, range, sign: 1 };
}

function singleTraces(range: TimeRange, lookup: Sql | null, sign: 1 | -1): Source {
  // The plus keeps SQLite from walking the index of times where a lookup is the shorter way.
  const where = lookup ? sql`${lookup} AND ${inRange("+created_at", range)}` : inRange("created_at", range);
  const rows = sql`
    SELECT id, created_at AS start, +profile_id AS profile_id, 1 AS traces, ${raw(TOKEN_COLUMNS.join())}
    FROM traces WHERE ${where}`;
  return { rows, span: 1, range, sign };
}
