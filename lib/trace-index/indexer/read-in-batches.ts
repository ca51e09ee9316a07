import { readTrace } from "../../traces/read-trace";
import type { Workspace } from "../../workspace/workspace";
import { type FileState, indexEntryOf } from "./index-entry";
import type { FileStat } from "./stat-files";

/** A small first batch puts the newest traces on the page at once; large ones are cheaper by the trace. */
const FIRST_BATCH = 250;
const LARGEST_BATCH = 8000;
/** However large the files are, progress shows and a batch's memory is given back. */
const LARGEST_BATCH_BYTES = 32 * 1024 * 1024;

/** Reads the files, newest first, in batches that grow. */
export function* readInBatches(ws: Workspace, files: FileStat[]): Generator<FileState[]> {
  let batch: FileState[] = [];
  let bytes = 0;
  let limit = FIRST_BATCH;
  for (const file of files.toSorted((a, b) => b.modified - a.modified)) {
    batch.push(readFileState(ws, file));
    bytes += file.size;
    if (batch.length < limit && bytes < LARGEST_BATCH_BYTES) continue;
    yield batch;
    [batch, bytes, limit] = [[], 0, Math.min(limit * 1.5, LARGEST_BATCH)];
  }
  if (batch.length > 0) yield batch;
}

/** The stamp is from before the read, so a file that changes in between is read again after the next scan. */
function readFileState(ws: Workspace, { id, stamp }: FileStat): FileState {
  if (stamp === null) return { type: "gone", id };
  const read = readTrace(ws, id);
  if (read.ok) return { type: "trace", id, stamp, entry: indexEntryOf(read.value.trace) };
  return read.code === "ERR_NOT_FOUND" ? { type: "gone", id } : { type: "unreadable", id, stamp, problem: read };
}
