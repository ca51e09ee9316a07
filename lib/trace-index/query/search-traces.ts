import { type Result, refuse } from "../../protocol/result";
import { type Filter, not, termOf } from "../../query/filter";
import { NEWEST_FIRST, type SortOrder } from "../../query/sort-order";
import { DAY, HOUR, MINUTE } from "../../query/time-range";
import type { Workspace } from "../../workspace/workspace";
import { type Facet, facetsOf } from "./facets";
import { type Group, type LoadedTrace, newestFirst, type Profile } from "./loaded-traces";
import { searchIndex } from "./read-index";
import type { Search } from "./search";
import { type TimeBin, timeBins } from "./time-bins";
import { loadRows, type TraceRow } from "./trace-rows";
import { MET_ERROR, NOT_RUN, type TraceSet } from "./trace-set";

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

/** What decides a trace's place in a list. */
interface Place {
  trace: Pick<LoadedTrace, "trace_id" | "created_at" | "tokens">;
  profile: Profile;
}

interface Ordering {
  compare(a: Place, b: Place): number;
  /** A group's traces stand newest first. 1 if that is this order too, -1 if it is its reverse, and 0 if neither. */
  inGroups: number;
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

export function idsOf({ groups }: TraceSet): string[] {
  return firstPlaces(groups, orderingOf(NEWEST_FIRST), Infinity).map(({ trace }) => trace.trace_id);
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
    const [own, { groups }, ordering] = [placeOf(search, id), search.find(filter), orderingOf(order)];
    const beside = (way: Ordering): string | null =>
      (own && firstPlaces(groups, way, 1, own)[0]?.trace.trace_id) ?? null;
    return {
      previous: beside({ compare: (a, b) => ordering.compare(b, a), inGroups: -ordering.inGroups }),
      next: beside(ordering),
    };
  });
}

async function readPage<Extra>(
  ws: Workspace,
  filter: Filter,
  { limit = 50, after, order = NEWEST_FIRST, now }: PageOptions,
  readExtra: (search: Search, found: TraceSet) => Extra,
): Promise<Result<TracePage & Extra>> {
  const [, time, trace_id] = /^(\d{1,15})-(.+)$/.exec(after ?? "") ?? [];
  if (after && !trace_id) return refuse("ERR_BAD_INPUT", "That is not a place in the list. Go back to its first page.");
  // In the order of time, it does no harm if the page before ended with a trace that is gone by now.
  const ifGone = trace_id ? { trace: { trace_id, created_at: Number(time), tokens: 0 }, profile: {} } : undefined;
  const read = (search: Search): TracePage & Extra => {
    const found = search.find(filter);
    const places = firstPlaces(found.groups, orderingOf(order), limit + 1, placeOf(search, trace_id) ?? ifGone);
    const ids = places.slice(0, limit).map(({ trace }) => trace.trace_id);
    const last = places.length > limit ? places[limit - 1]?.trace : undefined;
    const next = last ? `${last.created_at}-${last.trace_id}` : null;
    return { total: found.count, rows: loadRows(search, ids), next, ...readExtra(search, found) };
  };
  return searchIndex(ws, read, now);
}

function placeOf({ loaded }: Search, id: string | undefined): Place | undefined {
  for (const { profile, traces } of id ? loaded.groups : []) {
    const trace = traces.find(({ trace_id }) => trace_id === id);
    if (trace) return { trace, profile };
  }
}

/** The first `limit` traces after a place. Only those that can still be among them are looked at, and sorted. */
function firstPlaces(groups: Group[], { compare, inGroups }: Ordering, limit: number, after?: Place): Place[] {
  let places: Place[] = [];
  let lastKept: Place | undefined;
  for (const { profile, traces } of groups) {
    for (const trace of traces) {
      const place = { trace, profile };
      const isTooEarly = after !== undefined && compare(place, after) <= 0;
      const isTooLate = lastKept !== undefined && compare(place, lastKept) > 0;
      if ((isTooLate && inGroups > 0) || (isTooEarly && inGroups < 0)) break;
      if (isTooEarly || isTooLate || places.push(place) < 2 * limit) continue;
      places = places.sort(compare).slice(0, limit);
      lastKept = places.at(-1);
    }
  }
  return places.sort(compare).slice(0, limit);
}

/** Traces that are equal by the key stand newest first. One with no value for it comes last either way. */
function orderingOf({ key, direction }: SortOrder): Ordering {
  const sign = direction === "asc" ? 1 : -1;
  const byTime = (a: Place, b: Place): number => newestFirst(a.trace, b.trace);
  if (key === "time") return { compare: (a, b) => -sign * byTime(a, b), inGroups: -sign };
  if (key === "tokens")
    return { compare: (a, b) => sign * (a.trace.tokens - b.trace.tokens) || byTime(a, b), inGroups: 0 };
  const compare = (a: Place, b: Place): number => {
    const [first = "", second = ""] = [a.profile[key]?.[0]?.folded, b.profile[key]?.[0]?.folded];
    if (first === second) return byTime(a, b);
    return Number(first === "") - Number(second === "") || (first < second ? -sign : sign);
  };
  return { compare, inGroups: 1 };
}
