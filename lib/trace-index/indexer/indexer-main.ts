// The process that follows one workspace's traces for a server: `node indexer.mjs ROOT HOME`.
import { type FSWatcher, lstatSync, watch } from "node:fs";
import { setTimeout } from "node:timers/promises";
import type { Problem } from "../../protocol/result";
import { quietly } from "../../system/system-error";
import { traceIdOfFile } from "../../traces/read-trace";
import { dataSubfolder } from "../../workspace/data-files";
import { openWorkspace, type Workspace } from "../../workspace/workspace";
import { KeptOpen } from "../kept-open";
import { IndexWriter } from "./index-writer";
import { syncOpenIndex } from "./sync-index";

const TICK_MS = 100;
const SHORTEST_POLL_MS = 1500;
const LONGEST_POLL_MS = 60_000;
/** A large folder is scanned less often, so that polling takes about a twentieth of one core. */
const REST_PER_SCAN = 20;

/**
 * Keeps the index up to date for as long as the process lives. Events make that quick; polling makes it certain, also
 * on bind mounts and network folders, which send none.
 */
async function watchFolder(ws: Workspace): Promise<never> {
  const index = new KeptOpen(ws, (db) => new IndexWriter(db));
  const changedIds = new Set<string>();
  let watched: { identity?: string; watcher?: FSWatcher } = {};
  let nextScan = 0;
  let lastMessage: string | null = null;
  for (;;) {
    // The folder may be made, removed or replaced at any time.
    const folder = dataSubfolder(ws, "traces");
    const stats = folder === null ? undefined : lstatSync(folder, { throwIfNoEntry: false });
    const identity = stats && `${stats.ino}:${stats.birthtimeMs}`;
    const isAnotherFolder = identity !== watched.identity;
    if (isAnotherFolder) {
      watched.watcher?.close();
      watched = folder === null ? {} : { identity, watcher: collectEvents(folder, changedIds) };
    }
    const mustScan = isAnotherFolder || performance.now() >= nextScan || index.isReplaced();
    const ids = [...changedIds];
    changedIds.clear();
    if (mustScan || ids.length > 0) {
      const before = process.cpuUsage();
      const started = performance.now();
      const synced = await syncOpenIndex(index, mustScan ? {} : { ids });
      if (mustScan) {
        const { user, system } = process.cpuUsage(before);
        // On a network folder the scan is all waiting, and costs the other end.
        const cost = Math.max((user + system) / 1000, (performance.now() - started) / 4);
        nextScan = performance.now() + Math.min(Math.max(cost * REST_PER_SCAN, SHORTEST_POLL_MS), LONGEST_POLL_MS);
      }
      if (!synced.ok && synced.message !== lastMessage) report(synced);
      lastMessage = synced.ok ? null : synced.message;
    }
    await setTimeout(TICK_MS);
  }
}

/** Adds to `ids` each file that the system says has changed. Where it has no watch to give, polling finds them all. */
function collectEvents(folder: string, ids: Set<string>): FSWatcher | undefined {
  const note = (_event: string, name: string | null): void => {
    const id = name === null ? null : traceIdOfFile(name);
    if (id !== null) ids.add(id);
  };
  return quietly(() => watch(folder, note).on("error", () => {}));
}

function report(problem: Problem): void {
  process.stderr.write(`The trace index: ${problem.message}\n`);
}

// The parent's end of this pipe closes however the parent ends. Batches are written whole, so any moment will do.
process.stdin.on("close", () => process.exit()).resume();

const [root = ".", home] = process.argv.slice(2);
const workspace = openWorkspace(root, home);
if (workspace.ok) {
  await watchFolder(workspace.value);
} else {
  report(workspace);
  process.exit(1);
}
