import { existsSync } from "node:fs";
import { isAbsolute, join, posix, relative } from "node:path";
import type { Entry, Snapshot } from "../../engine/snapshot";
import type { Files } from "../../find/finder-main";
import { textOf } from "../../find/summarize-file";
import type { ErrorCode } from "../../protocol/error-codes";
import { isCredentialPath, isDependencyPath, isProtectedPath, normalizePath } from "../../protocol/paths";
import { type Context, type ContextFile, currentHashes, withFile } from "../../run/context/context";
import { isWithheldFile, secretsOf, WITHHELD_FILE, withholdSecrets } from "../../secrets/gate";
import { isInstalled } from "../../workspace/read/generated-files";
import { leadOf, repositoryAround } from "../../workspace/read/git-repository";
import { readSnapshots } from "../../workspace/read/read-snapshots";
import type { WantedFile } from "../store/session";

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
  generated: { code: "ERR_PROTECTED_PATH", reason: WITHHELD_FILE },
};

const CONVENTIONS = ["AGENTS.md", "CLAUDE.md"];
const CONVENTIONS_ABOVE = /^(\.\.\/)+(AGENTS|CLAUDE)\.md$/;
/** Each takes up to a tenth of the budget. */
const MAX_CONVENTIONS = 4;

/**
 * A file as a prompt may hold it, or the reason why it may not. A draft's text goes before the disk's. Only a file that
 * is wanted with `secrets: "sent"` comes whole whatever it holds.
 */
export function readForPrompt(files: Files, wanted: WantedFile): ContextFile | Withheld {
  // Shells complete paths in full, and a model copies them from a stack trace.
  const written = isAbsolute(wanted.path) ? relative(files.workspace.root, wanted.path) : wanted.path;
  const normalized = normalizePath(written);
  const path = normalized.ok ? normalized.value : written;
  if (isProtectedPath(path)) return WITHHELD.protected;
  const snapshot = normalized.ok ? lookAt(files, path) : lookAbove(files, path);
  if (snapshot?.entry.type !== "text") return WITHHELD[snapshot?.entry.type ?? "outside"];

  const { real_path, generated, entry } = snapshot;
  const file = { ...wanted, path, sha256: entry.sha256 };
  if (wanted.secrets === "sent") return { ...file, text: entry.text };
  // A dependency is ignored only because it can be installed again.
  const isWithheld = isWithheldFile({
    path: real_path,
    generated: generated && !isInstalled(files.workspace, real_path),
  });
  if (isWithheld || isCredentialPath(path)) return WITHHELD.generated;
  // A draft may have renamed `password`, and the value is no less a secret for that.
  const known = files.draft?.has(path) ? secretsOf({ path: real_path, text: textOf(files.workspace, real_path) }) : [];
  return { ...file, text: withholdSecrets(entry.text, { path: real_path, known }), secrets: "withheld" };
}

function lookAt({ workspace, draft }: Files, path: string): Snapshot | undefined {
  const drafted = draft?.get(path);
  if (drafted) return { real_path: drafted.from ?? path, generated: drafted.generated, entry: drafted.entry };
  return readSnapshots(workspace, [{ path, list_folder: false }])[path];
}

/** Outside the workspace, only the conventions of its own repository are read. */
function lookAbove({ workspace }: Files, path: string): Snapshot | undefined {
  const repository = CONVENTIONS_ABOVE.test(path) ? repositoryAround(workspace.root) : null;
  const fromTop = repository && normalizePath(posix.join(leadOf(repository, workspace.root), path));
  return fromTop?.ok ? lookAt({ workspace: { ...workspace, root: repository?.top ?? "" } }, fromTop.value) : undefined;
}

/** For each path, the nearest AGENTS.md or CLAUDE.md that may be sent, up to the git root. The first paths go first. */
export function conventionsFor(files: Files, paths: string[]): ContextFile[] {
  const { root } = files.workspace;
  const height = leadOf(repositoryAround(root) ?? { top: root }, root).split("/").length - 1;
  const above = Array.from({ length: height }, (_, at) => "../".repeat(at + 1));
  const found = new Map<string, ContextFile>();
  const isFoundAt = (path: string): boolean => {
    if (found.has(path)) return true;
    if (!files.draft?.has(path) && !existsSync(join(root, path))) return false;
    const read = readForPrompt(files, { path, origin: "instructions", ranges: [] });
    if ("text" in read) found.set(path, read);
    return "text" in read;
  };
  for (const path of paths.filter((each) => !isDependencyPath(each) && !each.startsWith("../"))) {
    const folders = Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1)).reverse();
    [...folders, "", ...above].flatMap((folder) => CONVENTIONS.map((name) => folder + name)).some(isFoundAt);
  }
  return [...found.values()].slice(0, MAX_CONVENTIONS);
}

/** Adds a file to a context, or the reason why it is withheld. */
export function withWishedFile(files: Files, context: Context, wanted: WantedFile): Context {
  const read = readForPrompt(files, wanted);
  const withheld = context.withheld.filter(({ path }) => path !== wanted.path);
  if ("text" in read) return withFile({ ...context, withheld }, read);
  return { ...context, withheld: [...withheld, { path: wanted.path.slice(0, 300), reason: read.reason }] };
}

/** The files of a context, and of its searches, that are no longer as it holds them. */
export function changedSince(files: Files, context: Context): string[] {
  return [...currentHashes(context)].flatMap(([path, sha256]) => {
    const { entry } = (path.startsWith("../") ? lookAbove(files, path) : lookAt(files, path)) ?? {};
    return entry?.type === "text" && entry.sha256 === sha256 ? [] : [path];
  });
}

/** The same context, with its files as they are now. */
export function refreshed(files: Files, context: Context): Context {
  const changed = new Set(changedSince(files, { ...context, files: [] }));
  // A listing or a diff can't be known to be as it was.
  const searches = context.searches.filter(
    ({ kind, excerpts }) => !kind && !excerpts?.some(({ path }) => changed.has(path)),
  );
  const emptied: Context = { ...context, files: [], searches };
  return context.files.reduce((sofar, file) => withWishedFile(files, sofar, file), emptied);
}
