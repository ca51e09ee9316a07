// Whether a session ran in this workspace, or in a worktree of it, and what its files are called here.
import path from "node:path";
import { namesIn } from "../../system/list-folder";
import { readIfRegular } from "../../system/read-regular-file";
import { realPathSoFar } from "../../workspace/workspace";
import { inProject, inWorktreeOf, pathFrom, relativePath } from "../call/project-paths";

const MAX_POINTER_BYTES = 4096;

export class SessionPaths {
  /** What stands for the workspace in the log's paths. */
  readonly root: string;
  /** It ran in the workspace itself, so the files that lie there are its own. */
  readonly isHere: boolean;
  readonly #worktrees: string[];

  constructor(
    workspaceRoot: string,
    private readonly folder?: string | null,
  ) {
    const found = rootOfSession(workspaceRoot, folder ?? workspaceRoot);
    this.root = found?.root ?? folder ?? workspaceRoot;
    this.isHere = found?.isCopy === false;
    this.#worktrees = found ? worktreesOf(workspaceRoot).map((each) => pathFrom(null, `${each}/`)) : [];
  }

  /** A path of the log as its trace names it. */
  nameOf = (given: string): string => {
    const file = pathFrom(this.folder, given);
    return relativePath(file, this.#worktrees.find((each) => file.startsWith(each)) ?? this.root);
  };

  /** Whether an absolute path lies in the project. */
  isOwn = (file: string): boolean => {
    const root = inProject(pathFrom(null, `${this.root}/`)).toLowerCase();
    const isInWorktree = inWorktreeOf(file, root) !== null || this.#worktrees.some((each) => file.startsWith(each));
    return isInWorktree || inProject(file).toLowerCase().startsWith(root);
  };
}

/** What stands for the workspace in a session's paths. A worktree `isCopy`: its files are not the workspace's own. */
export function rootOfSession(root: string, folder: string): { root: string; isCopy: boolean } | null {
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
function worktreesOf(root: string): string[] {
  const list = path.join(root, ".git", "worktrees");
  return namesIn(list).flatMap((name) => {
    const pointer = readIfRegular(path.join(list, name, "gitdir"), MAX_POINTER_BYTES)
      ?.toString()
      .trim();
    return pointer ? path.dirname(path.resolve(list, name, pointer)) : [];
  });
}
