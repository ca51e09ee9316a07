import type { Result } from "../../protocol/result";
import { isProcessAlive } from "../../traces/read-trace";
import type { Workspace } from "../../workspace/workspace";
import type { Progress } from "../indexer/index-writer";
import { readWithPrisma, searchIndex } from "./read-index";

export interface IndexStatus {
  /** Differs whenever any answer of the index may. */
  revision: number;
  /** Null when up to date. While the folder is first being listed, `total` is 0. */
  indexing: Progress | null;
  indexed: number;
  /** Those that an empty query finds: all but the results of experiments. */
  listed: number;
  unreadable: number;
  /** Why the traces folder can't be listed, if it can't. */
  problem: string | null;
}

interface UnreadableFile {
  /** The name within `.papa-yu/traces`. */
  file: string;
  code: string | null;
  reason: string | null;
}

// A range, since SQLite would read every row for "is not null".
const UNREADABLE = { code: { gt: "" } };

/** Cheap enough to ask every second. */
export async function indexStatus(ws: Workspace): Promise<Result<IndexStatus>> {
  const state = await readWithPrisma(ws, async (prisma) => ({
    ...(await prisma.indexState.findFirstOrThrow()),
    unreadable: await prisma.file.count({ where: UNREADABLE }),
  }));
  if (!state.ok) return state;
  const { revision, filled, files_done, files_total, writer_pid, problem, unreadable } = state.value;
  const isUnderWay = !filled || (files_done < files_total && isProcessAlive(writer_pid));
  return searchIndex(ws, (search) => ({
    revision: Number(revision),
    indexing: isUnderWay ? { done: files_done, total: files_total } : null,
    indexed: search.find([], true).count,
    listed: search.find([]).count,
    unreadable,
    problem,
  }));
}

/** The first `limit` files, by name, that could not be read as traces. */
export function unreadableFiles(ws: Workspace, limit: number): Promise<Result<UnreadableFile[]>> {
  return readWithPrisma(ws, async (prisma) => {
    const files = await prisma.file.findMany({ where: UNREADABLE, orderBy: { trace_id: "asc" }, take: limit });
    return files.map(({ trace_id, code, reason }) => ({ file: `${trace_id}.json`, code, reason }));
  });
}
