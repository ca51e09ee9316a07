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

/** The `.json` files whose stamps are not among `unseen`. The stamps of the others are taken out of it. Throws. */
export function changedIn(folder: string | null, unseen: Pick<Set<number>, "delete">): Map<string, FileStat> {
  const changed = new Map<string, FileStat>();
  if (folder === null) return changed;
  const listing = opendirSync(folder, { bufferSize: 1024 });
  try {
    for (let entry = nextEntry(listing); entry; entry = nextEntry(listing)) {
      const id = traceIdOfFile(entry.name);
      const file = id === null ? null : statFile(folder, id);
      if (file && file.stamp !== null && !unseen.delete(file.stamp)) changed.set(file.id, file);
    }
  } finally {
    listing.closeSync();
  }
  return changed;
}

export function statFile(folder: string | null, id: string): FileStat {
  try {
    const stats = folder === null ? undefined : lstatSync(`${folder}${sep}${id}.json`, NO_THROW);
    // A missing file counts as newest, so that rows with no file behind them are dealt with first.
    if (!stats) return { id, stamp: null, modified: Number.MAX_VALUE, size: 0 };
    return { id, stamp: stampOf(id, stats), modified: stats.mtimeMs, size: stats.size };
  } catch {
    // Reading it will fail too, and that is where the reason is recorded.
    return { id, stamp: stampOf(id, UNKNOWN), modified: 0, size: 0 };
  }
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
