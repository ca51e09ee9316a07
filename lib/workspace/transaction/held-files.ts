// A transaction never renames over a file. It takes the old one away and holds it until the commit, so that a save
// which came at the last moment is still there to be found, and a rollback needs no space and loses no attribute.
import fs from "node:fs";
import path from "node:path";
import { errnoOf, isMissing } from "../../system/system-error";
import type { Workspace } from "../workspace";
import type { Disk } from "./disk";
import { observeAt, sameState } from "./path-state";
import { isRealFolder, type PlacedSwap } from "./place-state";

/** What a file system answers that has no hard links, or allows none to this file. */
const CANNOT_LINK = new Set(["EPERM", "ENOTSUP", "EOPNOTSUPP", "ENOSYS", "EXDEV", "EMLINK", "EISDIR"]);

/** Moves what lies at a swap's path to the first of its holding places on the same disk. False if nothing is there. */
export function takeAway(workspace: Workspace, disk: Disk, swap: PlacedSwap): boolean {
  for (const place of holdingPlaces(workspace, swap)) {
    try {
      disk.rename(swap.absolute, place);
      return true;
    } catch (error) {
      if (isMissing(error)) return false;
      if (errnoOf(error) !== "EXDEV") throw error;
    }
  }
  // An overlay file system can't rename a folder of its lower layer at all.
  if (swap.before.type !== "folder") throw new Error("it is a mount of its own");
  disk.removeFolder(swap.absolute);
  return true;
}

export function findHeld(workspace: Workspace, swap: PlacedSwap): string | undefined {
  for (const place of holdingPlaces(workspace, swap)) if (exists(place)) return place;
  return undefined;
}

/** Whether what was taken away is not what the change was planned on. A program that has it open can still write. */
export function isHeldChanged(workspace: Workspace, swap: PlacedSwap): boolean {
  const held = findHeld(workspace, swap);
  if (!held) return false;
  const { state } = observeAt(held);
  return !sameState(state, swap.before) || (state?.type === "folder" && fs.readdirSync(held).length > 0);
}

/** Gives `source` a name that must be free, and says whether it was. `source` may keep its old name too. */
export function putInPlace(disk: Disk, source: string, target: string): boolean {
  try {
    // Unlike a rename, a link fails if an editor has just put a file there.
    if (fs.lstatSync(source).isFile()) {
      disk.link(source, target);
      return true;
    }
  } catch (error) {
    if (errnoOf(error) === "EEXIST") return false;
    if (!CANNOT_LINK.has(errnoOf(error) ?? "")) throw error;
  }
  if (fs.lstatSync(target, { throwIfNoEntry: false })) return false;
  disk.rename(source, target);
  return true;
}

export function releaseHeld(workspace: Workspace, disk: Disk, swaps: readonly PlacedSwap[]): void {
  for (const swap of swaps) {
    const held = findHeld(workspace, swap);
    if (held) disk.removeTree(held);
  }
}

export function exists(name: string): boolean {
  try {
    return fs.lstatSync(name, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    if (isMissing(error)) return false;
    throw error;
  }
}

function* holdingPlaces(workspace: Workspace, { heldAt: [inHome, ...inWorkspace] }: PlacedSwap): Generator<string> {
  yield inHome;
  for (const place of inWorkspace) if (isRealFolder(workspace, path.dirname(place))) yield place;
}
