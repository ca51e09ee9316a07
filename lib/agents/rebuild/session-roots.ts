// Whether a session ran in this workspace, or in a worktree of it.

import path from "node:path";
import { namesIn } from "../../system/list-folder";
import { readIfRegular } from "../../system/read-regular-file";
import { realPathSoFar, type Workspace } from "../../workspace/workspace";
import { inProject, inWorktreeOf, pathFrom } from "../call/project-paths";

const MAX_POINTER_BYTES = 4096;

/** What stands for the workspace in a session's paths. A worktree `isCopy`: its files are not the workspace's own. */
export function rootOfSession({ root }: Workspace, folder: string): { root: string; isCopy: boolean } | null {
  const copy = worktreesOf(root)
    .map((worktree) => rootAround(worktree, folder))
    .find(Boolean);
  if (copy) return { root: copy, isCopy: true };
  // A worktree that has been removed is known by its place.
  const given = pathFrom(null, folder);
  const project = inProject(given) !== given && rootAround(root, inProject(given));
  if (project) return { root: project, isCopy: true };
  const own = rootAround(root, folder);
  if (own) return { root: own, isCopy: false };
  return inWorktreeOf(given, pathFrom(null, root)) === null ? null : { root, isCopy: true };
}

/** `root` as `folder` spells it, if that lies in it. */
function rootAround(root: string, folder: string): string | null {
  const below = path.isAbsolute(folder) ? path.relative(root, realPathSoFar(folder)) : "..";
  if (below.split(path.sep)[0] === ".." || path.isAbsolute(below)) return null;
  return path.resolve(folder, ...below.split(path.sep).map((name) => (name === "" ? "." : "..")));
}

/** The worktrees that git lists for the repository at `root`, wherever they are. */
export function worktreesOf(root: string): string[] {
  const list = path.join(root, ".git", "worktrees");
  return namesIn(list).flatMap((name) => {
    const pointer = readIfRegular(path.join(list, name, "gitdir"), MAX_POINTER_BYTES)
      ?.toString()
      .trim();
    return pointer ? path.dirname(path.resolve(list, name, pointer)) : [];
  });
}
