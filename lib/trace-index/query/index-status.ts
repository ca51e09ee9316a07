import type { Result } from "../../protocol/result";
import { isProcessAlive } from "../../traces/read-trace";
import type { Workspace } from "../../workspace/workspace";
import type { Progress } from "../indexer/index-writer";
import { ALL_TIME } from "../tables";
import { sumOver } from "./profiles";
import { prismaOf, readIndex } from "./read-index";
import { EVERYTHING, NO_EXPERIMENT } from "./selection";
import { tallyByProfile } from "./tallies";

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
  code: string;
  reason: string;
}

/** Cheap enough to ask every second. */
export function indexStatus(ws: Workspace): Promise<Result<IndexStatus>> {
  return readIndex(ws, async (reader) => {
    const { profiles } = reader;
    const db = await prismaOf(reader);
    const { revision, filled, files_done, files_total, writer_pid, problem } = await db.indexState.findFirstOrThrow();
    const sums = await db.rollup.aggregate({ where: { span: ALL_TIME }, _sum: { traces: true } });
    const indexed = sums._sum.traces ?? 0;
    const tally = profiles.valuesOf("experiment").length > 0 && (await tallyByProfile(reader, EVERYTHING, false));
    const isUnderWay = !filled || (files_done < files_total && isProcessAlive(writer_pid));
    return {
      revision: Number(revision),
      indexing: isUnderWay ? { done: files_done, total: files_total } : null,
      indexed,
      listed: tally ? sumOver(profiles.matching([NO_EXPERIMENT]), tally.traces) : indexed,
      unreadable: await db.unreadableFile.count(),
      problem,
    };
  });
}

/** The first `limit` files, by name, that could not be read as traces. */
export function unreadableFiles(ws: Workspace, limit: number): Promise<Result<UnreadableFile[]>> {
  return readIndex(ws, async (reader) => {
    const db = await prismaOf(reader);
    const files = await db.unreadableFile.findMany({ orderBy: { trace_id: "asc" }, take: limit });
    return files.map(({ trace_id, code, reason }) => ({ file: `${trace_id}.json`, code, reason }));
  });
}
