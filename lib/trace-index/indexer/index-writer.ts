// The one place that writes the trace index.
//
// Take trace `3f2a`, a failed edit of `src/a.ts` in session s1. `addFiles` stores it as:
//
//   files           41 | 3f2a | its stamp                                     what a scan compares with the folder
//   profiles        7 | {"code":["ERR_EDIT_AMBIGUOUS"],"outcome":["failed"]}  shared by all traces with these values
//   traces          41 | profile 7 | 09:30 | …                                what is counted, listed and told of it
//   trace_terms     (path, src/a.ts, 41), (session, s1, 41)                   what `path:` and `session:` look up
//   trace_words     41 | "raise the retry limit ¶ src/a.ts"                   what free text searches
//   stale_sessions  s1                                                        until `addSessions` has its new summary
//
// No row is ever changed. When the file is rewritten, a trigger deletes the rows numbered 41 with the file's own, and
// the new ones get a higher number. So a reader that has the traces in memory only ever loads the newest rows.
import type Database from "libsql";
import sql, { type Sql } from "sql-template-tag";
import type { Workspace } from "../../workspace/workspace";
import { toSqlText } from "../facts";
import { openIndexFile, selectAll, sqlList } from "../index-file";
import type { IndexEntry, ReadFile } from "./index-entry";
import type { SessionUpdate } from "./update-sessions";

export interface Progress {
  done: number;
  total: number;
}

interface WriterState extends Progress {
  revision: number;
  filled: 0 | 1;
  problem: string | null;
}

/**
 * Writes the index in plain SQL: Prisma's `createMany` is many times slower, and a start with nothing to do should not
 * pay for loading Prisma. Readers see nothing of a change until `commit`. After an error, close it and open another.
 */
export class IndexWriter {
  readonly identity: string;
  readonly #db: Database.Database;
  readonly #inserts = new Map<string, Database.Statement>();
  /** Profiles are never removed, so an id stays good for as long as the file does. */
  readonly #profileIds = new Map<string, number>();
  #isWriting = false;

  constructor(ws: Workspace) {
    ({ db: this.#db, identity: this.identity } = openIndexFile(ws));
    this.#db.exec("PRAGMA wal_autocheckpoint = 4096; PRAGMA journal_size_limit = 4194304; PRAGMA cache_size = -65536");
  }

  select<Value>(expression: string, from: Sql): Value[] {
    return selectAll(this.#db, expression, from);
  }

  state(): WriterState {
    const fields = "revision, filled, files_done AS done, files_total AS total, problem";
    return this.#db.prepare(`SELECT ${fields} FROM index_state`).get() as WriterState;
  }

  addFiles(files: ReadFile[]): void {
    const known = this.select<number>("id", sql`files WHERE trace_id IN ${sqlList(files.map(({ id }) => id))}`);
    if (known.length > 0) this.#run(sql`DELETE FROM files WHERE id IN ${sqlList(known)}`);
    for (const { id, stamp, entry, problem } of files) {
      if (entry) this.#addTrace(this.#insert("files", null, id, stamp, null, null), entry);
      if (problem) this.#insert("files", null, id, stamp, problem.code, toSqlText(problem.message));
    }
  }

  markStale(sessionId: string): void {
    this.#insert("stale_sessions", sessionId);
  }

  addSessions(updates: SessionUpdate[]): void {
    const ids = sqlList(updates.map(({ id }) => id));
    this.#run(sql`DELETE FROM stale_sessions WHERE session_id IN ${ids}`);
    this.#run(sql`DELETE FROM sessions WHERE session_id IN ${ids}`);
    for (const { id, columns } of updates) if (columns) this.#insert("sessions", id, ...columns);
  }

  /** Shows readers all that was added, and how far the work has come. */
  commit({ done, total }: Progress, problem: string | null): void {
    this.#run(sql`
      UPDATE index_state SET revision = revision + 1, files_done = ${done}, files_total = ${total},
        filled = filled OR ${done} = ${total}, writer_pid = ${process.pid}, problem = ${problem}`);
    this.#db.exec("COMMIT");
    this.#isWriting = false;
  }

  close(): void {
    if (this.#db.inTransaction) this.#db.exec("ROLLBACK");
    this.#inserts.clear();
    this.#db.close();
  }

  #addTrace(row: number, { facts, columns, terms, words }: IndexEntry): void {
    this.#insert("traces", row, this.#profileId(facts), ...Object.values(columns));
    for (const [key, value, ...rest] of terms) this.#insert("trace_terms", key, value, row, ...rest);
    this.#insert("trace_words (rowid, words)", row, words);
    if (columns.session_id && columns.episode) this.markStale(columns.session_id);
  }

  #profileId(facts: string): number {
    const id =
      this.#profileIds.get(facts) ??
      this.select<number>("id", sql`profiles WHERE facts = ${facts}`)[0] ??
      this.#insert("profiles", null, facts);
    this.#profileIds.set(facts, id);
    return id;
  }

  /** Takes the values in the order of the table's columns, and gives the new row's id. */
  #insert(table: string, ...values: (string | number | null)[]): number {
    this.#begin();
    let statement = this.#inserts.get(table);
    if (!statement) {
      statement = this.#db.prepare(`INSERT OR IGNORE INTO ${table} VALUES (${values.map(() => "?")})`);
      this.#inserts.set(table, statement);
    }
    return Number(statement.run(values).lastInsertRowid);
  }

  #run(statement: Sql): void {
    this.#begin();
    this.#db.prepare(statement.sql).run(statement.values);
  }

  #begin(): void {
    if (!this.#isWriting) this.#db.exec("BEGIN IMMEDIATE");
    this.#isWriting = true;
  }
}
