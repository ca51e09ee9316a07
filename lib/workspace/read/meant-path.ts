// What was meant by a path at which nothing lies.
import { existsSync } from "node:fs";
import path from "node:path";
import type { Snapshot } from "../../engine/snapshot";
import { normalizePath } from "../../protocol/paths";
import { namesIn } from "../../system/list-folder";
import type { Workspace } from "../workspace";
import { resolvePath } from "./resolve-path";

/**
 * The workspace path that an absolute one stands for, or null. Models copy whole paths from stack traces, and write
 * `/src/a.js` for `src/a.js`. The result is checked as any path is.
 */
export function meantPath({ root }: Workspace, raw: string): string | null {
  if (!path.isAbsolute(raw) || raw.split(/[\\/]/).includes("..")) return null;
  const slash = raw.endsWith("/") ? "/" : "";
  const inside = normalizePath(path.relative(root, raw));
  if (inside.ok) return inside.value + slash;

  const rooted = normalizePath(raw.slice(1));
  if (!rooted.ok) return null;
  const [top = ""] = rooted.value.split("/");
  const isInWorkspace = (name: string): boolean => existsSync(path.join(root, name));
  // A new folder under `/tmp` or `/lib` may well be meant where it says.
  const isMeant = isInWorkspace(path.dirname(rooted.value)) || (isInWorkspace(top) && !existsSync(`/${top}`));
  return isMeant ? rooted.value + slash : null;
}

/** For a path where nothing lies: what the names on disk suggest was meant. */
export function spellingHints(workspace: Workspace, relative: string): Pick<Snapshot, "respelled" | "has_diff_prefix"> {
  const respelled = spellingOnDisk(workspace, relative);
  if (respelled !== relative) return { respelled };
  const [first, second] = relative.split("/");
  const isAbsent = (name: string): boolean => resolvePath(workspace, name).entry?.type === "absent";
  const hasPrefix = (first === "a" || first === "b") && second !== undefined && isAbsent(first) && !isAbsent(second);
  return hasPrefix ? { has_diff_prefix: true } : {};
}

/** Each missing segment is replaced by the one name in its folder that differs only in its Unicode form. */
export function spellingOnDisk(workspace: Workspace, relative: string): string {
  if (relative.normalize("NFC") === relative.normalize("NFD")) return relative;
  const spelled: string[] = [];
  for (const segment of relative.split("/")) {
    const mayList = spelled.length === 0 || resolvePath(workspace, spelled.join("/")).entry === null;
    const names = mayList ? namesIn(path.join(workspace.root, ...spelled)).sort() : [];
    const twin = names.includes(segment) ? segment : names.find((name) => name.normalize() === segment.normalize());
    spelled.push(twin ?? segment);
  }
  return spelled.join("/");
}
