import { messageOf, type Result, refuse, succeed } from "../../protocol/result";
import type { Filter } from "../../query/filter";
import { NEWEST_FIRST, type SortOrder } from "../../query/sort-order";
import type { Workspace } from "../../workspace/workspace";
import { type Facet, facetsOf } from "./facets";
import { Period } from "./figures";
import { findRows, type Position } from "./find-rows";
import { type Histogram, histogramOf } from "./histogram";
import { sumOver } from "./profiles";
import { type IndexReader, prismaOf, readIndex } from "./read-index";
import { type Annotations, annotationsOf, type Selection, selectionOf } from "./selection";
import { type Tally, tallyByProfile } from "./tallies";
import { loadRows, type TraceRow } from "./trace-rows";

interface PageOptions {
  /** 50 by default. */
  limit?: number;
  /** The `next` of the page before. */
  after?: string | null;
  order?: SortOrder;
  /** What ages such as `since:7d` count back from. */
  now?: number;
}

export interface TracePage {
  total: number;
  rows: TraceRow[];
  /** Pass it as `after` for the next rows; null on the last page. */
  next: string | null;
}

export interface TraceSearch extends TracePage {
  facets: Facet[];
  histogram: Histogram;
}

/** Trace ids; null at an end of the list. */
export interface Neighbours {
  previous: string | null;
  next: string | null;
}

/** Rows are fetched this many at a time, which keeps memory and the number of SQL parameters bounded. */
const CHUNK = 500;

/** One page of the traces that match, and how many do. */
export function listTraces(ws: Workspace, filter: Filter, options: PageOptions = {}): Promise<Result<TracePage>> {
  return readPage(ws, filter, options, async () => ({}));
}

/** All that the Traces page shows for a query: rows, total, facets and histogram. */
export function searchTraces(ws: Workspace, filter: Filter, options: PageOptions = {}): Promise<Result<TraceSearch>> {
  return readPage(ws, filter, options, async (reader, selection, tally, now, annotations) => {
    const { profiles } = reader;
    const { protocols } = new Period(filter, profiles.matching(selection.facetTerms), profiles, tally).applies();
    return {
      facets: await facetsOf(reader, tally, filter, (terms) => selectionOf(terms, now, annotations), protocols),
      histogram: await histogramOf(reader, filter, selection, tally, now),
    };
  });
}

/** The row of every trace that matches, newest first, in constant memory. Throws if the index can't be used. */
export async function* streamRows(ws: Workspace, filter: Filter): AsyncGenerator<TraceRow> {
  const annotations = annotationsOf(ws);
  const selection = selectionOf(filter, Date.now(), annotations);
  let after: Position | null = null;
  do {
    const from: Position | null = after;
    const chunk = await readIndex(ws, async (reader) => {
      const positions = await findRows(reader, selection, { order: NEWEST_FIRST, after: from, limit: CHUNK });
      return { rows: await loadRows(reader, positions, annotations), last: positions[CHUNK - 1] ?? null };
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

/** The traces on either side of one in a query's list. It need not match, as a mark may just have taken it out. */
export function neighboursOf(
  ws: Workspace,
  filter: Filter,
  order: SortOrder,
  traceId: string,
): Promise<Result<Neighbours>> {
  const selection = selectionOf(filter, Date.now(), annotationsOf(ws));
  return readIndex(ws, async (reader) => {
    const db = await prismaOf(reader);
    const own = await db.trace.findUnique({ where: { trace_id: traceId } });
    const beside = async (backwards: boolean): Promise<string | null> => {
      if (!own) return null;
      const after: Position = [Number(own.created_at), own.id];
      const [found] = await findRows(reader, selection, { order, after, limit: 1, backwards });
      return found ? ((await db.trace.findUnique({ where: { id: found[1] } }))?.trace_id ?? null) : null;
    };
    return { previous: await beside(true), next: await beside(false) };
  });
}

async function readPage<Extra>(
  ws: Workspace,
  filter: Filter,
  { limit = 50, after = null, order = NEWEST_FIRST, now = Date.now() }: PageOptions,
  readExtra: (
    reader: IndexReader,
    selection: Selection,
    tally: Tally,
    now: number,
    annotations: Annotations,
  ) => Promise<Extra>,
): Promise<Result<TracePage & Extra>> {
  const position = positionOf(after);
  if (!position.ok) return position;
  const annotations = annotationsOf(ws);
  const selection = selectionOf(filter, now, annotations);
  return readIndex(ws, async (reader) => {
    const tally = await tallyByProfile(reader, selection, false);
    const total = sumOver(reader.profiles.matching(selection.facetTerms), tally.traces);
    const cursor = { order, after: position.value, limit: limit + 1 };
    const positions = total === 0 ? [] : await findRows(reader, selection, cursor);
    const shown = positions.slice(0, limit);
    const rows: TraceRow[] = [];
    for (let start = 0; start < shown.length; start += CHUNK) {
      rows.push(...(await loadRows(reader, shown.slice(start, start + CHUNK), annotations)));
    }
    const next = positions.length > limit ? (shown.at(-1)?.join("-") ?? null) : null;
    return { total, rows, next, ...(await readExtra(reader, selection, tally, now, annotations)) };
  });
}

function positionOf(after: string | null): Result<Position | null> {
  if (!after) return succeed(null);
  const [, time, row] = /^(\d{1,15})-(\d{1,15})$/.exec(after) ?? [];
  if (row === undefined) return refuse("ERR_BAD_INPUT", "That is not a place in the list. Go back to its first page.");
  return succeed([Number(time), Number(row)]);
}
