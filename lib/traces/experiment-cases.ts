// What pruning must know of experiments. The rest is in lib/experiments, which builds on this folder.
import path from "node:path";
import { namesIn } from "../system/list-folder";
import { readIfRegular } from "../system/read-regular-file";
import type { Workspace } from "../workspace/workspace";
import { objectsIn, parseObject, textIn } from "./loose-json";

export function experimentsFolder(workspace: Workspace): string {
  return path.join(workspace.stateFolder, "experiments");
}

/** The id of every case of every experiment, whether it has been run yet or not. */
export function caseIds(workspace: Workspace): string[] {
  return namesIn(experimentsFolder(workspace)).flatMap((name) => {
    // An experiment that can't be read can't be resumed either.
    const bytes = readIfRegular(path.join(experimentsFolder(workspace), name, "experiment.json"), Infinity);
    return objectsIn(parseObject(bytes?.toString())?.cases).flatMap(({ id }) => textIn(id) ?? []);
  });
}
