import { type Dir, type Dirent, lstatSync, opendirSync } from "node:fs";
import { isMissing, reasonOf } from "../../system/system-error";
import { traceIdOfFile } from "../../traces/read-trace";
import { dataSubfolder } from "../../workspace/data-files";
import type { Workspace } from "../../workspace/workspace";

export const IDS_A_PAGE = 10_000;

/** Hands over the ids in the traces folder a page at a time. Gives null, or why the folder can't be listed. */
export async function listFolder(
  ws: Workspace,
  folder: string,
  take: (ids: string[]) => Promise<void>,
): Promise<string | null> {
  try {
    lstatSync(folder);
    if (dataSubfolder(ws, "traces") === null) {
      return ".papa-yu/traces is a file, or lies behind a link. Make it a real folder.";
    }
    for (const ids of pagesOf(folder)) await take(ids);
    return null;
  } catch (error) {
    return isMissing(error) ? null : `Could not list .papa-yu/traces: ${reasonOf(error)}.`;
  }
}

function* pagesOf(folder: string): Generator<string[]> {
  const listing = opendirSync(folder, { bufferSize: 1024 });
  try {
    let ids: string[] = [];
    for (let entry = nextIn(listing); entry; entry = nextIn(listing)) {
      const id = traceIdOfFile(entry.name);
      if (id === null || ids.push(id) < IDS_A_PAGE) continue;
      yield ids;
      ids = [];
    }
    yield ids;
  } finally {
    listing.closeSync();
  }
}

/** Where a file system names no types, Node looks at each entry, and throws for one that has just gone. */
function nextIn(listing: Dir): Dirent | null {
  for (;;) {
    try {
      return listing.readSync();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).syscall !== "lstat") throw error;
    }
  }
}
