import type { Target } from "../engine/snapshot";
import { writtenPaths } from "../run/absolute-paths";
import type { RunInput, RunState } from "../run/run-state";
import { meantPath } from "../workspace/read/meant-path";
import { readSnapshots } from "../workspace/read/read-snapshots";
import type { Workspace } from "../workspace/workspace";

/** The files that a reply targets, and what its absolute paths mean in this workspace. */
export function readTargets(workspace: Workspace, state: RunState, targets: Target[]): RunInput {
  const meanings = (state.start.path_repair ? writtenPaths(state) : []).flatMap((written) => {
    const meant = meantPath(workspace, written);
    return meant === null ? [] : [[written, meant] as const];
  });
  const snapshots = readSnapshots(workspace, targets);
  return { type: "files", snapshots, ...(meanings.length > 0 && { relative_paths: Object.fromEntries(meanings) }) };
}
