import fs from "node:fs";
import path from "node:path";
import type { Workspace } from "../workspace";
import { generatedTest } from "./generated-files";
import { isProtected } from "./resolve-path";

/** Ends the walk of a huge tree that holds few files. */
const MAX_FOLDERS = 50_000;

/**
 * The regular files of a workspace, sorted, less the protected, ignored and generated ones. Links are not followed.
 * Over the limit, those nearest the root are kept. `wanted` narrows the list before the limit counts.
 */
export function listFiles(
  workspace: Workspace,
  limit: number,
  wanted: (relative: string) => boolean = () => true,
): { paths: string[]; truncated: boolean } {
  const isGenerated = generatedTest(workspace);
  const paths: string[] = [];
  const folders = [""];
  for (const [visited, folder] of folders.entries()) {
    if (visited === MAX_FOLDERS) return { paths: paths.sort(), truncated: true };
    for (const entry of entriesOf(path.join(workspace.root, folder))) {
      const relative = folder + entry.name;
      const isFolder = entry.isDirectory();
      if (!isFolder && !(entry.isFile() && wanted(relative))) continue;
      // No action could name a file with a backslash or a control character, and a newline would break a prompt's map.
      if (/[\\\p{Cc}]/u.test(entry.name)) continue;
      if (isProtected(workspace, relative) || isGenerated(relative, isFolder)) continue;
      if (isFolder) folders.push(`${relative}/`);
      else if (paths.length < limit) paths.push(relative);
      else return { paths: paths.sort(), truncated: true };
    }
  }
  return { paths: paths.sort(), truncated: false };
}

function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}
