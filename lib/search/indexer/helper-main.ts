// What runs in the thread that helper-thread.ts starts.
import { on } from "node:events";
import { parentPort } from "node:worker_threads";
import type { Workspace } from "../../workspace/workspace";
import type { FileState } from "./index-entry";
import { fillStatTable, type Sighting } from "./stat-files";

export const HELPER_TASKS = {
  fillStatTable,
  // Loaded on demand: a scan that finds nothing new should not wait for the parser.
  readFiles: async (ws: Workspace, files: Sighting[]): Promise<FileState[]> =>
    (await import("./read-files")).readFiles(ws, files),
};

if (parentPort) {
  for await (const [{ name, given }] of on(parentPort, "message")) {
    parentPort.postMessage(await Reflect.apply(HELPER_TASKS[name as keyof typeof HELPER_TASKS], null, given));
  }
}
