import { lstatSync, type Stats } from "node:fs";
import { quietly } from "../../system/system-error";

/** The stamp of a path at which nothing lies. */
const ABSENT = -1;

/** A number that changes when a file or folder does. No program can set its `ctime` back. */
export function stampOf({ ctimeMs, mtimeMs, size, ino }: Stats): number {
  return ctimeMs + (mtimeMs % 1e6) / 3 + size * 7919 + (ino % 1e6) * 104_729;
}

export function statsAt(absolute: string): Stats | undefined {
  return quietly(() => lstatSync(absolute, { throwIfNoEntry: false }));
}

export function stampAt(absolute: string): number {
  const stats = statsAt(absolute);
  return stats ? stampOf(stats) : ABSENT;
}
