import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import Database from "libsql";
import sql, { type Sql } from "sql-template-tag";
import { messageOf, type Refusal, refuse } from "../protocol/result";
import { namesIn } from "../system/list-folder";
import { takeLock } from "../system/lock";
import { removeTree } from "../system/rename-and-remove";
import { errnoOf, quietly, reasonOf } from "../system/system-error";
import { writeAtomically } from "../system/write-atomically";
import type { Workspace } from "../workspace/workspace";
import { MIGRATIONS } from "./generated/migrations";

export const BUSY_TIMEOUT_MS = 30_000;
const DAY_MS = 24 * 60 * 60 * 1000;

const SCHEMA = MIGRATIONS.join("\n");
/** A cache is not upgraded, so any change to the schema makes another version. SQLite keeps a signed number. */
const VERSION = crc32(SCHEMA) | 0;

interface OpenIndexFile {
  db: Database.Database;
  /** Which file was opened. Once `identityOf` says otherwise, it has been deleted or replaced. */
  identity: string;
}

export function indexPath(ws: Workspace): string {
  return pathOfGeneration(ws, generationOf(ws));
}

/** With one name for all versions, a command and the server of another release would keep deleting each other's index. */
const pathOfGeneration = (ws: Workspace, generation: number): string =>
  join(ws.stateFolder, `index-${VERSION >>> 0}-${generation}.db`);

const generationFile = (ws: Workspace): string => join(ws.stateFolder, "index-generation");

function generationOf(ws: Workspace): number {
  return existsSync(generationFile(ws)) ? Number.parseInt(readFileSync(generationFile(ws), "utf8"), 10) || 0 : 0;
}

export function identityOf(ws: Workspace): string | null {
  const stats = statSync(indexPath(ws), { bigint: true, throwIfNoEntry: false });
  return stats ? `${stats.dev}:${stats.ino}` : null;
}

/** Opens the index. One that is missing or damaged is replaced by an empty one. Throws. */
export function openIndexFile(ws: Workspace): OpenIndexFile {
  return withSetupLock(ws, () => {
    removeUnusedVersions(ws);
    const db = openIfCurrent(ws) ?? create(ws);
    db.exec("PRAGMA synchronous = NORMAL");
    return { db, identity: identityOf(ws) ?? "" };
  });
}

/** The value of `expression` for each row of `from`. One JSON array crosses from SQLite far faster than rows do. */
export function selectAll<Value>(db: Database.Database, expression: string, from: Sql): Value[] {
  const statement = db.prepare(`SELECT json_group_array(${expression}) FROM ${from.sql}`);
  return JSON.parse(statement.pluck().all(from.values)[0] as string);
}

/** The right side of an `IN`, for any number of values. */
export function sqlList(values: (string | number)[]): Sql {
  return sql`(SELECT value FROM json_each(${JSON.stringify(values)}))`;
}

/** Deletes the index, unless another process has replaced that very file already. */
export function discardIndexFile(ws: Workspace, identity: string | null): void {
  withSetupLock(ws, () => {
    if (identityOf(ws) === identity) removeFiles(ws);
  });
}

/** Whether an error says that the file is not a sound index. Prisma wraps SQLite's errors, but keeps their words. */
export function isCorruption(error: unknown): boolean {
  return /SQLITE_(CORRUPT|NOTADB)|malformed|not a database|corrupt|no such (table|column)|does not exist in the/i.test(
    `${errnoOf(error)} ${messageOf(error)}`,
  );
}

export function indexFailure(ws: Workspace, error: unknown): Refusal {
  return refuse(
    "ERR_IO",
    `Could not use the index ${indexPath(ws)}: ${reasonOf(error).trim()}. ` +
      "Check that folder's permissions and free space, or move it with PAPAYU_HOME.",
  );
}

/**
 * Takes a lock that the system gives back when this process ends, and returns the function that releases it; null if
 * another process still holds it after `waitMs`.
 */
export function lockIndex(ws: Workspace, purpose: "setup" | "write", waitMs: number): (() => void) | null {
  return takeLock(join(ws.stateFolder, `index-${purpose}.lock`), waitMs);
}

/** Without this, one process could delete the journal of the index that another has just made. */
function withSetupLock<T>(ws: Workspace, work: () => T): T {
  const release = lockIndex(ws, "setup", BUSY_TIMEOUT_MS);
  if (!release) throw new Error("another process does not finish setting it up");
  try {
    return work();
  } finally {
    release();
  }
}

function openIfCurrent(ws: Workspace): Database.Database | null {
  const stats = statSync(indexPath(ws), { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size === 0) return null;
  const db = new Database(indexPath(ws), { timeout: BUSY_TIMEOUT_MS });
  try {
    const [version] = db.prepare("SELECT user_version FROM pragma_user_version, index_state").pluck().all();
    if (version === VERSION) return db;
  } catch (error) {
    if (!isCorruption(error)) throw error;
  }
  db.close();
  return null;
}

function create(ws: Workspace): Database.Database {
  removeFiles(ws);
  // It quotes users' files, and SQLite would make it readable by all.
  writeAtomically(indexPath(ws), "", { mode: 0o600 });
  const db = new Database(indexPath(ws), { timeout: BUSY_TIMEOUT_MS });
  db.exec("PRAGMA page_size = 16384");
  db.exec(`BEGIN IMMEDIATE; ${SCHEMA} PRAGMA user_version = ${VERSION}; COMMIT`);
  db.exec("PRAGMA journal_mode = WAL");
  return db;
}

/** Windows can't remove an open file, and libsql keeps its handle after `close()`. The index then takes a new name. */
function removeFiles(ws: Workspace): void {
  const current = generationOf(ws);
  for (let generation = 0; generation <= current; generation++) {
    try {
      removeDatabase(pathOfGeneration(ws, generation));
    } catch (error) {
      if (errnoOf(error) !== "EBUSY" && errnoOf(error) !== "EPERM") throw error;
      if (generation === current) writeAtomically(generationFile(ws), String(current + 1), { mode: 0o600 });
    }
  }
}

function removeUnusedVersions(ws: Workspace): void {
  for (const name of namesIn(ws.stateFolder)) {
    const file = join(ws.stateFolder, name);
    if (!/^index.*\.db$/.test(name) || file === indexPath(ws)) continue;
    quietly(() => statSync(file).mtimeMs < Date.now() - DAY_MS && removeDatabase(file));
  }
}

/** The journal goes too: processes that still have the old file open must share nothing with a new one. */
function removeDatabase(file: string): void {
  for (const suffix of ["", "-wal", "-shm", "-journal"]) removeTree(file + suffix);
}
