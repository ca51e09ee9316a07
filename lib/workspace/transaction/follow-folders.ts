import fs from "node:fs";
import path from "node:path";
import type { Workspace } from "../workspace";
import type { Journal } from "./journal";

/** A transaction with the paths that its files have now. */
export interface CurrentPaths {
  workspace: Workspace;
  journal: Journal;
}

interface FollowedFolders {
  /** Null if a folder has gone somewhere that can't be found, or may not be written. */
  find(): CurrentPaths | null;
  close(): void;
}

/** Keeps hold of the folders that a transaction has written in, since a check runs long enough for one to be renamed. */
export function followFolders(workspace: Workspace, journal: Journal): FollowedFolders {
  const folderOf = (relative: string): string => path.dirname(path.join(workspace.root, relative));
  const descriptors = new Map<string, number>();
  for (const folder of new Set([workspace.root, ...journal.steps.map((swap) => folderOf(swap.path))])) {
    try {
      // On Windows an open folder could not be removed, and the check's own working folder can't be renamed.
      if (process.platform !== "win32") descriptors.set(folder, fs.openSync(folder, "r"));
    } catch {
      // The change has deleted it.
    }
  }

  return {
    find(): CurrentPaths | null {
      const root = placeNow(workspace.root, descriptors.get(workspace.root));
      if (root === null || root === REMOVED) return null;
      const renamed = new Map<string, string>();
      for (const swap of journal.steps) {
        const was = folderOf(swap.path);
        const folder = descriptors.has(was) ? placeNow(was, descriptors.get(was)) : REMOVED;
        if (folder === null) return null;
        const segments =
          folder === REMOVED ? null : path.relative(root, path.join(folder, path.basename(swap.path))).split(path.sep);
        if (segments?.[0] === "..") return null;
        renamed.set(swap.path, segments?.join("/") ?? swap.path);
      }
      const steps = journal.steps.map((swap) => ({
        ...swap,
        path: renamed.get(swap.path) ?? swap.path,
        ...(swap.from !== undefined && { from: renamed.get(swap.from) }),
      }));
      const dataFolder = path.join(root, path.basename(workspace.dataFolder));
      return { workspace: { ...workspace, root, dataFolder }, journal: { ...journal, steps } };
    },
    close(): void {
      for (const descriptor of descriptors.values()) fs.closeSync(descriptor);
    },
  };
}

const REMOVED = Symbol("removed");

function placeNow(folder: string, descriptor: number | undefined): string | typeof REMOVED | null {
  if (descriptor === undefined) return folder;
  const held = fs.fstatSync(descriptor, { bigint: true });
  const isAt = (name: string): boolean => {
    const found = fs.existsSync(name) ? fs.lstatSync(name, { bigint: true }) : null;
    return found?.ino === held.ino && found.dev === held.dev;
  };
  if (isAt(folder)) return folder;
  // Only Linux says where an open folder has gone.
  if (process.platform !== "linux") return held.nlink === 0n ? REMOVED : null;
  const now = fs.readlinkSync(`/proc/self/fd/${descriptor}`);
  return isAt(now) ? now : REMOVED;
}
