import { realpathSync, statSync } from "node:fs";
import path from "node:path";
import { type Result, refuse, succeed } from "../protocol/result";
import { homeFolder } from "../settings/home";
import { isMissing, quietly, reasonOf } from "../system/system-error";
import { findStateId } from "./state-id";

/** A folder of the user's files. All paths are absolute, and only `root` is sure to exist. */
export interface Workspace {
  /** With every link resolved. */
  root: string;
  /** The name of `stateFolder`. It stays when the folder is renamed, and another folder at the same path has its own. */
  id: string;
  /** `.papa-yu`: traces, notes and memory. It may have come with a clone, so go through data-files.ts. */
  dataFolder: string;
  /** Under `home`: all that can cause a write, such as the lock, the journal, undo history and sessions. */
  stateFolder: string;
  home: string;
}

/** Finds a workspace's folders. It needs to write nothing, so a read-only folder can be opened. */
export function openWorkspace(folder: string, home: string = homeFolder()): Result<Workspace> {
  const realHome = realPathSoFar(path.resolve(home));
  try {
    const root = realpathSync.native(folder);
    if (!statSync(root).isDirectory()) return refuse("ERR_BAD_INPUT", `${folder} is a file. Name a folder.`);
    const states = path.join(realHome, "workspaces");
    const id = findStateId(root, states);
    const dataFolder = path.join(root, ".papa-yu");
    return succeed({ root, id, dataFolder, stateFolder: path.join(states, id), home: realHome });
  } catch (error) {
    if (isMissing(error)) return refuse("ERR_BAD_INPUT", `There is no folder ${path.resolve(folder)}.`);
    return refuse("ERR_BAD_INPUT", `Could not open the folder ${folder}: ${reasonOf(error)}.`);
  }
}

/** Refuses if another folder has taken the workspace's path since it was opened, as a server may find. */
export function confirmSameFolder(workspace: Workspace): Result<Workspace> {
  const now = openWorkspace(workspace.root, workspace.home);
  if (!now.ok || now.value.id === workspace.id) return now;
  return refuse("ERR_IO", `${workspace.root} is no longer the folder that was opened. Start papayu again.`);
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
  const [real, parent] = [quietly(() => realpathSync.native(absolute)), path.dirname(absolute)];
  return real ?? (parent === absolute ? absolute : path.join(realPathSoFar(parent), path.basename(absolute)));
}
