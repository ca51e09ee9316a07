import fs from "node:fs";
import path from "node:path";
import { type Result, refuse, succeed } from "../protocol/result";
import { readRegularFile } from "../system/read-regular-file";
import { removeFile } from "../system/rename-and-remove";
import { errnoOf, isMissing, reasonOf } from "../system/system-error";
import { writeAtomically } from "../system/write-atomically";
import type { Workspace } from "./workspace";

// Anchored patterns: with a bare `*`, ripgrep would skip the traces even when it is pointed at them.
const GITIGNORE = "/*\n!/notes/\n!/project.json\n";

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
  try {
    const file = locate(workspace, relative, true);
    ignoreInGit(workspace);
    writeAtomically(file, data);
    return succeed(undefined);
  } catch (error) {
    return refuse("ERR_IO", `Could not write .papa-yu/${relative}: ${reasonOf(error)}.`);
  }
}

/**
 * Makes a file below `.papa-yu` at half the cost of `writeDataFile`, but not in one step: it is for files whose readers
 * check them. False if the name is taken, or for any other fault.
 */
export function createDataFile(workspace: Workspace, relative: string, text: string): boolean {
  try {
    const file = locate(workspace, relative, true);
    ignoreInGit(workspace);
    fs.writeFileSync(file, text, { flag: "wx" });
    return true;
  } catch {
    return false;
  }
}

function ignoreInGit({ dataFolder }: Workspace): void {
  const gitignore = path.join(dataFolder, ".gitignore");
  if (!fs.lstatSync(gitignore, { throwIfNoEntry: false })) writeAtomically(gitignore, GITIGNORE);
}

/** Whether a regular file lies there, with no link on the way. */
export function dataFileExists(workspace: Workspace, relative: string): boolean {
  try {
    return fs.lstatSync(locate(workspace, relative, false), { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}

/** Removes a file below `.papa-yu`. One that is gone already is no failure. */
export function removeDataFile(workspace: Workspace, relative: string): Result<void> {
  try {
    removeFile(locate(workspace, relative, false));
  } catch (error) {
    if (!isMissing(error)) return refuse("ERR_IO", `Could not remove .papa-yu/${relative}: ${reasonOf(error)}.`);
  }
  return succeed(undefined);
}

/** The absolute path of a real folder below `.papa-yu`, with no link on the way; else null. */
export function dataSubfolder(workspace: Workspace, relative: string): string | null {
  try {
    const folder = locate(workspace, relative, false);
    return fs.lstatSync(folder).isDirectory() ? folder : null;
  } catch {
    return null;
  }
}

/** The absolute path, once each folder on the way has been seen to be a real one. Throws otherwise. */
function locate(workspace: Workspace, relative: string, makeFolders: boolean): string {
  const segments = relative.split("/");
  if (segments.some((segment) => /^\.{0,2}$|[\\\p{Cc}]/u.test(segment))) throw new Error("that is not a plain name");
  let current = workspace.dataFolder;
  for (const segment of segments) {
    const stats = fs.lstatSync(current, { throwIfNoEntry: !makeFolders });
    if (!stats) makeFolder(current);
    if (!(stats ?? fs.lstatSync(current)).isDirectory()) {
      throw new Error(`${path.relative(workspace.root, current)} is a link or a file, not a folder`);
    }
    current = path.join(current, segment);
  }
  return current;
}

function makeFolder(folder: string): void {
  try {
    fs.mkdirSync(folder);
  } catch (error) {
    // Another process may have been quicker.
    if (errnoOf(error) !== "EEXIST") throw error;
  }
}
