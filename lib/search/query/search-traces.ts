import { goldenDigests } from "../../goldens/golden-digests";
import { messageOf, type Result, refuse, succeed } from "../../protocol/result";
import type { Filter } from "../../query/filter";
import { loosenFilter } from "../../query/loosen-filter";
import { printQuery } from "../../query/print-query";
import type { Workspace } from "../../workspace/workspace";
import { type Facet, facetsOf } from "./facets";
import type { Figure } from "./figures";
import { findRows, type Position } from "./find-rows";
import { type Histogram, histogramOf } from "./histogram";
import { sumOver } from "./profiles";
import { type IndexReader, readIndex } from "./read-index";
import { type Selection, selectionOf } from "./selection";
import { type Tally, tallyByProfile } from "./tallies";
import { loadRows, type TraceRow } from "./trace-rows";

interface PageOptions {
  /** 50 by default. */
  limit?: number;
  /** The `next` of the page before. */
  after?: string | null;
  /** What ages such as `since:7d` count back from. */
  now?: number;
}

export interface TracePage {
  total: number;
  /** Newest first. */
  rows: TraceRow[];
  /** Pass it as `after` for the older rows; null on the last page. */
  next: string | null;
}

export interface TraceSearch extends TracePage {
  facets: Facet[];
  histogram: Histogram;
}

/** Rows are fetched this many at a time, which keeps memory and the number of SQL parameters bounded. */
const CHUNK = 500;

/** One page of the traces that match, and how many do. */
export function listTraces(ws: Workspace, filter: Filter, options: PageOptions = {}): Promise<Result<TracePage>> {
  return readPage(ws, filter, options, async () => ({}));
}

/** All that the Traces page shows for a query: rows, total, facets and histogram. */
export function searchTraces(ws: Workspace, filter: Filter, options: PageOptions = {}): Promise<Result<TraceSearch>> {
  return readPage(ws, filter, options, async (reader, selection, tally, now) => ({
    facets: facetsOf(reader.profiles, tally, filter, selection),
    histogram: await histogramOf(reader, filter, selection, tally, now),
  }));
}

/** The row of every trace that matches, newest first, in constant memory. Throws if the index can't be used. */
export async function* streamRows(ws: Workspace, filter: Filter): AsyncGenerator<TraceRow> {
  const goldens = goldenDigests(ws);
  const selection = selectionOf(filter, Date.now(), goldens);
  let after: Position | null = null;
  do {
    const from: Position | null = after;
    const chunk = await readIndex(ws, async (reader) => {
      const positions = await findRows(reader, selection, from, CHUNK);
      return { rows: await loadRows(reader, positions, goldens), last: positions[CHUNK - 1] ?? null };
    });
    if (!chunk.ok) throw new Error(chunk.message);
    yield* chunk.value.rows;
    after = chunk.value.last;
  } while (after);
}

/** The id of every trace that matches, newest first. Throws if the index can't be used. */
export async function* streamTraceIds(ws: Workspace, filter: Filter): AsyncGenerator<string> {
  for await (const { trace_id } of streamRows(ws, filter)) yield trace_id;
}

/** The ids of all the traces that match, newest first, for work that shows its progress against their number. */
export async function matchingTraceIds(ws: Workspace, filter: Filter): Promise<Result<string[]>> {
  const ids: string[] = [];
  try {
    for await (const id of streamTraceIds(ws, filter)) ids.push(id);
    return succeed(ids);
  } catch (error) {
    return refuse("ERR_IO", messageOf(error));
  }
}

/** A query to offer in place of one that finds nothing; null unless it finds something itself. */
export async function looserQuery(ws: Workspace, filter: Filter): Promise<Figure | null> {
  const loose = loosenFilter(filter);
  if (!loose) return null;
  const found = await listTraces(ws, loose, { limit: 1 });
  return found.ok && found.value.total > 0 ? { count: found.value.total, query: printQuery(loose) } : null;
}

async function readPage<Extra>(
  ws: Workspace,
  filter: Filter,
  { limit = 50, after = null, now = Date.now() }: PageOptions,
  readExtra: (reader: IndexReader, selection: Selection, tally: Tally, now: number) => Promise<Extra>,
): Promise<Result<TracePage & Extra>> {
  const position = positionOf(after);
  if (!position.ok) return position;
  const goldens = goldenDigests(ws);
  const selection = selectionOf(filter, now, goldens);
  return readIndex(ws, async (reader) => {
    const tally = await tallyByProfile(reader, selection, false);
    const total = sumOver(reader.profiles.matching(selection.facetTerms), tally.traces);
    const positions = total === 0 ? [] : await findRows(reader, selection, position.value, limit + 1);
    const shown = positions.slice(0, limit);
    const rows: TraceRow[] = [];
    for (let start = 0; start < shown.length; start += CHUNK) {
      rows.push(...(await loadRows(reader, shown.slice(start, start + CHUNK), goldens)));
    }
    const next = positions.length > limit ? (shown.at(-1)?.join("-") ?? null) : null;
    return { total, rows, next, ...(await readExtra(reader, selection, tally, now)) };
  });
}

function positionOf(after: string | null): Result<Position | null> {
  if (!after) return succeed(null);
  const [, time, row] = /^(\d{1,15})-(\d{1,15})$/.exec(after) ?? [];
  if (row === undefined) return refuse("ERR_BAD_INPUT", "That is not a place in the list. Go back to its first page.");
  return succeed([Number(time), Number(row)]);
}
