import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isMissing, reasonOf } from "../settings/system-error";
import { traceIdOfFile } from "../traces/read-trace";
import { dataSubfolder } from "../workspace/data-files";
import type { Workspace } from "../workspace/workspace";
import type { HelperThread } from "./helper-thread";
import type { IndexWriter } from "./index-writer";
import { checksumOf, emptyStatTable, fillStatTable, goneFile, type Sighting, sightingAt, stampAt } from "./stat-files";

export interface Scan {
  /** The files that are new, changed or gone. */
  changed: Sighting[];
  /** Why the folder can't be listed. It then counts as empty. */
  problem: string | null;
}

/** Compares the folder with the index. Where their checksums agree, the index's stamps are not even loaded. */
export async function scanFolder(ws: Workspace, index: IndexWriter, helper: HelperThread): Promise<Scan> {
  const { folder, ids, problem } = listFolder(ws);
  const table = emptyStatTable(ids.length);
  const helped = helper.run("fillStatTable", folder, ids, table);
  const checksum = index.checksum();
  fillStatTable(folder, ids, table);
  // If the helper fails halfway, its files keep a stamp of 0. They are then read again, which does no harm.
  await helped;
  if (checksumOf(table) === checksum) return { changed: [], problem };

  const known = index.stamps();
  const changed: Sighting[] = [];
  let knownAndListed = 0;
  ids.forEach((id, place) => {
    const stamp = known.get(id) ?? null;
    if (stamp !== null) knownAndListed++;
    if (stampAt(table, place) !== stamp) changed.push(sightingAt(table, place, id));
  });
  if (knownAndListed < known.size) {
    const listed = new Set(ids);
    for (const id of known.keys()) if (!listed.has(id)) changed.push(goneFile(id));
  }
  return { changed, problem };
}

/** Looks at these files alone. */
export function sightFiles(ws: Workspace, ids: string[]): Sighting[] {
  const folder = dataSubfolder(ws, "traces");
  if (folder === null) return ids.map(goneFile);
  const table = emptyStatTable(ids.length);
  fillStatTable(folder, ids, table);
  return ids.map((id, index) => sightingAt(table, index, id));
}

function listFolder(ws: Workspace): { folder: string; ids: string[]; problem: string | null } {
  const folder = join(ws.dataFolder, "traces");
  try {
    lstatSync(folder);
    if (dataSubfolder(ws, "traces") === null) {
      return { folder, ids: [], problem: ".papa-yu/traces is a file, or lies behind a link. Make it a real folder." };
    }
    return {
      folder,
      ids: readdirSync(folder)
        .map(traceIdOfFile)
        .filter((id) => id !== null),
      problem: null,
    };
  } catch (error) {
    return {
      folder,
      ids: [],
      problem: isMissing(error) ? null : `Could not list .papa-yu/traces: ${reasonOf(error)}.`,
    };
  }
}
