import { lstatSync, readdirSync } from "node:fs";
import { sep } from "node:path";
import { crc32 } from "node:zlib";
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
const hashed = new Float64Array(4);

/** The `.json` files whose stamps are not among `unseen`. The stamps of the others are taken out of it. Throws. */
export function changedIn(folder: string | null, unseen: Pick<Set<number>, "delete">): Map<string, FileStat> {
  const changed = new Map<string, FileStat>();
  for (const name of folder === null ? [] : readdirSync(folder)) {
    const id = traceIdOfFile(name);
    const file = id === null ? null : statFile(folder, id);
    if (file && file.stamp !== null && !unseen.delete(file.stamp)) changed.set(file.id, file);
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

/** A hash of 53 bits, so that stamps can be kept as numbers. */
function stampOf(id: string, { size, mtimeMs, ctimeMs, ino }: typeof UNKNOWN): number {
  hashed.set([size, mtimeMs, ctimeMs, ino]);
  const ofName = crc32(id);
  return (ofName >>> 11) * 2 ** 32 + crc32(hashed, ofName);
}
