import fs from "node:fs";
import path from "node:path";
import { errnoOf } from "../../system/system-error";
import type { Workspace } from "../workspace";
import type { Disk } from "./disk";
import { type Journal, statePath } from "./journal";
import { type Access, observe, type PathState, parentsOf, type Swap, sourcesOf } from "./path-state";

/** A swap with its absolute paths. */
export interface PlacedSwap extends Swap {
  absolute: string;
  /** Where its new state is built: in the nearest folder that existed before, so that one call puts it in place. */
  staged: string;
  /** Where a file lies just before it is swapped in, and just after it is swapped out. Only what is known is removed from there. */
  aside: string;
  /** Where its old state may be held: out of a check's sight if the disks allow, else in the nearest folder that stays. */
  heldAt: [inHome: string, ...inWorkspace: string[]];
  /** The other end of a move that keeps the bytes: where its new file comes from, and where its old file goes. */
  source?: PlacedSwap;
  destination?: PlacedSwap;
}

/** The staged names follow from the journal alone, so recovery finds them without searching the tree. */
export function placeSwaps(workspace: Workspace, { key, steps }: Journal): PlacedSwap[] {
  const made = new Set(steps.filter((swap) => swap.before.type !== "folder").map((swap) => swap.path));
  const removed = new Set(steps.filter((swap) => swap.after.type !== "folder").map((swap) => swap.path));
  const placed = steps.map((swap, index): PlacedSwap => {
    const parents = parentsOf(swap.path).filter((parent) => !made.has(parent));
    const named = (folder: string | undefined, ending: string): string =>
      path.join(workspace.root, folder ?? "", `.papayu-${key}-${index}.${ending}`);
    return {
      ...swap,
      absolute: path.join(workspace.root, swap.path),
      staged: named(parents.at(-1), "tmp"),
      aside: named(parents.at(-1), "new"),
      heldAt: [
        statePath(workspace, "undo", key, `held-${index}`),
        named(`${path.basename(workspace.dataFolder)}/objects`, "old"),
        named(path.basename(workspace.dataFolder), "old"),
        named(
          parents.findLast((parent) => !removed.has(parent)),
          "old",
        ),
      ],
    };
  });
  for (const [swap, source] of sourcesOf(placed)) [swap.source, source.destination] = [source, swap];
  return placed;
}

/** A file's bytes, or the file that holds them, which may be too large for memory. */
export type Content = Uint8Array | { copyOf: string };

export function writeContent(disk: Disk, file: string, content: Content, mode: number): void {
  if ("copyOf" in content) disk.copyFile(content.copyOf, file, mode);
  else disk.writeFile(file, content, mode);
}

/**
 * Builds a file, link or folder whole, with its owner, attributes and mode, under its staged name. False if it has another owner
 * than it should, because this user may not give files away.
 */
export function stageState(disk: Disk, staged: string, state: PathState, content: Content | null): boolean {
  if (state.type === "absent") return true;
  const { access } = state;
  if (state.type === "link") disk.makeLink(state.target, staged);
  else if (state.type === "folder") disk.makeFolder(staged, access ? 0o700 : 0o777);
  else if (content) writeContent(disk, staged, content, access ? 0o600 : 0o666);
  else throw new Error("its bytes are gone");
  if (!access) return true;
  const owned = giveOwner(disk, staged, access);
  if (state.type !== "link") disk.setAttributes(staged, access.attributes ?? {});
  // After the owner, because a change of owner clears the set-id bits.
  if (state.type !== "link" && (fs.lstatSync(staged).mode & 0o7777) !== access.mode) disk.setMode(staged, access.mode);
  return owned;
}

export function removeStaged(workspace: Workspace, disk: Disk, steps: readonly PlacedSwap[]): void {
  for (const { staged } of steps) {
    if (isRealFolder(workspace, path.dirname(staged)) && fs.lstatSync(staged, { throwIfNoEntry: false })) {
      disk.removeTree(staged);
    }
  }
}

/** Makes the swaps' renames durable. */
export function syncParents(workspace: Workspace, disk: Disk, steps: readonly PlacedSwap[]): void {
  for (const folder of new Set(steps.map((swap) => path.dirname(swap.absolute)))) {
    if (isRealFolder(workspace, folder)) disk.syncFolder(folder);
  }
}

export function isRealFolder(workspace: Workspace, absolute: string): boolean {
  const relative = path.relative(workspace.root, absolute).split(path.sep).join("/");
  return observe(workspace, relative).state?.type === "folder";
}

function giveOwner(disk: Disk, staged: string, { uid, gid }: Access): boolean {
  const stats = fs.lstatSync(staged);
  try {
    if (stats.uid !== uid || stats.gid !== gid) disk.setOwner(staged, uid, gid);
    return true;
  } catch (error) {
    // EINVAL: the owner has no number inside this container.
    if (errnoOf(error) === "EPERM" || errnoOf(error) === "EINVAL") return false;
    throw error;
  }
}
