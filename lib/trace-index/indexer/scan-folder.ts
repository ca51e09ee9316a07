import { join } from "node:path";
import { dataSubfolder } from "../../workspace/data-files";
import type { Workspace } from "../../workspace/workspace";
import type { HelperThread } from "./helper-thread";
import type { IndexWriter } from "./index-writer";
import { listFolder } from "./list-folder";
import { emptyStatTable, fillStatTable, goneFile, NO_STAMP, type Sighting, sightingAt, stampAt } from "./stat-files";

export interface Scan {
  /** The files that are new or changed. */
  changed: Sighting[];
  /** The rows whose files were not listed. There may be very many, so each page is made when it is needed. */
  unlisted: { count: number; pages: Iterable<Sighting[]> };
  /** Why the folder can't be listed. It then counts as empty. */
  problem: string | null;
}

export const NONE_UNLISTED: Scan["unlisted"] = { count: 0, pages: [] };

/** Compares the folder with the index. Of a file that has not changed, it keeps only the stamp in memory. */
export async function scanFolder(ws: Workspace, index: IndexWriter, helper: HelperThread): Promise<Scan> {
  const folder = join(ws.dataFolder, "traces");
  const known = new KnownStamps(index.stamps());
  const changed: Sighting[] = [];
  const problem = await listFolder(ws, folder, async (ids) => {
    const table = emptyStatTable(ids.length);
    const helped = helper.run("fillStatTable", folder, ids, table);
    fillStatTable(folder, ids, table);
    // If the helper fails halfway, its files have no stamp. They are then read again, which does no harm.
    await helped;
    ids.forEach((id, place) => {
      const stamp = stampAt(table, place);
      if (stamp !== null && !known.meet(stamp)) changed.push(sightingAt(table, place, id));
    });
  });

  const unmet = known.countUnmet();
  const changedIds = unmet > 0 ? new Set(changed.map(({ id }) => id)) : new Set<string>();
  const count = unmet - index.countRowsOf([...changedIds]);
  function* pages(): Generator<Sighting[]> {
    for (const rows of index.rowPages()) {
      const ids = rows.flatMap(([id, stamp]) => (known.wasMet(stamp) || changedIds.has(id) ? [] : id));
      // A listing can pass over a file that is being replaced, so each is looked for once more.
      yield problem === null ? sightFiles(ws, ids) : ids.map(goneFile);
    }
  }
  return { changed, unlisted: count > 0 ? { count, pages: pages() } : NONE_UNLISTED, problem };
}

/** Looks at these files alone. */
export function sightFiles(ws: Workspace, ids: string[]): Sighting[] {
  const folder = dataSubfolder(ws, "traces");
  if (folder === null) return ids.map(goneFile);
  const table = emptyStatTable(ids.length);
  fillStatTable(folder, ids, table);
  return ids.map((id, index) => sightingAt(table, index, id));
}

/** The stamps in the index, nine bytes each, and which of them a scan has met. A stamp covers its file's name too. */
class KnownStamps {
  readonly #sorted: Float64Array;
  readonly #met: Uint8Array;

  constructor(stamps: Float64Array) {
    this.#sorted = stamps.sort();
    this.#met = new Uint8Array(stamps.length);
  }

  /** Notes that a file has this stamp now, and says whether the index has it so. */
  meet(stamp: number): boolean {
    if (stamp === NO_STAMP) return false;
    const first = this.#firstAtLeast(stamp);
    for (let at = first; this.#sorted[at] === stamp; at++) this.#met[at] = 1;
    return this.#sorted[first] === stamp;
  }

  wasMet(stamp: number): boolean {
    const at = this.#firstAtLeast(stamp);
    return this.#sorted[at] === stamp && this.#met[at] === 1;
  }

  /** The number of rows whose files have changed or gone. */
  countUnmet(): number {
    return this.#met.reduce((unmet, met) => unmet - met, this.#met.length);
  }

  #firstAtLeast(stamp: number): number {
    let [low, high] = [0, this.#sorted.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#sorted[middle] ?? 0) < stamp) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
