// A payload's `cwd` follows the agent's `cd`. Taken for the project, it would split the traces, and after `cd secrets`
// no path would look protected any more.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { isProtectedPath } from "../../protocol/paths";
import { realPathSoFar } from "../../workspace/workspace";

/**
 * The project in which the turn `began`, while `cwd` lies in it. Else the nearest folder at or above `cwd` that has
 * `.papa-yu` or `.git`, else `cwd`. Null inside a protected folder.
 */
export function findProjectRoot(cwd: string, began?: string): string | null {
  const [start, home] = [realPathSoFar(path.resolve(cwd)), realPathSoFar(os.homedir())];
  if (began && path.join(start, path.sep).startsWith(path.join(began, path.sep))) return began;
  const folders = [start];
  // A repository of dotfiles does not make the home folder every other folder's project.
  for (let above = path.dirname(start); above !== home && above !== folders.at(-1); above = path.dirname(above)) {
    folders.push(above);
  }
  const has = (folder: string, name: string): boolean => fs.existsSync(path.join(folder, name));
  const open = folders.filter((folder) => !isProtectedPath(`${folder.replaceAll(path.sep, "/")}/`));
  return (
    open.find((folder) => has(folder, ".papa-yu") || has(folder, ".git")) ??
    // No project protects this folder, so its name is only a name: ~/secrets/shop may be a project of its own.
    folders.find((folder) => has(folder, ".git")) ??
    (open.includes(start) ? start : null)
  );
}
