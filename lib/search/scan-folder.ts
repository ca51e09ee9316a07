import { lstatSync, readdirSync, type Stats } from "node:fs";
import { join, sep } from "node:path";
import { isMissing, reasonOf } from "../settings/system-error";
import { traceIdOfFile } from "../traces/read-trace";
import { dataSubfolder } from "../workspace/data-files";
import type { Workspace } from "../workspace/workspace";

/** A file as `lstat` saw it. */
export interface Sighting {
  id: string;
  /** Changes with the file's size, times or inode. Null where the file is gone. */
  stamp: number | null;
  modified: number;
}

const NO_THROW = { throwIfNoEntry: false };

/**
 * The files that are not as `known` says: new, changed or gone. A folder that can't be listed counts as empty, and
 * `problem` says why.
 */
export function scanFolder(ws: Workspace, known: Map<string, number>): { changed: Sighting[]; problem: string | null } {
  const { folder, names, problem } = listFolder(ws);
  const changed: Sighting[] = [];
  let knownAndListed = 0;
  for (const name of names) {
    const id = traceIdOfFile(name);
    if (id === null) continue;
    const stamp = known.get(id);
    if (stamp !== undefined) knownAndListed++;
    const sighting = sight(folder, id);
    if (sighting.stamp !== (stamp ?? null)) changed.push(sighting);
  }
  if (knownAndListed < known.size) {
    const listed = new Set(names.map(traceIdOfFile));
    for (const id of known.keys()) if (!listed.has(id)) changed.push({ id, stamp: null, modified: Infinity });
  }
  return { changed, problem };
}

/** Looks at these files alone. */
export function sightFiles(ws: Workspace, ids: Iterable<string>): Sighting[] {
  const folder = dataSubfolder(ws, "traces");
  return Array.from(ids, (id) => sight(folder, id));
}

function listFolder(ws: Workspace): { folder: string | null; names: string[]; problem: string | null } {
  const folder = dataSubfolder(ws, "traces");
  try {
    if (folder !== null) return { folder, names: readdirSync(folder), problem: null };
    lstatSync(join(ws.dataFolder, "traces"));
    // It may have been made between the two looks.
    if (dataSubfolder(ws, "traces") !== null) return listFolder(ws);
    return { folder, names: [], problem: ".papa-yu/traces is a file, or lies behind a link. Make it a real folder." };
  } catch (error) {
    return {
      folder,
      names: [],
      problem: isMissing(error) ? null : `Could not list .papa-yu/traces: ${reasonOf(error)}.`,
    };
  }
}

function sight(folder: string | null, id: string): Sighting {
  try {
    const stats = folder === null ? undefined : lstatSync(`${folder}${sep}${id}.json`, NO_THROW);
    return stats ? { id, stamp: stampOf(stats), modified: stats.mtimeMs } : { id, stamp: null, modified: Infinity };
  } catch {
    // Reading it will fail too, and that is where the reason is recorded.
    return { id, stamp: 0, modified: 0 };
  }
}

const numbers = new Float64Array(4);
const halves = new Int32Array(numbers.buffer);

/** Folds the four numbers into 53 bits, because a million of them are kept in memory. */
function stampOf({ size, mtimeMs, ctimeMs, ino }: Stats): number {
  numbers.set([size, mtimeMs, ctimeMs, ino]);
  let [low, high] = [0, 0];
  for (const half of halves) {
    low = Math.imul(low ^ half, 0x9e3779b1);
    low ^= low >>> 15;
    high = Math.imul(high ^ half, 0x85ebca77);
    high ^= high >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
