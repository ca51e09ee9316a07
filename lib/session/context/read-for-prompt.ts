import { isAbsolute, relative } from "node:path";
import type { Entry } from "../../engine/snapshot";
import type { ErrorCode } from "../../protocol/error-codes";
import { isProtectedPath, normalizePath } from "../../protocol/paths";
import { type Context, type ContextFile, currentHashes, withFile } from "../../run/context/context";
import { readSnapshots } from "../../workspace/read/read-snapshots";
import type { Workspace } from "../../workspace/workspace";

export type WantedFile = Pick<ContextFile, "path" | "origin" | "ranges">;

/** Why a file is not sent. */
interface Withheld {
  code: ErrorCode;
  reason: string;
}

const WITHHELD: Record<Exclude<Entry["type"], "text"> | "generated", Withheld> = {
  absent: { code: "ERR_FILE_NOT_FOUND", reason: "it does not exist" },
  blocked: { code: "ERR_FILE_NOT_FOUND", reason: "it does not exist" },
  binary: { code: "ERR_NON_UTF8_FILE", reason: "it is binary, or not UTF-8" },
  too_large: { code: "ERR_FILE_TOO_LARGE", reason: "it is over 16 MiB" },
  large: { code: "ERR_FILE_TOO_LARGE", reason: "it is over 16 MiB" },
  folder: { code: "ERR_SPECIAL_FILE", reason: "it is a folder" },
  special: { code: "ERR_SPECIAL_FILE", reason: "it is not a regular file" },
  outside: { code: "ERR_INVALID_PATH", reason: "it is not a path inside the workspace" },
  protected: { code: "ERR_PROTECTED_PATH", reason: "it is protected, as it may hold secrets" },
  unreadable: { code: "ERR_IO", reason: "it can't be read" },
  generated: {
    code: "ERR_PROTECTED_PATH",
    reason: "it is git-ignored or generated, and is sent only when the user names it",
  },
};

/** A file as a prompt may hold it, or the reason why it may not. */
export function readForPrompt(workspace: Workspace, wanted: WantedFile): ContextFile | Withheld {
  // Shells complete paths in full, and a model copies them from a stack trace.
  const path = normalizePath(isAbsolute(wanted.path) ? relative(workspace.root, wanted.path) : wanted.path);
  if (!path.ok) return WITHHELD.outside;
  if (isProtectedPath(path.value)) return WITHHELD.protected;
  const [snapshot] = Object.values(readSnapshots(workspace, [{ path: path.value, list_folder: false }]));
  if (snapshot?.entry.type !== "text") return WITHHELD[snapshot?.entry.type ?? "absent"];
  if (snapshot.generated && wanted.origin !== "named") return WITHHELD.generated;
  return { ...wanted, path: path.value, sha256: snapshot.entry.sha256, text: snapshot.entry.text };
}

/** Adds a file to a context, or the reason why it is withheld. */
export function withWishedFile(workspace: Workspace, context: Context, wanted: WantedFile): Context {
  const read = readForPrompt(workspace, wanted);
  const withheld = context.withheld.filter(({ path }) => path !== wanted.path);
  if ("text" in read) return withFile({ ...context, withheld }, read);
  return { ...context, withheld: [...withheld, { path: wanted.path.slice(0, 300), reason: read.reason }] };
}

/** A file that is held was let in once, so being generated does not keep it out now. */
function readAgain(workspace: Workspace, file: ContextFile): ContextFile | Withheld {
  const read = readForPrompt(workspace, { ...file, origin: "named" });
  return "text" in read ? { ...read, origin: file.origin } : read;
}

/** The files of a context, and of its searches, that are no longer as it holds them. */
export function changedSince(workspace: Workspace, context: Context): string[] {
  return [...currentHashes(context)].flatMap(([path, sha256]) => {
    const read = readForPrompt(workspace, { path, origin: "named", ranges: [] });
    return "text" in read && read.sha256 === sha256 ? [] : [path];
  });
}

/** The searches of a context whose files are all still as they were. */
function freshSearches(workspace: Workspace, context: Context): Context["searches"] {
  const changed = new Set(changedSince(workspace, { ...context, files: [] }));
  return context.searches.filter(({ excerpts = [] }) => !excerpts.some(({ path }) => changed.has(path)));
}

/** The same context, with its files as they are now. */
export function refreshed(workspace: Workspace, context: Context): Context {
  const reads = context.files.map((file) => ({ path: file.path, read: readAgain(workspace, file) }));
  return {
    ...context,
    files: reads.flatMap(({ read }) => ("text" in read ? [read] : [])),
    searches: freshSearches(workspace, context),
    withheld: [
      ...context.withheld,
      ...reads.flatMap(({ path, read }) => ("text" in read ? [] : [{ path, reason: read.reason }])),
    ],
  };
}
