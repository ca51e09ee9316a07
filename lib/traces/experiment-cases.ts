// What pruning must know of experiments. The rest is in lib/experiments, which builds on this folder.

import fs from "node:fs";
import path from "node:path";
import { namesIn } from "../system/list-folder";
import type { Workspace } from "../workspace/workspace";

export function experimentsFolder(workspace: Workspace): string {
  return path.join(workspace.stateFolder, "experiments");
}

/** The id of every case of every experiment, whether it has been run yet or not. */
export function caseIds(workspace: Workspace): string[] {
  return namesIn(experimentsFolder(workspace)).flatMap((name) => {
    try {
      const text = fs.readFileSync(path.join(experimentsFolder(workspace), name, "experiment.json"), "utf8");
      return (JSON.parse(text) as { cases: { id: string }[] }).cases.map(({ id }) => id);
    } catch {
      // An experiment that can't be read can't be resumed either.
      return [];
    }
  });
}
