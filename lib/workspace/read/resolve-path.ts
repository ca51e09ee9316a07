import { accessSync, constants, existsSync, lstatSync, readlinkSync } from "node:fs";
import path from "node:path";
import type { Entry, Snapshot } from "../../engine/snapshot";
import { isProtectedPath } from "../../protocol/paths";
import { isMissing, reasonOf, tryTo } from "../../system/system-error";
import { realPathSoFar, type Workspace } from "../workspace";

/** Where a path leads. `entry` is null when something that may be looked at lies at `real_path`. */
export type Resolved = Pick<Snapshot, "real_path" | "link"> & { entry: Entry | null };

/** Linux gives up after as many. */
const MAX_LINKS = 40;

interface Walk {
  /** Absolute, with no link in it. */
  end: string;
  /** Every link that was followed; `last` marks one that stood for the path's last segment. */
  links: { at: string; target: string; last: boolean }[];
  obstacle: Entry | null;
}

/** Follows a normalised path's links as the system would, also where they dangle, and judges where they lead. */
export function resolvePath(workspace: Workspace, relative: string): Resolved {
  if (isProtected(workspace, relative)) return { real_path: relative, entry: { type: "protected" } };
  const { end, links, obstacle } = walk(workspace, relative);
  const own = links.find(({ last }) => last);
  const ownPath = own && relativeTo(workspace.root, own.at);
  const link = own && ownPath ? { link: { path: ownPath, target: own.target } } : {};
  const real = relativeTo(workspace.root, realPathSoFar(end));
  // A link that lies outside is never ours to delete, even if it points back in.
  if (real === null || ownPath === null) return { real_path: relative, ...link, entry: { type: "outside" } };
  const passed = [real, ...links.map(({ at }) => relativeTo(workspace.root, at))];
  if (passed.some((name) => name !== null && isProtected(workspace, name))) {
    return { real_path: real, ...link, entry: { type: "protected" } };
  }
  return { real_path: real, ...link, entry: obstacle };
}

/** Protected by its name, or because it lies in the home folder, which holds the keys and the journal. */
export function isProtected(workspace: Workspace, relative: string): boolean {
  if (isProtectedPath(relative)) return true;
  const absolute = path.join(workspace.root, relative, path.sep).toLowerCase();
  return absolute.startsWith(path.join(workspace.home, path.sep).toLowerCase());
}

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

function walk(workspace: Workspace, relative: string): Walk {
  const links: Walk["links"] = [];
  let ahead = relative.split("/");
  let end = workspace.root;
  const stop = (obstacle: Entry): Walk => ({ end: path.join(end, ...ahead), links, obstacle });
  const blockedBy = (at: string): Walk => stop({ type: "blocked", by: relativeTo(workspace.root, at) ?? relative });

  for (let segment = ahead.shift(); segment !== undefined; segment = ahead.shift()) {
    end = path.join(end, segment);
    try {
      const stats = lstatSync(end);
      if (stats.isSymbolicLink()) {
        if (links.length === MAX_LINKS) return stop({ type: "special" });
        const target = readlinkSync(end);
        links.push({ at: end, target, last: ahead.length === 0 });
        const start = path.parse(target).root;
        const segments = target.slice(start.length).split(path.sep === "/" ? "/" : /[\\/]/);
        ahead = [...segments.filter((part) => part !== ""), ...ahead];
        end = start || path.dirname(end);
      } else if (ahead.length > 0 && !stats.isDirectory()) {
        return blockedBy(end);
      }
    } catch (error) {
      if (!isMissing(error)) return stop({ type: "unreadable", reason: reasonOf(error) });
      // No folder can be made through a link that dangles, as with `mkdir -p`.
      const dangling = links.find(({ at, last }) => !last && !existsSync(at));
      if (dangling) return blockedBy(dangling.at);
      // `missing/../file` names nothing, though the file may exist.
      return stop({ type: ahead.includes("..") ? "special" : "absent" });
    }
  }
  return { end, links, obstacle: null };
}

/** With forward slashes; `.` for the root itself, and null for a path outside it. */
function relativeTo(root: string, absolute: string): string | null {
  const relative = path.relative(root, absolute);
  const segments = relative.split(path.sep);
  if (segments[0] === ".." || path.isAbsolute(relative)) return null;
  return segments.join("/") || ".";
}
