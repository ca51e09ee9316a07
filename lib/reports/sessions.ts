// Sessions, whoever ran them: the list, and one session's story.
import sql, { raw } from "sql-template-tag";
import { type Problem, type Result, refuse, succeed } from "../protocol/result";
import type { Filter } from "../query/filter";
import { hasWords } from "../query/tokenize";
import type { SessionRecord } from "../session/store/session";
import { type Episode, episodeOf } from "../story/episode";
import { readStory, storyIdOf } from "../story/story-file";
import { emptySummary, type SessionSummary, type ToldStory, tellStory, troubleOf } from "../story/tell-story";
import { sqlList } from "../trace-index/index-file";
import { readWithPrisma, searchIndex } from "../trace-index/query/read-index";
import type { Search } from "../trace-index/query/search";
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
  const records = new Map(own.map((record) => [record.id, record]));

  return searchIndex(ws, (search) => {
    const where = filter.length === 0 ? raw("1") : sql`session_id IN ${sqlList(sessionsMatching(search, filter))}`;
    const ids = new Set(search.select<string>("session_id", sql`sessions WHERE ${where}`));
    const columns = raw(order === "trouble" ? "trouble DESC, updated_at DESC" : "updated_at DESC");
    const indexed = search.select<SessionSummary>(
      "json(summary)",
      sql`(SELECT summary FROM sessions WHERE ${where} ORDER BY ${columns} LIMIT ${limit})`,
    );
    const others = own.filter(({ id, title }) => !ids.has(id) && isNamedBy(filter, title));
    const sessions = [
      ...indexed.map((summary) => ({ ...summary, request: records.get(summary.id)?.title ?? summary.request })),
      ...others.map(({ id, title, created_at, updated_at }) => ({
        ...emptySummary(id, "session", created_at, updated_at),
        request: title,
      })),
    ];
    const weight = (summary: SessionSummary): number => (order === "trouble" ? troubleOf(summary) : 0);
    sessions.sort((a, b) => weight(b) - weight(a) || Date.parse(b.updated_at) - Date.parse(a.updated_at));
    return { total: ids.size + others.length, sessions: sessions.slice(0, limit) };
  });
}

/** A session as it stands now. `fresh` is a trace of it that the caller has just read. */
export async function loadStory(ws: Workspace, id: string, fresh?: Trace): Promise<Result<LoadedStory>> {
  const story = readStory(ws, storyIdOf(id));
  const where = { session_id: id, episode: { not: null } };
  const indexed = await readWithPrisma(ws, (prisma) => prisma.trace.findMany({ where, select: { episode: true } }));
  if (!indexed.ok) return indexed;
  const known = indexed.value.map(({ episode }): Episode => JSON.parse(String(episode)));
  const episodes = new Map(known.map((episode) => [episode.trace_id, episode]));
  // A server's index follows the folder a moment later, and the session's own list is never behind.
  const unindexed = tracesNotedIn(ws, id).filter((traceId) => !episodes.has(traceId));
  for (const traceId of unindexed.slice(-MAX_UNINDEXED_TRACES)) {
    const stored = readTrace(ws, traceId);
    if (stored.ok && stored.value.trace.session_id === id) episodes.set(traceId, episodeOf(stored.value.trace));
  }
  if (fresh) episodes.set(fresh.trace_id, episodeOf(fresh));

  const told = tellStory(ws, id, [...episodes.values()], story.ok ? story.value : null);
  const problem = story.ok || story.code === "ERR_NOT_FOUND" ? null : story;
  return told
    ? succeed({ ...told, problem })
    : (problem ?? refuse("ERR_NOT_FOUND", "This workspace has no such session."));
}

function sessionsMatching(search: Search, filter: Filter): string[] {
  const traced = search
    .find(filter)
    .traces()
    .flatMap(({ session_id }) => session_id ?? []);
  const requests = search.select<[string, string]>("json_array(session_id, summary ->> 'request')", raw("sessions"));
  return [...new Set(traced), ...requests.flatMap(([id, request]) => (isNamedBy(filter, request) ? id : []))];
}

/** Whether a query has nothing but words, and a request fits them. */
function isNamedBy(filter: Filter, request: string): boolean {
  return filter.every(({ key, values, negated }) => key === "text" && hasWords(request, values) !== negated);
}
