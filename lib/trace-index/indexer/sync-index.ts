import { setTimeout } from "node:timers/promises";
import { raw } from "sql-template-tag";
import { type Result, refuse, succeed } from "../../protocol/result";
import { dataSubfolder } from "../../workspace/data-files";
import type { Workspace } from "../../workspace/workspace";
import { discardIndexFile, identityOf, indexFailure, lockIndex } from "../index-file";
import { KeptOpen } from "../kept-open";
import { IndexWriter, type Progress } from "./index-writer";
import { type Changes, scanFolders } from "./scan-folder";
import { statFile } from "./stat-files";

export interface IndexCounts {
  indexed: number;
  unreadable: number;
}

interface SyncOptions {
  /** Start from an empty index. */
  rebuild?: boolean;
  /** Read just these files again, and look at no others. */
  ids?: string[];
  /** Also told of another process's progress, while this one waits for it. */
  onProgress?: (progress: Progress) => void;
}

const STALLED_AFTER_MS = 60_000;

/** Brings the index up to date with the folder, in this process. */
export async function syncIndex(ws: Workspace, options: SyncOptions = {}): Promise<Result<IndexCounts>> {
  const index = new KeptOpen(ws, (db) => new IndexWriter(db));
  try {
    if (options.rebuild) discardIndexFile(ws, identityOf(ws));
    return await syncOpenIndex(index, options);
  } catch (error) {
    return indexFailure(ws, error);
  } finally {
    index.close();
  }
}

/** The same, for a caller that does so again and again. */
export function syncOpenIndex(
  index: KeptOpen<IndexWriter>,
  { ids, onProgress }: SyncOptions,
): Promise<Result<IndexCounts>> {
  const { ws } = index;
  const report = (progress: Progress): void => {
    onProgress?.(progress);
    if (index.isReplaced()) throw new Error("it keeps being deleted");
  };
  return index.use(async (writer) => {
    const { revision } = writer.state();
    let changes = await findChanges(ws, writer, ids);
    if (changes) {
      // Loaded on demand: a command that finds nothing new should not wait for the schemas and the parsers.
      const { recordChanges } = await import("./record-changes");
      const release = await takeWriteLock(ws, writer, report);
      if (!release)
        return refuse("ERR_BUSY", "Another process holds the index and makes no progress. End or resume it.");
      try {
        if (writer.state().revision !== revision) changes = await findChanges(ws, writer, ids);
        if (changes) await recordChanges(ws, writer, changes, report);
      } finally {
        release();
      }
    }
    const { problem } = writer.state();
    const counts = "json_object('indexed', files - unreadable, 'unreadable', unreadable)";
    const counted = writer.select(counts, raw("(SELECT count(*) AS files, count(code) AS unreadable FROM files)"));
    return problem === null ? succeed(counted[0] as IndexCounts) : refuse("ERR_UNREADABLE", problem);
  });
}

/** Null where the index is up to date. That takes no lock, so commands and servers rarely wait for each other. */
async function findChanges(ws: Workspace, writer: IndexWriter, ids: string[] | undefined): Promise<Changes | null> {
  const { filled, done, total, problem } = writer.state();
  const folder = dataSubfolder(ws, "traces");
  if (ids && filled) return { files: ids.map((id) => statFile(folder, id)), sessions: [], problem };
  const changes = await scanFolders(ws, writer);
  const isSettled = filled && done === total && problem === changes.problem;
  return isSettled && changes.files.length + changes.sessions.length === 0 ? null : changes;
}

/** Waits for as long as the process that holds it makes progress. */
async function takeWriteLock(
  ws: Workspace,
  writer: IndexWriter,
  report: (progress: Progress) => void,
): Promise<(() => void) | null> {
  let lastChange = { revision: -1, at: 0 };
  for (;;) {
    const release = lockIndex(ws, "write", 0);
    if (release) return release;
    const { revision, done, total } = writer.state();
    if (revision !== lastChange.revision) lastChange = { revision, at: performance.now() };
    else if (performance.now() - lastChange.at > STALLED_AFTER_MS) return null;
    report({ done, total });
    await setTimeout(50);
  }
}
