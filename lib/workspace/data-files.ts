import { chmodSync, lstatSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { type Result, refuse, succeed } from "../protocol/result";
import { namesIn } from "../system/list-folder";
import { readRegularFile } from "../system/read-regular-file";
import { removeFile } from "../system/rename-and-remove";
import { errnoFrom, isMissing, MISSING, quietly, reasonOf, tryTo } from "../system/system-error";
import { adoptOwner, writeAtomically } from "../system/write-atomically";
import { statsAt } from "./read/stamp";
import { MARK_FILE, markFolder, OWNER_FILE } from "./state-id";
import { confirmSameFolder, type Workspace } from "./workspace";

// Anchored patterns: with a bare `*`, ripgrep would skip the traces even when it is pointed at them.
const GITIGNORE = "/*\n!/notes/\n!/project.json\n";
/** What is meant to be committed, or holds nothing of the user's. All else may quote any file, and is its owner's alone. */
const SHARED = /^(notes(\/|$)|(project\.json|\.gitignore|papayu-id|)$)/;

/** Reads a regular file below `.papa-yu`. That folder may have come with a clone, so no link in it is followed. */
export function readDataFile(workspace: Workspace, relative: string, maxBytes: number): Result<Buffer> {
  const name = `.papa-yu/${relative}`;
  try {
    const read = readRegularFile(locate(workspace, relative, false), maxBytes);
    if (read.type === "file") return succeed(read.bytes);
    if (read.type === "other") return refuse("ERR_UNREADABLE", `${name} is not a regular file.`);
    return refuse("ERR_UNREADABLE", `${name} has ${read.stats.size} bytes, over the limit of ${maxBytes}.`);
  } catch (error) {
    if (isMissing(error)) return refuse("ERR_NOT_FOUND", `There is no ${name}.`);
    return refuse("ERR_UNREADABLE", `Could not read ${name}: ${reasonOf(error)}.`);
  }
}

/** Writes a file below `.papa-yu` atomically. A link in its place is replaced, and one on the way to it is refused. */
export function writeDataFile(workspace: Workspace, relative: string, data: string | Uint8Array): Result<void> {
  return tryTo(`write .papa-yu/${relative}`, () => write(workspace, relative, data, writeAtomically));
}

/**
 * Makes a file below `.papa-yu` at half the cost of `writeDataFile`, but not in one step: it is for files whose readers
 * check them. False if the name is taken, or for any other fault.
 */
export function createDataFile(workspace: Workspace, relative: string, text: string): boolean {
  const create: typeof writeAtomically = (file, data, options) => writeFileSync(file, data, { ...options, flag: "wx" });
  return tryTo("create", () => write(workspace, relative, text, create)).ok;
}

function modeOf(relative: string): number {
  return SHARED.test(relative) ? 0o777 : 0o700;
}

/** Makes the folders for a file, sees that `.papa-yu` is git-ignored, marked and private, and then writes it. */
function write(workspace: Workspace, relative: string, data: string | Uint8Array, how: typeof writeAtomically): void {
  const { root, dataFolder, stateFolder } = workspace;
  const isMarked = statsAt(path.join(dataFolder, MARK_FILE)) && statsAt(path.join(stateFolder, OWNER_FILE));
  // A server must not hand its state to a project that has taken the path since it started.
  const same = isMarked ? null : confirmSameFolder(workspace);
  if (same && !same.ok) throw new Error(same.message.slice(0, -1));
  const file = locate(workspace, relative, true);
  const gitignore = path.join(dataFolder, ".gitignore");
  if (!statsAt(gitignore)) {
    writeAtomically(gitignore, GITIGNORE);
    adoptOwner(root, gitignore);
  }
  if (!isMarked) markFolder(root, stateFolder);
  // A clone, an archive or an earlier release may have left them open.
  if (["traces", "objects"].some((name) => isOpen(path.join(dataFolder, name)))) makePrivate(workspace, "");
  how(file, data, { mode: modeOf(relative) & 0o666 });
  adoptOwner(root, file);
}

function isOpen(name: string): boolean {
  const stats = process.platform === "win32" ? undefined : statsAt(name);
  return stats !== undefined && !stats.isSymbolicLink() && (stats.mode & 0o077) !== 0;
}

function makePrivate(workspace: Workspace, relative: string): void {
  const name = path.join(workspace.dataFolder, relative);
  const stats = statsAt(name);
  // A link may lead to any file, and so may a file's second name. A held file must go back with its own mode.
  if (!(stats?.isDirectory() || (stats?.isFile() && stats.nlink === 1)) || /(^|\/)\.papayu-/.test(relative)) return;
  adoptOwner(workspace.root, name);
  if (!SHARED.test(relative)) quietly(() => chmodSync(name, stats.mode & 0o700));
  // Where modes have no effect, or it is another user's, each write would go through all the files again.
  if (!stats.isDirectory() || (!SHARED.test(relative) && isOpen(name))) return;
  for (const child of namesIn(name)) makePrivate(workspace, path.posix.join(relative, child));
}

/** Whether a regular file lies there, with no link on the way. */
export function dataFileExists(workspace: Workspace, relative: string): boolean {
  return quietly(() => statsAt(locate(workspace, relative, false)))?.isFile() ?? false;
}

/** Removes a file below `.papa-yu`. One that is gone already is no failure. */
export function removeDataFile(workspace: Workspace, relative: string): Result<void> {
  const remove = (): void => removeFile(locate(workspace, relative, false));
  return tryTo(`remove .papa-yu/${relative}`, () => void errnoFrom(remove, MISSING));
}

/** The absolute path of a real folder below `.papa-yu`, with no link on the way; else null. */
export function dataSubfolder(workspace: Workspace, relative: string): string | null {
  const folder = quietly(() => locate(workspace, relative, false));
  return folder && statsAt(folder)?.isDirectory() ? folder : null;
}

/** The absolute path, once each folder on the way has been seen to be a real one. Throws otherwise. */
function locate(workspace: Workspace, relative: string, makeFolders: boolean): string {
  const segments = relative.split("/");
  if (segments.some((segment) => /^\.{0,2}$|[\\\p{Cc}]/u.test(segment))) throw new Error("that is not a plain name");
  let current = workspace.dataFolder;
  for (const segment of segments) {
    const stats = lstatSync(current, { throwIfNoEntry: !makeFolders });
    if (!stats) makeFolder(workspace, current);
    if (!(stats ?? lstatSync(current)).isDirectory()) {
      throw new Error(`${path.relative(workspace.root, current)} is a link or a file, not a folder`);
    }
    current = path.join(current, segment);
  }
  return current;
}

function makeFolder({ root, dataFolder }: Workspace, folder: string): void {
  // Another process may have been quicker.
  if (!errnoFrom(() => mkdirSync(folder, modeOf(path.relative(dataFolder, folder))), ["EEXIST"]))
    adoptOwner(root, folder);
}
