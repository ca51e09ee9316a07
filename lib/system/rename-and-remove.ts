// Renaming and removing, in ways that also hold on Windows.
import fs from "node:fs";
import path from "node:path";
import { errnoFrom, MISSING } from "./system-error";

/** What Windows answers while a virus scanner or an indexer has the file open. */
const HELD_OPEN = ["EPERM", "EACCES", "EBUSY"];
const WAITS_MS = [10, 20, 50, 100, 200, 400, 800, 1600];

export function rename(from: string, to: string): void {
  retryWhileHeldOpen(() => fs.renameSync(from, to));
}

export function removeFile(file: string): void {
  retryWhileHeldOpen(() => fs.unlinkSync(file));
}

/** Fails unless the folder is empty. */
export function removeFolder(folder: string): void {
  retryWhileHeldOpen(() => fs.rmdirSync(folder));
}

/**
 * Removes a file or a whole folder, following no link. Nothing there is no failure.
 * It stands in for `fs.rmSync`, which mistakes non-ASCII paths on Windows in Node 23 to 24.13.
 */
export function removeTree(name: string): void {
  errnoFrom(() => {
    const isFolder = fs.lstatSync(name).isDirectory();
    for (const child of isFolder ? fs.readdirSync(name) : []) removeTree(path.join(name, child));
    if (isFolder) removeFolder(name);
    else removeFile(name);
  }, MISSING);
}

function retryWhileHeldOpen(operation: () => void): void {
  for (const wait of process.platform === "win32" ? WAITS_MS : []) {
    if (!errnoFrom(operation, HELD_OPEN)) return;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, wait);
  }
  operation();
}
