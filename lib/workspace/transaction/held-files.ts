// A transaction never drops the file that it replaces. It holds that file until the commit, so that a save which came
// at the last moment is still there to be found, and a rollback needs no space and loses no attribute.
import fs from "node:fs";
import path from "node:path";
import { isUnsupported } from "../../system/libc";
import { errnoOf, isMissing } from "../../system/system-error";
import type { Workspace } from "../workspace";
import type { Disk } from "./disk";
import { accessOf, observeAt, sameState } from "./path-state";
import { isRealFolder, type PlacedSwap, stageState } from "./place-state";

/** What a file system answers that has no hard links, or allows none to this file. */
const CANNOT_LINK = new Set(["EPERM", "ENOTSUP", "EOPNOTSUPP", "ENOSYS", "EXDEV", "EMLINK", "EISDIR"]);

/**
 * Puts `incoming` at a swap's path, and the file that was there at `swap.aside`. The path is never empty.
 * False if the path was found removed or saved again, and nothing has changed.
 */
export function replaceFile(workspace: Workspace, disk: Disk, swap: PlacedSwap, incoming: string): boolean {
  const { absolute, aside } = swap;
  // After a crash, `aside` is the one name whose file is looked at before it is removed.
  disk.rename(incoming, aside);
  try {
    disk.exchange(aside, absolute);
    return true;
  } catch (error) {
    disk.rename(aside, incoming);
    if (isMissing(error)) return false;
    if (!isUnsupported(error)) throw error;
  }
  // With no exchange, the old file gets a second name, or a copy, and the new one is renamed over it.
  const version = (): string => {
    const stats = fs.lstatSync(absolute, { throwIfNoEntry: false });
    return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
  };
  const seen = version();
  if (tryLink(disk, absolute, aside) !== "linked") {
    stageState(disk, aside, { type: "file", sha256: "", access: accessOf(workspace, swap.path) }, { copyOf: absolute });
  }
  const isUnchanged = version() === seen;
  if (isUnchanged) disk.rename(incoming, absolute);
  else disk.removeFile(aside);
  return isUnchanged;
}

/** Gives a file a second name, or says why it can't have one. */
export function tryLink(disk: Disk, file: string, name: string): "linked" | "other disk" | "no links" {
  try {
    disk.link(file, name);
    return "linked";
  } catch (error) {
    if (!CANNOT_LINK.has(errnoOf(error) ?? "")) throw error;
    return errnoOf(error) === "EXDEV" ? "other disk" : "no links";
  }
}

/** Moves a swap's old file, from `name`, to the first of its holding places on the same disk. False if nothing is there. */
export function hold(workspace: Workspace, disk: Disk, swap: PlacedSwap, name: string): boolean {
  for (const place of holdingPlaces(workspace, swap)) {
    try {
      disk.rename(name, place);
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
    if (fs.lstatSync(source).isFile() && tryLink(disk, source, target) === "linked") return true;
  } catch (error) {
    if (errnoOf(error) === "EEXIST") return false;
    throw error;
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
  return fileIdOf(name) !== undefined;
}

/** The same for all names of one file, and undefined where nothing is. */
export function fileIdOf(name: string | undefined): string | undefined {
  try {
    const stats = name === undefined ? undefined : fs.lstatSync(name, { throwIfNoEntry: false, bigint: true });
    return stats && `${stats.dev}:${stats.ino}`;
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

function* holdingPlaces(workspace: Workspace, { heldAt: [inHome, ...inWorkspace] }: PlacedSwap): Generator<string> {
  yield inHome;
  for (const place of inWorkspace) if (isRealFolder(workspace, path.dirname(place))) yield place;
}
