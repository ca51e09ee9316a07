import { existsSync } from "node:fs";
import path from "node:path";
import { normalizePath } from "../../protocol/paths";
import type { Workspace } from "../workspace";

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
