import { pathToFileURL } from "node:url";
import type Database from "libsql";
import sql, { raw, type Sql } from "sql-template-tag";
import { type Result, succeed } from "../../protocol/result";
import type { Workspace } from "../../workspace/workspace";
import type { Facts } from "../facts";
import type { PrismaClient } from "../generated/client";
import {
  BUSY_TIMEOUT_MS,
  discardIndexFile,
  identityOf,
  indexFailure,
  indexPath,
  isCorruption,
  openIndexFile,
  selectValue,
} from "../index-file";
import { isFollowed } from "../indexer/follow-index";
import { syncIndex } from "../indexer/sync-index";
import { Profiles } from "./profiles";
import { selectThread } from "./select-thread";

export interface IndexReader {
  ws: Workspace;
  db: Database.Database;
  /** See `prismaOf`. */
  prisma?: Promise<PrismaClient>;
  /** They never change and are never removed, so each is loaded once. */
  profiles: Profiles;
  /** Which file is open. */
  identity: string;
}

const TRIES = 3;

// Next gives pages, actions and routes each their own copy of a module.
const shared = globalThis as { papayuIndexConnection?: IndexReader };

/**
 * Runs queries on the index. If it turns out to be damaged or deleted, a new one takes its place and they run again:
 * on all of the traces, or, in a server, on as many as its indexer has read by then.
 */
export async function readIndex<T>(ws: Workspace, read: (reader: IndexReader) => Promise<T>): Promise<Result<T>> {
  for (let tried = 1; ; tried++) {
    let connection: IndexReader | undefined;
    try {
      connection = connect(ws);
      // Another process may start a rebuild just as this one has finished.
      while (!isFollowed(ws) && !(await isFilled(connection))) {
        const synced = await syncIndex(ws);
        if (!synced.ok) return synced;
        connection = connect(ws);
      }
      await loadNewProfiles(connection);
      return succeed(await read(connection));
    } catch (error) {
      const isCorrupt = isCorruption(error);
      const wasReplaced = connection !== shared.papayuIndexConnection || connection?.identity !== identityOf(ws);
      if (!connection || tried === TRIES || !(isCorrupt || wasReplaced)) return indexFailure(ws, error);
      if (isCorrupt) discardIndexFile(ws, connection.identity);
    }
  }
}

/**
 * The rows of a query, each as an array of the named columns. One JSON value crosses far faster than rows do. SQLite
 * can't pause a query to let a request through, so a server runs one that may read many rows in another thread.
 */
export async function selectRows<Row extends unknown[]>(
  { ws, db, identity }: IndexReader,
  columns: string,
  from: Sql,
  mayReadMany = true,
): Promise<Row[]> {
  const query = sql`SELECT json_group_array(json_array(${raw(columns)})) FROM (${from})`;
  if (!mayReadMany || !isFollowed(ws)) return JSON.parse(selectValue(db, query.sql, query.values));
  return JSON.parse(await selectThread().run("select", [indexPath(ws), identity, query.sql, query.values]));
}

/** The typed client. Loading it takes longer than all the rest of `papayu traces`, so what a command waits for is SQL. */
export function prismaOf(reader: IndexReader): Promise<PrismaClient> {
  reader.prisma ??= (async () => {
    const [{ PrismaLibSql }, { PrismaClient }] = [
      await import("@prisma/adapter-libsql"),
      await import("../generated/client"),
    ];
    const url = pathToFileURL(indexPath(reader.ws)).href;
    return new PrismaClient({ adapter: new PrismaLibSql({ url, timeout: BUSY_TIMEOUT_MS }) });
  })();
  return reader.prisma;
}

/** Catches up with the profiles that the indexer has added. */
export async function loadNewProfiles(reader: IndexReader): Promise<void> {
  const added = sql`SELECT * FROM profiles WHERE id > ${reader.profiles.lastId} ORDER BY id`;
  for (const [id, facts] of await selectRows<[number, Facts]>(reader, "id, json(facts)", added, false)) {
    reader.profiles.add(id, facts);
  }
}

async function isFilled(reader: IndexReader): Promise<boolean> {
  return (await selectRows(reader, "id", sql`SELECT id FROM index_state WHERE filled`, false)).length > 0;
}

function connect(ws: Workspace): IndexReader {
  const current = shared.papayuIndexConnection;
  if (current?.ws.stateFolder === ws.stateFolder && current.identity === identityOf(ws)) return current;
  const { db, identity } = openIndexFile(ws);
  db.exec("PRAGMA cache_size = -8192");
  // The old connection is left to be collected: a request that is under way may still use it.
  current?.prisma?.then((prisma) => prisma.$disconnect()).catch(() => {});
  shared.papayuIndexConnection = { ws, db, profiles: new Profiles(), identity };
  return shared.papayuIndexConnection;
}
