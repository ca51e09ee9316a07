import { closeSync, constants, openSync, readSync } from "node:fs";
import { sep } from "node:path";
import { isTraceId, readTrace, traceOfBytes } from "../../traces/read-trace";
import { dataSubfolder } from "../../workspace/data-files";
import type { Workspace } from "../../workspace/workspace";
import { type FileState, indexEntryOf } from "./index-entry";
import type { Sighting } from "./stat-files";

const { O_RDONLY, O_NOFOLLOW = 0, O_NONBLOCK = 0 } = constants;
const scratch = Buffer.allocUnsafeSlow(256 * 1024);

/** Each stamp is from before the read, so a file that changes in between is read again after the next scan. */
export function readFiles(ws: Workspace, files: Sighting[]): FileState[] {
  const folder = dataSubfolder(ws, "traces");
  return files.map((file) => readFileState(ws, folder, file));
}

function readFileState(ws: Workspace, folder: string | null, { id, stamp, size, modified }: Sighting): FileState {
  if (stamp === null) return { type: "gone", id };
  const bytes = folder !== null && size !== null && isTraceId(id) ? readSmall(`${folder}${sep}${id}.json`, size) : null;
  const read = bytes ? traceOfBytes(bytes, id, () => new Date(Math.round(modified))) : readTrace(ws, id);
  if (read.ok) return { type: "trace", id, stamp, entry: indexEntryOf(read.value.trace) };
  return read.code === "ERR_NOT_FOUND" ? { type: "gone", id } : { type: "unreadable", id, stamp, problem: read };
}

/**
 * The scan has just seen a regular file of this size, which saves most of `readTrace`'s system calls. Anything
 * unexpected gives null, and is left to that. The bytes last until the next call.
 */
function readSmall(file: string, size: number): Buffer | null {
  if (size >= scratch.length) return null;
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    return readSync(descriptor, scratch, 0, size + 1, 0) === size ? scratch.subarray(0, size) : null;
  } catch {
    return null;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
