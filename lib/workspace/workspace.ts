import fs from "node:fs";
import path from "node:path";
import { type Result, refuse, succeed } from "../protocol/result";
import { sha256 } from "../protocol/sha256";
import { homeFolder } from "../settings/home";
import { isMissing, reasonOf } from "../system/system-error";

/** A folder of the user's files. All paths are absolute, and only `root` is sure to exist. */
export interface Workspace {
  /** With every link resolved. */
  root: string;
  /** A digest of `root`: two names for one folder share it. */
  id: string;
  /** `.papa-yu`: traces, notes and memory. It may have come with a clone, so go through data-files.ts. */
  dataFolder: string;
  /** Under `home`: all that can cause a write, such as the lock, the journal, undo history and sessions. */
  stateFolder: string;
  home: string;
}

/** Finds a workspace's folders. It writes nothing, so a read-only folder can be opened. */
export function openWorkspace(folder: string, home: string = homeFolder()): Result<Workspace> {
  let root: string;
  try {
    root = fs.realpathSync.native(folder);
    if (!fs.statSync(root).isDirectory()) return refuse("ERR_BAD_INPUT", `${folder} is a file. Name a folder.`);
  } catch (error) {
    if (isMissing(error)) return refuse("ERR_BAD_INPUT", `There is no folder ${path.resolve(folder)}.`);
    return refuse("ERR_BAD_INPUT", `Could not open the folder ${folder}: ${reasonOf(error)}.`);
  }
  const id = sha256(root).slice(0, 24);
  const realHome = realPathSoFar(path.resolve(home));
  return succeed({
    root,
    id,
    dataFolder: path.join(root, ".papa-yu"),
    stateFolder: path.join(realHome, "workspaces", id),
    home: realHome,
  });
}

/** The workspace, if it is the one that was shown. An old tab must not change a folder that was opened since. */
export function confirmWorkspace(open: Workspace, shownId: string): Result<Workspace> {
  if (open.id === shownId) return succeed(open);
  return refuse(
    "ERR_PREVIEW_STALE",
    `Another folder is open now (${open.root}), so nothing was done. Reload the page.`,
  );
}

/** Resolves the links, and the letter case, in as much of a path as exists. */
export function realPathSoFar(absolute: string): string {
  try {
    return fs.realpathSync.native(absolute);
  } catch {
    const parent = path.dirname(absolute);
    return parent === absolute ? absolute : path.join(realPathSoFar(parent), path.basename(absolute));
  }
}
