import { type Result, refuse } from "../../protocol/result";
import { type Filter, not, termOf } from "../../query/filter";
import { NEWEST_FIRST, type SortOrder } from "../../query/sort-order";
import { DAY, HOUR, MINUTE } from "../../query/time-range";
import type { Workspace } from "../../workspace/workspace";
import { type Facet, facetsOf } from "./facets";
import { newestFirst } from "./loaded-traces";
import { searchIndex } from "./read-index";
import type { Search } from "./search";
import { type TimeBin, timeBins } from "./time-bins";
import { loadRows, type TraceRow } from "./trace-rows";
import { groupsOfTraces, MET_ERROR, NOT_RUN, TraceSet } from "./trace-set";

interface PageOptions {
  /** 50 by default. */
  limit?: number;
  /** The `next` of the page before. */
  after?: string | null;
  order?: SortOrder;
  /** What ages such as `since:7d` count back from. */
  now?: number;
}

interface TracePage {
  total: number;
  rows: TraceRow[];
  /** Pass it as `after` for the next rows; null on the last page. */
  next: string | null;
}

export interface TraceSearch extends TracePage {
  facets: Facet[];
  /** The traces that ran either `failed`, `recovered` from an error code, or were `clean`. */
  histogram: TimeBin<"all" | "failed" | "recovered" | "clean">[];
}

/** Trace ids; null at an end of the list. */
export interface Neighbours {
  previous: string | null;
  next: string | null;
}

/** What decides a trace's place in a list. A page's cursor holds all of it, as its trace may since have changed. */
interface Place {
  trace_id: string;
  created_at: number;
  /** Its value for the key that the list is sorted by; empty if it has none, or that key is the time. */
  rank: string | number;
}

/** Rows are fetched this many at a time, which keeps memory bounded. */
const CHUNK = 2000;
const BAR_WIDTHS = [MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, DAY, 2 * DAY, 7 * DAY, 30 * DAY];
const MAX_BARS = 100;
const ENDED_IN_FAILURE = termOf("outcome", "failed", "rolled_back");

/** One page of the traces that match, and how many do. */
export function listTraces(ws: Workspace, filter: Filter, options: PageOptions = {}): Promise<Result<TracePage>> {
  return readPage(ws, filter, options, () => ({}));
}

/** All that the Traces page shows for a query: rows, total, facets and histogram. */
export function searchTraces(ws: Workspace, filter: Filter, options: PageOptions = {}): Promise<Result<TraceSearch>> {
  return readPage(ws, filter, options, (search, all) => {
    const goneOn = all.where(not(NOT_RUN), not(ENDED_IN_FAILURE));
    const [recovered, clean] = [goneOn.where(MET_ERROR), goneOn.where(not(MET_ERROR))];
    const parts = { all, failed: all.where(ENDED_IN_FAILURE), recovered, clean };
    const histogram = timeBins(all, parts, { widths: BAR_WIDTHS, most: MAX_BARS, now: search.now });
    return { facets: facetsOf(search, all), histogram };
  });
}

/** The ids of all the traces that match, newest first. */
export function matchingTraceIds(ws: Workspace, filter: Filter): Promise<Result<string[]>> {
  return searchIndex(ws, (search) => idsOf(search.find(filter)));
}

export function idsOf(found: TraceSet): string[] {
  return firstPlaces(found, NEWEST_FIRST, Infinity).map(({ trace_id }) => trace_id);
}

/** The row of every trace that matches, newest first, a few at a time. Throws if the index can't be used. */
export async function* streamRows(ws: Workspace, filter: Filter): AsyncGenerator<TraceRow> {
  const ids = await matchingTraceIds(ws, filter);
  if (!ids.ok) throw new Error(ids.message);
  for (let start = 0; start < ids.value.length; start += CHUNK) {
    const rows = await searchIndex(ws, (search) => loadRows(search, ids.value.slice(start, start + CHUNK)));
    if (!rows.ok) throw new Error(rows.message);
    yield* rows.value;
  }
}

/** The traces on either side of one in a query's list. It need not match, as a mark may just have taken it out. */
export function neighboursOf(ws: Workspace, filter: Filter, order: SortOrder, id: string): Promise<Result<Neighbours>> {
  return searchIndex(ws, (search) => {
    const groups = groupsOfTraces(search.loaded.groups, ({ trace_id }) => trace_id === id);
    const [own] = firstPlaces(new TraceSet([], groups), order, 1);
    const beside = (way: 1 | -1): string | null =>
      (own && firstPlaces(search.find(filter), order, 1, own, way)[0]?.trace_id) ?? null;
    return { previous: beside(-1), next: beside(1) };
  });
}

async function readPage<Extra>(
  ws: Workspace,
  filter: Filter,
  { limit = 50, after, order = NEWEST_FIRST, now }: PageOptions,
  readExtra: (search: Search, found: TraceSet) => Extra,
): Promise<Result<TracePage & Extra>> {
  const [, time, trace_id, value = ""] = /^(\d{1,15})-([^/]+)\/(.*)$/s.exec(after ?? "") ?? [];
  if (after && !trace_id) return refuse("ERR_BAD_INPUT", "That is not a place in the list. Go back to its first page.");
  const rank = order.key === "tokens" ? Number(value) : value;
  const read = (search: Search): TracePage & Extra => {
    const found = search.find(filter);
    const places = firstPlaces(found, order, limit + 1, trace_id ? { trace_id, created_at: Number(time), rank } : null);
    const ids = places.slice(0, limit).map((place) => place.trace_id);
    const last = places.length > limit ? places[limit - 1] : undefined;
    const next = last ? `${last.created_at}-${last.trace_id}/${last.rank}` : null;
    return { total: found.count, rows: loadRows(search, ids), next, ...readExtra(search, found) };
  };
  return searchIndex(ws, read, now);
}

/**
 * The first `limit` traces after a place or, with a `way` of -1, before it. Those that are equal by the key stand newest
 * first, and one with no value for it comes last. Only those that can still be among the first are sorted.
 */
function firstPlaces({ groups }: TraceSet, order: SortOrder, limit: number, after?: Place | null, way = 1): Place[] {
  const { key } = order;
  const sign = order.direction === "asc" ? 1 : -1;
  const ofTime = key === "time" ? -sign : 1;
  const compare = (a: Place, b: Place): number => {
    if (a.rank === b.rank) return way * ofTime * newestFirst(a, b);
    return way * (Number(a.rank === "") - Number(b.rank === "") || (a.rank < b.rank ? -sign : sign));
  };
  // A group's traces stand newest first. 1 if that is this order too, -1 if it is its reverse, and 0 if neither.
  const inGroups = key === "tokens" ? 0 : way * ofTime;
  let places: Place[] = [];
  let lastKept: Place | undefined;
  for (const { profile, traces } of groups) {
    const shared = key === "time" || key === "tokens" ? undefined : profile[key]?.[0]?.folded;
    for (const { trace_id, created_at, tokens } of traces) {
      const place = { trace_id, created_at, rank: key === "tokens" ? tokens : (shared ?? "") };
      const isTooEarly = after && compare(place, after) <= 0;
      const isTooLate = lastKept && compare(place, lastKept) > 0;
      if ((isTooLate && inGroups > 0) || (isTooEarly && inGroups < 0)) break;
      if (isTooEarly || isTooLate || places.push(place) < 2 * limit) continue;
      places = places.sort(compare).slice(0, limit);
      lastKept = places.at(-1);
    }
  }
  return places.sort(compare).slice(0, limit);
}
