import { readFileSync } from "node:fs";
import path from "node:path";
import { writeAtomically } from "../system/write-atomically";
import type { Workspace } from "../workspace/workspace";

const fileOf = (workspace: Workspace): string => path.join(workspace.stateFolder, "last-check.log");

/** Keeps a check's output, for a model that asks for the logs. */
export function saveCheckOutput(workspace: Workspace, output: string): void {
  try {
    writeAtomically(fileOf(workspace), output, { mode: 0o600 });
  } catch {
    // The output is in the run and its trace too; losing this copy must not fail a change that is committed.
  }
}

export function lastCheckOutput(workspace: Workspace): string | null {
  try {
    return readFileSync(fileOf(workspace), "utf8");
  } catch {
    return null;
  }
}
