// The files that a search, a listing or a ranking looks at: the index with a draft laid over it, or one dependency.

import type fs from "node:fs";
import { fileTextOf } from "../engine/text/file-text";
import { isCredentialPath, isDependencyPath } from "../protocol/paths";
import type { DraftFiles } from "../run/draft";
import { entriesIn } from "../system/list-folder";
import { isInstalled } from "../workspace/read/generated-files";
import { isProtected, resolvePath } from "../workspace/read/resolve-path";
import { statsAt } from "../workspace/read/stamp";
import type { Workspace } from "../workspace/workspace";
import type { FileIndex } from "./file-index";
import { BINARY, type FileSummary, summarizeText, textOf } from "./summarize-file";

export interface FileView {
  workspace: Workspace;
  /** Sorted by path. A file with no summary has not been read. */
  files: { path: string; summary: FileSummary | null }[];
  /** What is ignored, generated, protected or holds credentials. A folder ends with a slash, and is not entered. */
  skipped: string[];
  /** A file's text as matching sees it: no BOM, and CRLF as LF. */
  textOf(path: string): string;
}

const MAX_DEPENDENCY_FILES = 20_000;

/** The summaries of the latest draft's texts, by path and hash. */
let draftSummaries = new Map<string, FileSummary>();

export function viewOf({ workspace, files, skipped }: FileIndex, draft: DraftFiles = new Map()): FileView {
  const listed = files.filter(({ path, summary }) => summary?.kind !== "golden" && !draft.has(path));
  const earlier = draftSummaries;
  if (draft.size > 0) draftSummaries = new Map();
  const drafted = [...draft].flatMap(([path, { entry, generated }]) => {
    if (entry.type === "absent" || generated || isCredentialPath(path)) return [];
    if (entry.type !== "text") return [{ path, summary: BINARY }];
    const key = `${entry.sha256} ${path}`;
    const summary = earlier.get(key) ?? summarizeText(path, Buffer.from(entry.text));
    draftSummaries.set(key, summary);
    return [{ path, summary }];
  });
  return {
    workspace,
    files: draft.size > 0 ? [...listed, ...drafted].sort((a, b) => (a.path < b.path ? -1 : 1)) : listed,
    skipped,
    textOf(path) {
      const entry = draft.get(path)?.entry;
      return entry?.type === "text" ? fileTextOf(entry.text).view : textOf(workspace, path);
    },
  };
}

/**
 * The files of an installed dependency, which the index leaves out; null if `base` is no such folder or file.
 * A package manager may have linked it, so where it leads must be a dependency too. Its own dependencies are skipped.
 */
export function dependencyView(workspace: Workspace, base: string): FileView | null {
  if (!isDependencyPath(`${base}/`)) return null;
  const { real_path, entry } = resolvePath(workspace, base);
  if (entry || !isInstalled(workspace, `${real_path}/`)) return null;
  const view: FileView = { workspace, files: [], skipped: [], textOf: (path) => textOf(workspace, path) };
  const add = (path: string, kind: fs.Dirent | fs.Stats | undefined): void => {
    const isFolder = kind?.isDirectory() === true;
    const isFull = view.files.length >= MAX_DEPENDENCY_FILES;
    if (isFull || isProtected(workspace, path) || isCredentialPath(path) || path.endsWith("/node_modules")) {
      view.skipped.push(isFolder ? `${path}/` : path);
    } else if (isFolder) {
      for (const inner of entriesIn(`${workspace.root}/${path}`)) add(`${path}/${inner.name}`, inner);
    } else if (kind?.isFile()) {
      view.files.push({ path, summary: null });
    }
  };
  add(base, statsAt(`${workspace.root}/${real_path}`));
  return view;
}

export function pathsOf({ files }: Pick<FileView, "files">): string[] {
  return files.filter(({ summary }) => summary?.kind !== "golden").map(({ path }) => path);
}
