import { lstatSync } from "node:fs";
import { sep } from "node:path";

/** A file as `lstat` saw it. */
export interface Sighting {
  id: string;
  /** Changes with the file's name, size, times or inode. Null where the file is gone. */
  stamp: number | null;
  modified: number;
  /** Null for anything but a regular file. */
  size: number | null;
}

/** Room for what `lstat` says of many files, in memory that two threads can fill at once. */
interface StatTable {
  /** Three numbers a file: its stamp, its time and its size. */
  cells: Float64Array;
  /** The first file that no thread has taken yet. */
  next: Int32Array;
}

/** The stamp of a file that no thread has looked at. */
export const NO_STAMP = 0;

const NONE = -1;
const FILES_A_TURN = 256;
const UNKNOWN = { size: 0, mtimeMs: 0, ctimeMs: 0, ino: 0 };
const NO_THROW = { throwIfNoEntry: false };

export function emptyStatTable(files: number): StatTable {
  return {
    cells: new Float64Array(new SharedArrayBuffer(files * 3 * Float64Array.BYTES_PER_ELEMENT)),
    next: new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)),
  };
}

/** Looks at files until none is left that another thread has not taken. */
export function fillStatTable(folder: string, ids: string[], { cells, next }: StatTable): true {
  for (let first = Atomics.add(next, 0, FILES_A_TURN); first < ids.length; first = Atomics.add(next, 0, FILES_A_TURN)) {
    for (let index = first; index < Math.min(first + FILES_A_TURN, ids.length); index++) {
      try {
        const stats = lstatSync(`${folder}${sep}${ids[index]}.json`, NO_THROW);
        cells[index * 3] = stats ? stampOf(ids[index] ?? "", stats) : NONE;
        cells[index * 3 + 1] = stats?.mtimeMs ?? 0;
        cells[index * 3 + 2] = stats?.isFile() ? stats.size : NONE;
      } catch {
        // Reading it will fail too, and that is where the reason is recorded.
        cells[index * 3] = stampOf(ids[index] ?? "", UNKNOWN);
        cells[index * 3 + 2] = NONE;
      }
    }
  }
  return true;
}

export function stampAt({ cells }: StatTable, index: number): number | null {
  return orNull(cells[index * 3]);
}

export function sightingAt(table: StatTable, index: number, id: string): Sighting {
  const stamp = stampAt(table, index);
  if (stamp === null) return goneFile(id);
  return { id, stamp, modified: table.cells[index * 3 + 1] ?? 0, size: orNull(table.cells[index * 3 + 2]) };
}

/** Counts as newest, so that rows with no file behind them are dealt with first. */
export function goneFile(id: string): Sighting {
  return { id, stamp: null, modified: Number.MAX_VALUE, size: null };
}

function orNull(cell: number | undefined): number | null {
  return cell === undefined || cell === NONE ? null : cell;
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
