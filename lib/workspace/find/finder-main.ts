// What runs in the thread that file-finder.ts starts.
import { parentPort } from "node:worker_threads";
import { succeed } from "../../protocol/result";
import type { Workspace } from "../workspace";
import { FileIndex, pathsOf } from "./file-index";
import { mentionsIn } from "./mentions";
import { searchText } from "./search-text";
import { suggestFiles } from "./suggest-files";
import { survey } from "./survey";

function whenFresh<Given extends unknown[], Value>(
  task: (index: FileIndex, ...given: Given) => Value,
): (index: FileIndex, ...given: Given) => Promise<Value> {
  return async (index, ...given) => {
    await index.refresh();
    return task(index, ...given);
  };
}

export const FINDER_TASKS = {
  prepare: (index: FileIndex) => index.refresh(),
  list: whenFresh(pathsOf),
  search: whenFresh(searchText),
  survey: whenFresh(survey),
  mentions: whenFresh((index, text: string) => mentionsIn(index.workspace, text, pathsOf(index))),
  suggest: suggestFiles,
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
