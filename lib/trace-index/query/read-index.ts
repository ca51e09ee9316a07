import { pathToFileURL } from "node:url";
import { PrismaLibSql } from "@prisma/adapter-libsql";
import { type Result, succeed } from "../../protocol/result";
import type { Workspace } from "../../workspace/workspace";
import { Prisma, PrismaClient } from "../generated/client";
import {
  BUSY_TIMEOUT_MS,
  discardIndexFile,
  identityOf,
  indexFailure,
  indexPath,
  isCorruption,
  openIndexFile,
} from "../index-file";
import { isFollowed } from "../indexer/follow-index";
import { syncIndex } from "../indexer/sync-index";
import { Profiles } from "./profiles";
import { selectThread } from "./select-thread";

export interface IndexReader {
  ws: Workspace;
  db: PrismaClient;
  /** They never change and are never removed, so each is loaded once. */
  profiles: Profiles;
  /** Which file is open. */
  identity: string;
}

/** A piece of SQL with its parameters. */
export type Sql = Prisma.Sql;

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
      while (!isFollowed(ws) && !(await connection.db.indexState.findFirstOrThrow()).filled) {
        const synced = await syncIndex(ws);
        if (!synced.ok) return synced;
        connection = connect(ws);
      }
      if (connection.profiles.lastId === 0) await connection.db.$executeRaw`PRAGMA cache_size = -8192`;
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
  const { sql, values } =
    Prisma.sql`SELECT json_group_array(json_array(${Prisma.raw(columns)})) AS list FROM (${from})`;
  if (mayReadMany && isFollowed(ws))
    return JSON.parse(await selectThread().run("select", [indexPath(ws), identity, sql, values]));
  // The client may come from another copy of this module, and would not know our Sql class. The values stay bound.
  const [answer] = await db.$queryRawUnsafe<{ list: string }[]>(sql, ...values);
  return JSON.parse(answer?.list ?? "[]");
}

/** Catches up with the profiles that the indexer has added. */
export async function loadNewProfiles({ db, profiles }: IndexReader): Promise<void> {
  const added = await db.profile.findMany({ where: { id: { gt: profiles.lastId } }, orderBy: { id: "asc" } });
  for (const { id, facts } of added) profiles.add(id, JSON.parse(facts));
}

function connect(ws: Workspace): IndexReader {
  const current = shared.papayuIndexConnection;
  if (current?.ws.stateFolder === ws.stateFolder && current.identity === identityOf(ws)) return current;
  // The old file may be damaged or gone; nothing is lost if it does not close cleanly.
  current?.db.$disconnect().catch(() => {});

  const file = openIndexFile(ws);
  file.db.close();
  const adapter = new PrismaLibSql({ url: pathToFileURL(indexPath(ws)).href, timeout: BUSY_TIMEOUT_MS });
  shared.papayuIndexConnection = {
    ws,
    db: new PrismaClient({ adapter }),
    profiles: new Profiles(),
    identity: file.identity,
  };
  return shared.papayuIndexConnection;
}
