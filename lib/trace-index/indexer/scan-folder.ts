import { lstatSync } from "node:fs";
import { join } from "node:path";
import { isMissing, reasonOf } from "../../system/system-error";
import { dataSubfolder } from "../../workspace/data-files";
import type { Workspace } from "../../workspace/workspace";
import type { IndexWriter } from "./index-writer";
import { type FileStat, missingFile, statFile, statFolder } from "./stat-files";

export interface Scan {
  /** The files that are new or changed. */
  changed: FileStat[];
  /** The rows whose files were not listed. There may be very many, so each page is made when it is needed. */
  unlisted: { count: number; pages: Iterable<FileStat[]> };
  /** Why the folder can't be listed. It then counts as empty. */
  problem: string | null;
}

export const NONE_UNLISTED: Scan["unlisted"] = { count: 0, pages: [] };

/** Compares the folder with the index. Of a file that has not changed, it keeps only the stamp in memory. */
export function scanFolder(ws: Workspace, index: IndexWriter): Scan {
  const indexed = new StampSet(index.stamps());
  const changed: FileStat[] = [];
  const problem = visitTraceFiles(ws, (file) => {
    if (file.stamp !== null && !indexed.markSeen(file.stamp)) changed.push(file);
  });

  const unseen = indexed.countUnseen();
  const changedIds = new Set(unseen > 0 ? changed.map(({ id }) => id) : []);
  const count = unseen - index.countRowsOf([...changedIds]);
  function* pages(): Generator<FileStat[]> {
    for (const rows of index.rowPages()) {
      const ids = rows.flatMap(([id, stamp]) => (indexed.wasSeen(stamp) || changedIds.has(id) ? [] : id));
      // A listing can pass over a file that is being replaced, so each is looked for once more.
      yield problem === null ? statTraces(ws, ids) : ids.map(missingFile);
    }
  }
  return { changed, unlisted: count > 0 ? { count, pages: pages() } : NONE_UNLISTED, problem };
}

/** Looks at these files alone. */
export function statTraces(ws: Workspace, ids: string[]): FileStat[] {
  const folder = dataSubfolder(ws, "traces");
  return ids.map((id) => (folder === null ? missingFile(id) : statFile(folder, id)));
}

/** The files in `.papa-yu/stories`. */
export function statStories(ws: Workspace): FileStat[] {
  const folder = dataSubfolder(ws, "stories");
  return folder === null ? [] : [...statFolder(folder)].filter(({ stamp }) => stamp !== null);
}

/** Gives null, or why the folder can't be listed. */
function visitTraceFiles(ws: Workspace, visit: (file: FileStat) => void): string | null {
  try {
    lstatSync(join(ws.dataFolder, "traces"));
    const folder = dataSubfolder(ws, "traces");
    if (folder === null) return ".papa-yu/traces is a file, or lies behind a link. Make it a real folder.";
    for (const file of statFolder(folder)) visit(file);
    return null;
  } catch (error) {
    return isMissing(error) ? null : `Could not list .papa-yu/traces: ${reasonOf(error)}.`;
  }
}

/** The stamps in the index, nine bytes each, and which of them a scan has seen. A stamp covers its file's name too. */
class StampSet {
  readonly #sorted: Float64Array;
  readonly #seen: Uint8Array;

  constructor(stamps: Float64Array) {
    this.#sorted = stamps.sort();
    this.#seen = new Uint8Array(stamps.length);
  }

  /** Notes that a file has this stamp now, and says whether the index has it so. */
  markSeen(stamp: number): boolean {
    const first = this.#lowerBound(stamp);
    for (let at = first; this.#sorted[at] === stamp; at++) this.#seen[at] = 1;
    return this.#sorted[first] === stamp;
  }

  wasSeen(stamp: number): boolean {
    const at = this.#lowerBound(stamp);
    return this.#sorted[at] === stamp && this.#seen[at] === 1;
  }

  /** The number of rows whose files have changed or gone. */
  countUnseen(): number {
    return this.#seen.reduce((unseen, seen) => unseen - seen, this.#seen.length);
  }

  #lowerBound(stamp: number): number {
    let [low, high] = [0, this.#sorted.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#sorted[middle] ?? 0) < stamp) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
