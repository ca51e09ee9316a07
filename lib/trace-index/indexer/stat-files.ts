import { type Dir, type Dirent, lstatSync, opendirSync } from "node:fs";
import { sep } from "node:path";
import { traceIdOfFile } from "../../traces/read-trace";

/** A `.json` file as `lstat` saw it. */
export interface FileStat {
  /** Its name, without the extension. */
  id: string;
  /** Changes with the file's name, size, times or inode. Null where the file is gone. */
  stamp: number | null;
  modified: number;
  size: number;
}

const UNKNOWN = { size: 0, mtimeMs: 0, ctimeMs: 0, ino: 0 };
const NO_THROW = { throwIfNoEntry: false };

/** Every `.json` file in a folder, one at a time. Throws if the folder can't be listed. */
export function* statFolder(folder: string): Generator<FileStat> {
  const listing = opendirSync(folder, { bufferSize: 1024 });
  try {
    for (let entry = nextEntry(listing); entry; entry = nextEntry(listing)) {
      const id = traceIdOfFile(entry.name);
      if (id !== null) yield statFile(folder, id);
    }
  } finally {
    listing.closeSync();
  }
}

export function statFile(folder: string, id: string): FileStat {
  try {
    const stats = lstatSync(`${folder}${sep}${id}.json`, NO_THROW);
    return stats ? { id, stamp: stampOf(id, stats), modified: stats.mtimeMs, size: stats.size } : missingFile(id);
  } catch {
    // Reading it will fail too, and that is where the reason is recorded.
    return { id, stamp: stampOf(id, UNKNOWN), modified: 0, size: 0 };
  }
}

/** Counts as newest, so that rows with no file behind them are dealt with first. */
export function missingFile(id: string): FileStat {
  return { id, stamp: null, modified: Number.MAX_VALUE, size: 0 };
}

/** Where a file system names no types, Node looks at each entry, and throws for one that has just gone. */
function nextEntry(listing: Dir): Dirent | null {
  for (;;) {
    try {
      return listing.readSync();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).syscall !== "lstat") throw error;
    }
  }
}

const numbers = new Float64Array(4);
const halves = new Int32Array(numbers.buffer);

/** A hash of 53 bits, so that stamps can be kept as numbers. */
function stampOf(id: string, { size, mtimeMs, ctimeMs, ino }: typeof UNKNOWN): number {
  numbers[0] = size;
  numbers[1] = mtimeMs;
  numbers[2] = ctimeMs;
  numbers[3] = ino;
  let low = 0;
  let high = 0;
  for (let index = 0; index < id.length + halves.length; index++) {
    const half = index < id.length ? id.charCodeAt(index) : (halves[index - id.length] ?? 0);
    low = Math.imul(low ^ half, 0x9e3779b1);
    low ^= low >>> 15;
    high = Math.imul(high ^ half, 0x85ebca77);
    high ^= high >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
