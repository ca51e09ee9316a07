import { accessSync, constants, existsSync, lstatSync } from "node:fs";
import path from "node:path";
import { tryTo } from "../../system/system-error";
import type { Workspace } from "../workspace";

/**
 * Why a path may not be changed, as a clause, or null. A rename would replace a read-only file without complaint, and
 * root may write anywhere, but the mark is respected. `relative` has no link in it, except as its last segment.
 */
export function whyReadOnly(workspace: Workspace, relative: string): string | null {
  const absolute = path.join(workspace.root, relative);
  let folder = path.dirname(absolute);
  while (!existsSync(folder)) folder = path.dirname(folder);
  if (isReadOnly(folder)) return `the folder ${path.relative(workspace.root, folder) || "."} is read-only`;
  return existsSync(absolute) && isReadOnly(absolute) ? "it is read-only" : null;
}

function isReadOnly(absolute: string): boolean {
  const stats = lstatSync(absolute);
  // On Windows a folder's read-only attribute only marks it as customised.
  if (stats.isSymbolicLink() || (stats.isDirectory() && process.platform === "win32")) return false;
  const isRefused = !tryTo("write", () => accessSync(absolute, constants.W_OK)).ok;
  return isRefused || (stats.mode & 0o222) === 0;
}
