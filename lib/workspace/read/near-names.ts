import path from "node:path";
import type { Snapshot } from "../../engine/snapshot";
import { namesIn } from "../../system/list-folder";
import type { Workspace } from "../workspace";
import { resolvePath } from "./resolve-path";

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
