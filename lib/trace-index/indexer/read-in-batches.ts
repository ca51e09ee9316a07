import type { Workspace } from "../../workspace/workspace";
import type { HelperThread } from "./helper-thread";
import type { FileState } from "./index-entry";
import { readFiles } from "./read-files";
import type { Sighting } from "./stat-files";

/** A small first batch puts the newest traces on the page at once; large ones are cheaper by the trace. */
const FIRST_BATCH = 250;
const LARGEST_BATCH = 8000;
/** However large the files are, progress shows and a batch's memory is given back. */
const LARGEST_BATCH_BYTES = 32 * 1024 * 1024;
const BATCHES_AHEAD = 2;

/** Reads the files, newest first. While the caller writes one batch, the helper reads the next. */
export async function* readInBatches(
  ws: Workspace,
  files: Sighting[],
  helper: HelperThread,
): AsyncGenerator<FileState[]> {
  helper.startFor(files.length);
  const batches = batchesOf(files.toSorted((a, b) => b.modified - a.modified));
  const readAhead = new Map<number, Promise<FileState[] | null>>();
  for (const [index, batch] of batches.entries()) {
    // The first is read here, while the helper starts.
    for (let ahead = index + 1; ahead <= index + BATCHES_AHEAD; ahead++) {
      const later = batches[ahead];
      if (later && !readAhead.has(ahead)) readAhead.set(ahead, helper.run("readFiles", ws, later));
    }
    yield (await readAhead.get(index)) ?? readFiles(ws, batch);
    readAhead.delete(index);
  }
}

function batchesOf(files: Sighting[]): Sighting[][] {
  const batches: Sighting[][] = [];
  let batch: Sighting[] = [];
  let bytes = 0;
  for (const file of files) {
    batch.push(file);
    bytes += file.size ?? 0;
    if (batch.length < Math.min(FIRST_BATCH * 1.5 ** batches.length, LARGEST_BATCH) && bytes < LARGEST_BATCH_BYTES)
      continue;
    batches.push(batch);
    [batch, bytes] = [[], 0];
  }
  return batch.length > 0 ? [...batches, batch] : batches;
}
