import { lstatSync } from "node:fs";
import { join } from "node:path";
import sql from "sql-template-tag";
import { isMissing, reasonOf } from "../../system/system-error";
import { isProcessAlive } from "../../traces/read-trace";
import { dataSubfolder } from "../../workspace/data-files";
import type { Workspace } from "../../workspace/workspace";
import { sqlList } from "../index-file";
import type { IndexWriter } from "./index-writer";
import { changedIn, type FileStat, statFile } from "./stat-files";

/** What the index lacks. */
export interface Changes {
  /** The trace files that have come, changed or gone. */
  files: FileStat[];
  /** The sessions whose stories have, and any that an earlier indexer left stale. */
  sessions: string[];
  /** Why the folder can't be listed. It then counts as empty. */
  problem: string | null;
}

/** Compares the folders of traces and stories with the index. */
export async function scanFolders(ws: Workspace, index: IndexWriter): Promise<Changes> {
  const unseen = new Set(index.select<number>("stamp", sql`files`));
  const { changed, problem } = scanTraces(ws, unseen);
  const unlisted =
    unseen.size > 0 ? index.select<string>("trace_id", sql`files WHERE stamp IN ${sqlList([...unseen])}`) : [];
  const running = sql`trace_terms JOIN files ON id = trace WHERE key = 'pid'`;
  const died = index
    .select<[string, string]>("json_array(trace_id, value)", running)
    .flatMap(([id, pid]) => (isProcessAlive(Number(pid)) ? [] : id));
  // A listing can pass over a file that is being replaced, so each is looked for once more.
  const folder = problem === null ? dataSubfolder(ws, "traces") : null;
  for (const id of [...unlisted, ...died]) changed.set(id, statFile(folder, id));

  const sessions = [...(await changedStories(ws, index)), ...index.select<string>("session_id", sql`stale_sessions`)];
  return { files: [...changed.values()], sessions, problem };
}

function scanTraces(ws: Workspace, unseen: Set<number>): { changed: Map<string, FileStat>; problem: string | null } {
  try {
    lstatSync(join(ws.dataFolder, "traces"));
    const folder = dataSubfolder(ws, "traces");
    const problem = folder ? null : ".papa-yu/traces is a file, or lies behind a link. Make it a real folder.";
    return { changed: changedIn(folder, unseen), problem };
  } catch (error) {
    const problem = isMissing(error) ? null : `Could not list .papa-yu/traces: ${reasonOf(error)}.`;
    return { changed: new Map(), problem };
  }
}

async function changedStories(ws: Workspace, index: IndexWriter): Promise<string[]> {
  const told = sql`sessions WHERE story_stamp >= 0`;
  const unseen = new Map(index.select<[number, string]>("json_array(story_stamp, session_id)", told));
  const changed = [...changedIn(dataSubfolder(ws, "stories"), unseen).keys()];
  const { sessionsOfStories } = changed.length > 0 ? await import("./update-sessions") : {};
  return [...unseen.values(), ...(sessionsOfStories?.(ws, changed) ?? [])];
}
