import type { TimeRange } from "../query/time-range";
import { Prisma } from "./generated/client";
import { ALL_TIME, ROLLUP_SPANS } from "./index-entry";
import { type IndexReader, loadNewProfiles, type Profile, type Sql, selectRows } from "./read-index";
import { groupOfRow, inRange, lookupCondition, type Selection } from "./selection";

export interface Tally {
  profile: Profile;
  traces: number;
  tokens: number;
  failed_tokens: number;
}

/** Rows of `start, profile_id, traces, tokens, failed_tokens`: rollups, or single traces that stand in for them. */
interface Source {
  rows: Sql;
  /** The stretch of time that each row sums up; 1 for single traces. */
  span: number;
  /** -1 for traces that have been counted and must be taken off again. */
  sign: 1 | -1;
}

/** Sums, by profile, over the traces that the selection's time and lookups allow. Its facet terms are not applied. */
export async function tallyByProfile(reader: IndexReader, selection: Selection, withTokens: boolean): Promise<Tally[]> {
  const tallies = new Map<number, Tally>();
  const sums = Prisma.raw(withTokens ? "sum(tokens) AS t, sum(failed_tokens) AS f" : "0 AS t, 0 AS f");
  for (const { rows, sign } of sourcesOf(selection, null)) {
    const found = await selectRows<[number, number, number, number]>(
      reader.db,
      "profile_id, n, t, f",
      Prisma.sql`SELECT profile_id, sum(traces) AS n, ${sums} FROM (${rows}) GROUP BY profile_id`,
    );
    if (found.some(([id]) => id > reader.profiles.length)) await loadNewProfiles(reader);
    for (const [id, traces, tokens, failedTokens] of found) {
      const profile = reader.profiles[id - 1];
      if (!profile) continue;
      const tally = tallies.get(id) ?? { profile, traces: 0, tokens: 0, failed_tokens: 0 };
      tally.traces += sign * traces;
      tally.tokens += sign * tokens;
      tally.failed_tokens += sign * failedTokens;
      tallies.set(id, tally);
    }
  }
  return [...tallies.values()].filter(({ traces }) => traces > 0);
}

/**
 * Counts the selection's traces in bins of `width`, keyed by each bin's start. Only `members` count, each in the
 * group, from 0 to `groups - 1`, that `groupOf` gives it.
 */
export async function tallyOverTime(
  reader: IndexReader,
  selection: Selection,
  width: number,
  { members, groups, groupOf }: { members: Profile[]; groups: number; groupOf: (profile: Profile) => number },
): Promise<Map<number, number[]>> {
  const bins = new Map<number, number[]>();
  const group = groupOfRow(members, (profile) => groupOf(profile) + 1);
  const names = Array.from({ length: groups }, (_, index) => `n${index}`);
  const sums = names.map((name, index) => `coalesce(sum(traces) FILTER (WHERE g = ${index + 1}), 0) AS ${name}`);
  for (const { rows, span, sign } of sourcesOf(selection, width)) {
    // Rollups lie in the order of `start`, so grouping by it needs no sorting.
    const bin = Prisma.raw(span === 1 ? `start - start % ${width}` : "start");
    const found = await selectRows<[number, ...number[]]>(
      reader.db,
      `bin, ${names}`,
      Prisma.sql`
        SELECT ${bin} AS bin, ${Prisma.raw(sums.join())}
        FROM (SELECT start, traces, ${group} AS g FROM (${rows})) WHERE g > 0 GROUP BY bin`,
    );
    for (const [at, ...counts] of found) {
      const start = at - (at % width);
      const before = bins.get(start);
      bins.set(
        start,
        counts.map((count, index) => (before?.[index] ?? 0) + sign * count),
      );
    }
  }
  return bins;
}

/** Rows that add up to the selection, none of which reaches across a multiple of `width`. */
function sourcesOf(selection: Selection, width: number | null): Source[] {
  const { required, excluded, range } = selection;
  if (required.length > 0) return [singleTraces(range, lookupCondition(selection), 1)];

  const sources =
    width === null && range.from === null && range.to === null
      ? [rollups(ALL_TIME, range)]
      : cover(
          range,
          ROLLUP_SPANS.filter((span) => width === null || width % span === 0),
        );
  if (excluded.length === 0) return sources;
  // What a query leaves out is nearly always the smaller part.
  return [...sources, singleTraces(range, Prisma.sql`id IN (${Prisma.join(excluded, " UNION ALL ")})`, -1)];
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
  const rows = Prisma.sql`SELECT * FROM rollups WHERE span = ${Prisma.raw(String(span))} AND ${inRange("start", range)}`;
  return { rows, span, sign: 1 };
}

function singleTraces(range: TimeRange, lookup: Sql | null, sign: 1 | -1): Source {
  // The plus keeps SQLite from walking the index of times where a lookup is the shorter way.
  const where = lookup ? Prisma.sql`${lookup} AND ${inRange("+created_at", range)}` : inRange("created_at", range);
  const rows = Prisma.sql`
    SELECT created_at AS start, +profile_id AS profile_id, 1 AS traces, tokens, failed_tokens FROM traces WHERE ${where}`;
  return { rows, span: 1, sign };
}
