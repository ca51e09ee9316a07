import { pathToFileURL } from "node:url";
import type Database from "libsql";
import { raw } from "sql-template-tag";
import { type Result, succeed } from "../../protocol/result";
import type { Workspace } from "../../workspace/workspace";
import type { PrismaClient } from "../generated/client";
import {
  BUSY_TIMEOUT_MS,
  discardIndexFile,
  identityOf,
  indexFailure,
  indexPath,
  isCorruption,
  openIndexFile,
  selectAll,
} from "../index-file";
import { isFollowed } from "../indexer/follow-index";
import { syncIndex } from "../indexer/sync-index";
import { LoadedTraces } from "./loaded-traces";
import { Search } from "./search";

interface Connection {
  stateFolder: string;
  /** Which file is open. */
  identity: string;
  db: Database.Database;
  loaded: LoadedTraces;
  prisma?: Promise<PrismaClient>;
}

const TRIES = 3;

// Next gives pages, actions and routes each their own copy of a module.
const shared = globalThis as { papayuIndexConnection?: Connection };

/** Runs queries on the traces as they are at one moment. `now` is what ages such as `since:7d` count back from. */
export function searchIndex<T>(ws: Workspace, read: (search: Search) => T, now = Date.now()): Promise<Result<T>> {
  return readIndex(ws, ({ db, loaded }) => {
    db.exec("BEGIN");
    try {
      loaded.refresh();
      return read(new Search(ws, db, loaded, now));
    } finally {
      if (db.inTransaction) db.exec("ROLLBACK");
    }
  });
}

/** Reads through the typed client. Loading it takes longer than all the rest of `papayu traces`, which does without. */
export function readWithPrisma<T>(ws: Workspace, read: (prisma: PrismaClient) => Promise<T>): Promise<Result<T>> {
  return readIndex(ws, async (connection) => {
    connection.prisma ??= openPrisma(ws);
    return read(await connection.prisma);
  });
}

/**
 * If the index turns out to be damaged or deleted, a new one takes its place and `read` runs again: on all of the
 * traces, or, in a server, on as many as its indexer has read by then.
 */
async function readIndex<T>(ws: Workspace, read: (connection: Connection) => T | Promise<T>): Promise<Result<T>> {
  for (let tried = 1; ; tried++) {
    let connection: Connection | undefined;
    try {
      connection = connect(ws);
      // Another process may start a rebuild just as this one has finished.
      while (!isFollowed(ws) && !selectAll(connection.db, "filled", raw("index_state"))[0]) {
        const synced = await syncIndex(ws);
        if (!synced.ok) return synced;
        connection = connect(ws);
      }
      return succeed(await read(connection));
    } catch (error) {
      const isCorrupt = isCorruption(error);
      const wasReplaced = connection !== shared.papayuIndexConnection || connection?.identity !== identityOf(ws);
      if (!connection || tried === TRIES || !(isCorrupt || wasReplaced)) return indexFailure(ws, error);
      if (isCorrupt) discardIndexFile(ws, connection.identity);
    }
  }
}

function connect(ws: Workspace): Connection {
  const current = shared.papayuIndexConnection;
  if (current?.stateFolder === ws.stateFolder && current.identity === identityOf(ws)) return current;
  const { db, identity } = openIndexFile(ws);
  db.exec("PRAGMA cache_size = -8192");
  // The old connection is left to be collected: a request that is under way may still use it.
  current?.prisma?.then((prisma) => prisma.$disconnect()).catch(() => {});
  shared.papayuIndexConnection = { stateFolder: ws.stateFolder, identity, db, loaded: new LoadedTraces(db) };
  return shared.papayuIndexConnection;
}

async function openPrisma(ws: Workspace): Promise<PrismaClient> {
  const { PrismaLibSql } = await import("@prisma/adapter-libsql");
  const { PrismaClient } = await import("../generated/client");
  const url = pathToFileURL(indexPath(ws)).href;
  return new PrismaClient({ adapter: new PrismaLibSql({ url, timeout: BUSY_TIMEOUT_MS }) });
}
