import fs from "node:fs";
import path from "node:path";
import { type Result, refuse, succeed } from "../protocol/result";
import { type Connection, openSqlite } from "./open-sqlite";
import { errnoOf, reasonOf } from "./system-error";

/** How long a second writer waits. */
export const LOCK_WAIT_MS = 10_000;
const RETRY_MS = 20;

/**
 * Does `work` as the workspace's only writer, or gives ERR_BUSY after `waitMs`.
 *
 * The lock is an exclusive transaction on an empty SQLite file. The system holds it and frees it when the process
 * dies, however that happens; children don't inherit it; and SQLite keeps two holders in one process apart too.
 */
export async function withLock<T>(
  workspace: { stateFolder: string },
  waitMs: number,
  work: () => T | Promise<T>,
): Promise<Result<T>> {
  const file = path.join(workspace.stateFolder, "lock");
  let connection: Connection | undefined;
  try {
    fs.mkdirSync(workspace.stateFolder, { recursive: true, mode: 0o700 });
    // SQLite would refuse a lock file that something has written to. It never holds data.
    if (fs.statSync(file, { throwIfNoEntry: false })?.size) fs.truncateSync(file);
    connection = await openSqlite(file);
    if (!(await take(connection, waitMs))) {
      connection.close();
      return refuse("ERR_BUSY", "Another change is being written or checked in this workspace.");
    }
  } catch (error) {
    connection?.close();
    return refuse("ERR_IO", `Could not take the workspace's lock, ${file}: ${reasonOf(error)}. No file was changed.`);
  }
  try {
    return succeed(await work());
  } finally {
    connection.exec("ROLLBACK");
    connection.close();
  }
}

// SQLite's own busy time-out would block the event loop, and with it a holder in this very process.
async function take(connection: Connection, waitMs: number): Promise<boolean> {
  for (const started = Date.now(); ; ) {
    try {
      connection.exec("PRAGMA journal_mode = MEMORY");
      connection.exec("BEGIN EXCLUSIVE");
      return true;
    } catch (error) {
      if (!errnoOf(error)?.startsWith("SQLITE_BUSY")) throw error;
    }
    if (Date.now() - started >= waitMs) return false;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS * (1 + Math.random())));
  }
}
