import { pathToFileURL } from "node:url";
import type Database from "libsql";
import { raw } from "sql-template-tag";
import { type Result, succeed } from "../../protocol/result";
import type { Workspace } from "../../workspace/workspace";
import type { PrismaClient } from "../generated/client";
import { BUSY_TIMEOUT_MS, indexPath, selectAll } from "../index-file";
import { isFollowed } from "../indexer/follow-index";
import { syncIndex } from "../indexer/sync-index";
import { KeptOpen } from "../kept-open";
import { LoadedTraces } from "./loaded-traces";
import { Search } from "./search";

interface Reader {
  db: Database.Database;
  loaded: LoadedTraces;
  prisma?: Promise<PrismaClient>;
  close(): void;
}

// Next gives pages, actions and routes each their own copy of a module.
const shared = globalThis as { papayuIndexReader?: KeptOpen<Reader> };

/** Runs queries on the traces as they are at one moment. `now` is what ages such as `since:7d` count back from. */
export function searchIndex<T>(ws: Workspace, read: (search: Search) => T, now = Date.now()): Promise<Result<T>> {
  return readIndex(ws, ({ db, loaded }) => {
    db.exec("BEGIN");
    try {
      loaded.refresh();
      return read(new Search(ws, loaded, now));
    } finally {
      if (db.inTransaction) db.exec("ROLLBACK");
    }
  });
}

/** Reads through the typed client. Loading it takes longer than all the rest of `papayu traces`, which does without. */
export function readWithPrisma<T>(ws: Workspace, read: (prisma: PrismaClient) => Promise<T>): Promise<Result<T>> {
  return readIndex(ws, async (reader) => {
    reader.prisma ??= openPrisma(ws);
    return read(await reader.prisma);
  });
}

/** An empty index is filled first, unless a server's indexer is at it. `read` then sees as much as that has read. */
function readIndex<T>(ws: Workspace, read: (reader: Reader) => T | Promise<T>): Promise<Result<T>> {
  if (shared.papayuIndexReader?.ws.stateFolder !== ws.stateFolder) {
    shared.papayuIndexReader?.close();
    shared.papayuIndexReader = new KeptOpen(ws, readerOf);
  }
  return shared.papayuIndexReader.use(async (reader) => {
    const isEmpty = !isFollowed(ws) && !selectAll(reader.db, "filled", raw("index_state"))[0];
    const synced = isEmpty ? await syncIndex(ws) : null;
    return synced && !synced.ok ? synced : succeed(await read(reader));
  });
}

function readerOf(db: Database.Database): Reader {
  db.exec("PRAGMA cache_size = -8192");
  return {
    db,
    loaded: new LoadedTraces(db),
    // `db` is left to be collected: a request that is under way may still use it.
    close(): void {
      this.prisma?.then((prisma) => prisma.$disconnect()).catch(() => {});
    },
  };
}

async function openPrisma(ws: Workspace): Promise<PrismaClient> {
  const { PrismaLibSql } = await import("@prisma/adapter-libsql");
  const { PrismaClient } = await import("../generated/client");
  const url = pathToFileURL(indexPath(ws)).href;
  return new PrismaClient({ adapter: new PrismaLibSql({ url, timeout: BUSY_TIMEOUT_MS }) });
}
