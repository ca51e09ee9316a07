import type { Snapshots, Target } from "../engine/snapshot";
import { destinationOf } from "../protocol/action-kinds";
import { lastAttempt, type RunInput, type RunState } from "../run/run-state";
import { meantPath } from "../workspace/read/meant-path";
import { readSnapshots } from "../workspace/read/read-snapshots";
import type { Workspace } from "../workspace/workspace";

/** The files that a reply targets, and what its absolute paths mean in this workspace. */
export function readTargets(workspace: Workspace, state: RunState, targets: Target[]): RunInput {
  return filesInput(state, readSnapshots(workspace, targets), (written) => meantPath(workspace, written));
}

/** `meaningOf` gives the relative path that an absolute one stands for, or null. */
export function filesInput(
  state: RunState,
  snapshots: Snapshots,
  meaningOf: (written: string) => string | null,
): Extract<RunInput, { type: "files" }> {
  const actions = (state.start.path_repair && lastAttempt(state).actions) || [];
  const meanings = actions
    .flatMap((action) => [action.path, destinationOf(action)])
    .flatMap((written) => {
      const meant = written && meaningOf(written);
      return meant ? [[written, meant] as const] : [];
    });
  return { type: "files", snapshots, ...(meanings.length > 0 && { relative_paths: Object.fromEntries(meanings) }) };
}
