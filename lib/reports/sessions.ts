// Sessions, whoever ran them: the list, and one session's story.
import sql, { raw, type Sql } from "sql-template-tag";
import { type Problem, type Result, refuse, succeed } from "../protocol/result";
import type { Filter } from "../query/filter";
import type { SessionRecord } from "../session/store/session";
import { type Episode, episodeOf } from "../story/episode";
import { readStory, storyIdOf } from "../story/story-file";
import { emptySummary, type SessionSummary, type ToldStory, tellStory, troubleOf } from "../story/tell-story";
import { type IndexReader, readIndex, selectRows } from "../trace-index/query/read-index";
import { annotationsOf, hasWords, selectedCondition, selectionOf, sqlList } from "../trace-index/query/selection";
import { readTrace } from "../traces/read-trace";
import { tracesNotedIn } from "../traces/session-list";
import type { Trace } from "../traces/trace-format";
import type { Workspace } from "../workspace/workspace";

export const SESSION_ORDERS = ["recent", "trouble"] as const;

export type SessionOrder = (typeof SESSION_ORDERS)[number];

interface ListOptions {
  order: SessionOrder;
  limit: number;
  /** Our own sessions. One may have no trace: it has just begun, or its traces are off or pruned. */
  own: SessionRecord[];
}

export interface LoadedStory extends ToldStory {
  /** Why its requests and commands are missing, if their file can't be read. */
  problem: Problem | null;
}

/** Each is a file to read, while a page waits. */
const MAX_UNINDEXED_TRACES = 200;

/** The sessions that have a trace that matches, or whose request has the query's words. */
export function listSessions(
  ws: Workspace,
  filter: Filter,
  { order, limit, own }: ListOptions,
): Promise<Result<{ total: number; sessions: SessionSummary[] }>> {
  const isWordsAlone = filter.every(({ key }) => key === "text");
  const isNamed = (request: string): boolean =>
    isWordsAlone && filter.every(({ values, negated }) => hasWords(request, values) !== negated);
  const records = new Map(own.map((record) => [record.id, record]));

  return readIndex(ws, async (reader) => {
    const idsWhere = async (where: Sql): Promise<string[]> =>
      (await selectRows<[string]>(reader, "session_id", sql`SELECT session_id FROM sessions WHERE ${where}`)).flat();
    const where = filter.length === 0 ? raw("1") : await matchCondition(reader, filter, isWordsAlone ? isNamed : null);
    const [[count] = [0]] = await selectRows<[number]>(
      reader,
      "n",
      sql`SELECT count(*) AS n FROM sessions WHERE ${where}`,
    );
    const columns = raw(order === "trouble" ? "trouble DESC, updated_at DESC" : "updated_at DESC");
    const found = sql`SELECT summary FROM sessions WHERE ${where} ORDER BY ${columns} LIMIT ${raw(String(limit))}`;
    const indexed = (await selectRows<[SessionSummary]>(reader, "json(summary)", found)).flat();

    const ownIndexed = new Set(await idsWhere(sql`session_id IN ${sqlList([...records.keys()])} AND ${where}`));
    const others = own.filter(({ id, title }) => !ownIndexed.has(id) && isNamed(title));
    const sessions = [
      ...indexed.map((summary) => ({ ...summary, request: records.get(summary.id)?.title ?? summary.request })),
      ...others.map(({ id, title, created_at, updated_at }) => ({
        ...emptySummary(id, "session", created_at, updated_at),
        request: title,
      })),
    ];
    const weight = (summary: SessionSummary): number => (order === "trouble" ? troubleOf(summary) : 0);
    sessions.sort((a, b) => weight(b) - weight(a) || Date.parse(b.updated_at) - Date.parse(a.updated_at));
    return { total: count + others.length, sessions: sessions.slice(0, limit) };
  });
}

/** A session as it stands now. `fresh` is a trace of it that the caller has just read. */
export async function loadStory(ws: Workspace, id: string, fresh?: Trace): Promise<Result<LoadedStory>> {
  const story = readStory(ws, storyIdOf(id));
  const found = sql`SELECT episode FROM traces WHERE session_id = ${id} AND episode IS NOT NULL`;
  const indexed = await readIndex(ws, (reader) => selectRows<[Episode]>(reader, "json(episode)", found, false));
  if (!indexed.ok) return indexed;
  const episodes = new Map(indexed.value.map(([episode]) => [episode.trace_id, episode]));
  // A server's index follows the folder a moment later, and the session's own list is never behind.
  const unindexed = tracesNotedIn(ws, id).filter((traceId) => !episodes.has(traceId));
  for (const traceId of unindexed.slice(-MAX_UNINDEXED_TRACES)) {
    const stored = readTrace(ws, traceId);
    if (stored.ok && stored.value.trace.session_id === id) episodes.set(traceId, episodeOf(stored.value.trace));
  }
  if (fresh) episodes.set(fresh.trace_id, episodeOf(fresh));

  const told = tellStory(ws, id, [...episodes.values()], story.ok ? story.value : null);
  if (told) return succeed({ ...told, problem: story.ok || story.code === "ERR_NOT_FOUND" ? null : story });
  return story.ok || story.code === "ERR_NOT_FOUND"
    ? refuse("ERR_NOT_FOUND", "This workspace has no such session.")
    : story;
}

async function matchCondition(
  reader: IndexReader,
  filter: Filter,
  isNamed: ((request: string) => boolean) | null,
): Promise<Sql> {
  const selected = selectedCondition(selectionOf(filter, Date.now(), annotationsOf(reader.ws)), reader.profiles);
  const all = raw("SELECT * FROM sessions");
  const requests = isNamed ? await selectRows<[string, string]>(reader, "session_id, summary ->> 'request'", all) : [];
  const named = requests.flatMap(([id, request]) => (isNamed?.(request) ? id : []));
  return sql`(session_id IN (SELECT session_id FROM traces WHERE ${selected}) OR session_id IN ${sqlList(named)})`;
}
