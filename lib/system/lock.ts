// A lock is an exclusive transaction on an empty SQLite file. The system holds it, and frees it when the process dies,
// however that happens. Children don't inherit it, and SQLite keeps two holders in one process apart too.
import fs from "node:fs";
import path from "node:path";
import Database from "libsql";
import { type Result, refuse, succeed } from "../protocol/result";
import { errnoOf, reasonOf } from "./system-error";

/** How long a second writer waits. */
export const LOCK_WAIT_MS = 10_000;
const RETRY_MS = 20;

type Release = () => void;

/** Takes the lock on a file, or gives null if it is still held after `blockMs`, for which the whole thread waits. */
export function takeLock(file: string, blockMs = 0): Release | null {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  // SQLite would refuse a lock file that something has written to. It never holds data.
  if (fs.statSync(file, { throwIfNoEntry: false })?.size) fs.truncateSync(file);
  const connection = new Database(file, { timeout: blockMs });
  try {
    connection.exec("PRAGMA journal_mode = MEMORY");
    connection.exec("BEGIN EXCLUSIVE");
  } catch (error) {
    connection.close();
    if (errnoOf(error)?.startsWith("SQLITE_BUSY")) return null;
    throw error;
  }
  return () => {
    connection.exec("ROLLBACK");
    connection.close();
  };
}

/** Does `work` as the only holder of a state folder's lock, or gives ERR_BUSY after `waitMs`, or once `signal` aborts. */
export async function withLock<T>(
  { stateFolder }: { stateFolder: string },
  waitMs: number,
  work: () => T | Promise<T>,
  signal?: AbortSignal,
): Promise<Result<T>> {
  const file = path.join(stateFolder, "lock");
  let release: Release | null;
  try {
    release = await waitForLock(file, waitMs, signal);
  } catch (error) {
    return refuse("ERR_IO", `Could not take the workspace's lock, ${file}: ${reasonOf(error)}. No file was changed.`);
  }
  if (!release) return refuse("ERR_BUSY", "Another change is being written or checked in this workspace.");
  try {
    return succeed(await work());
  } finally {
    release();
  }
}

// SQLite's own busy time-out would block the event loop, and with it a holder in this very process.
async function waitForLock(file: string, waitMs: number, signal: AbortSignal | undefined): Promise<Release | null> {
  for (const started = Date.now(); ; ) {
    const release = takeLock(file);
    if (release || signal?.aborted || Date.now() - started >= waitMs) return release;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS * (1 + Math.random())));
  }
}
