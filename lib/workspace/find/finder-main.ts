// What runs in the thread that file-finder.ts starts.
import { parentPort } from "node:worker_threads";
import { succeed } from "../../protocol/result";
import type { Workspace } from "../workspace";
import { FileIndex } from "./file-index";
import { searchText } from "./search-text";

function whenFresh<Given extends unknown[], Value>(
  task: (index: FileIndex, ...given: Given) => Value,
): (index: FileIndex, ...given: Given) => Promise<Value> {
  return async (index, ...given) => {
    await index.refresh();
    return task(index, ...given);
  };
}

export const FINDER_TASKS = {
  list: whenFresh(({ files }) => files.filter(({ summary }) => summary?.kind !== "golden").map(({ path }) => path)),
  search: whenFresh(searchText),
};

interface Asked {
  id: number;
  workspace: Workspace;
  task: keyof typeof FINDER_TASKS;
  given: unknown[];
}

/** A process works on one folder at a time, so only the latest index is kept. */
let current: FileIndex | null = null;

parentPort?.on("message", async ({ id, workspace, task, given }: Asked) => {
  if (current?.workspace.stateFolder !== workspace.stateFolder) current = new FileIndex(workspace);
  const value = await Reflect.apply(FINDER_TASKS[task], null, [current, ...given]);
  parentPort?.postMessage({ id, answer: succeed(value) });
});
