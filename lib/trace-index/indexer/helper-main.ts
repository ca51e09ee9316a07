// What runs in the thread that helper-thread.ts starts.
import { serveTasks } from "../../system/thread";
import type { Workspace } from "../../workspace/workspace";
import type { FileState } from "./index-entry";
import { fillStatTable, type Sighting } from "./stat-files";

export const HELPER_TASKS = {
  fillStatTable,
  // Loaded on demand: a scan that finds nothing new should not wait for the parser.
  readFiles: async (ws: Workspace, files: Sighting[]): Promise<FileState[]> =>
    (await import("./read-files")).readFiles(ws, files),
};

serveTasks(HELPER_TASKS);
