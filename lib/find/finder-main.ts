// What runs in the thread that file-finder.ts starts.
import { serveTasks } from "../system/thread";
import type { Workspace } from "../workspace/workspace";
import { FileIndex, pathsOf } from "./file-index";
import { mentionsIn } from "./mentions";
import { searchText } from "./search-text";
import { suggestFiles } from "./suggest-files";
import { survey } from "./survey";

/** A process works on one folder at a time, so only the latest index is kept. */
let current: FileIndex | null = null;

function indexOf(workspace: Workspace): FileIndex {
  if (current?.workspace.stateFolder !== workspace.stateFolder) current = new FileIndex(workspace);
  return current;
}

function whenFresh<Given extends unknown[], Value>(
  task: (index: FileIndex, ...given: Given) => Value,
): (workspace: Workspace, ...given: Given) => Promise<Value> {
  return async (workspace, ...given) => {
    const index = indexOf(workspace);
    await index.refresh();
    return task(index, ...given);
  };
}

export const FINDER_TASKS = {
  prepare: (workspace: Workspace) => indexOf(workspace).refresh(),
  list: whenFresh(pathsOf),
  search: whenFresh(searchText),
  survey: whenFresh(survey),
  mentions: whenFresh((index, text: string) => mentionsIn(index.workspace, text, pathsOf(index))),
  suggest: (workspace: Workspace, typed: string) => suggestFiles(indexOf(workspace), typed),
};

serveTasks(FINDER_TASKS);
