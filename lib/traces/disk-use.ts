import path from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { namesIn } from "../system/list-folder";
import { dataSubfolder } from "../workspace/data-files";
import { statsAt } from "../workspace/read/stamp";
import { historyUsage } from "../workspace/transaction/prune-history";
import type { Workspace } from "../workspace/workspace";

const TURN_MS = 10;

export interface Amount {
  count: number;
  bytes: number;
}

export interface DiskUse {
  traces: Amount;
  objects: Amount;
  /** Counted in changes that can be undone or redone. */
  undo: Amount;
  /** Our own, and the stories of agents'. */
  sessions: Amount;
  /** The rest of the state folder, such as the indexes and the search cache. */
  otherBytes: number;
}

export function sessionsFolder({ stateFolder }: Workspace): string {
  return path.join(stateFolder, "sessions");
}

export function experimentsFolder({ stateFolder }: Workspace): string {
  return path.join(stateFolder, "experiments");
}

/** What the product keeps for a workspace, inside it and under the home folder. */
export async function diskUse(workspace: Workspace): Promise<DiskUse> {
  const { changes, bytes } = historyUsage(workspace);
  const sessions = await measure(sessionsFolder(workspace));
  const stories = await measure(dataSubfolder(workspace, "stories"));
  return {
    traces: await measure(dataSubfolder(workspace, "traces")),
    objects: await measure(dataSubfolder(workspace, "objects")),
    undo: { count: changes, bytes },
    sessions: {
      count: namesIn(sessionsFolder(workspace)).length + stories.count,
      bytes: sessions.bytes + stories.bytes,
    },
    otherBytes: Math.max(0, (await measure(workspace.stateFolder)).bytes - bytes - sessions.bytes),
  };
}

/** Visits each item. Synchronous file calls are the fastest, so it pauses now and then to let a server answer. */
export async function forEachYielding<T>(items: readonly T[], visit: (item: T) => void): Promise<void> {
  for (let at = 0; at < items.length; ) {
    const turnEndsAt = performance.now() + TURN_MS;
    do visit(items[at++] as T);
    while (at < items.length && performance.now() < turnEndsAt);
    await nextTurn();
  }
}

/** The files below a folder. */
export async function measure(root: string | null): Promise<Amount> {
  const amount = { count: 0, bytes: 0 };
  const folders = root === null ? [] : [root];
  for (const folder of folders) {
    await forEachYielding(namesIn(folder), (name) => {
      const stats = statsAt(path.join(folder, name));
      if (stats?.isDirectory()) folders.push(path.join(folder, name));
      if (!stats?.isFile()) return;
      amount.count++;
      amount.bytes += stats.size;
    });
  }
  return amount;
}
