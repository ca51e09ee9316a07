// The one place that writes the trace index.
//
// Take trace `3f2a`, a failed edit of `src/a.ts` in session s1. `addFiles` stores it as:
//
//   files           41 | 3f2a | its stamp                                     what a scan compares with the folder
//   profiles        7 | {"code":["ERR_EDIT_AMBIGUOUS"],"outcome":["failed"]}  shared by all traces with these values
//   traces          41 | profile 7 | 09:30 | …                                what is counted, listed and told of it
//   trace_terms     (path, src/a.ts, 41), (code, err_edit_ambiguous, 41)      values to look it up by
//   trace_words     41 | "raise the retry limit ¶ src/a.ts"                   what free text searches
//   stale_sessions  s1                                                        until `addSessions` has its new summary
//
// No row is ever changed. When the file is rewritten, a trigger deletes the rows numbered 41 with the file's own, and
// the new ones get a higher number. So a reader that has the traces in memory only ever loads the newest rows.
import type Database from "libsql";
import sql, { raw, type Sql } from "sql-template-tag";
import { selectAll, sqlList } from "../index-file";
import type { Batch } from "./new-rows";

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
 * Writes the index in plain SQL, a table a statement: Prisma's `createMany` is many times slower, and Prisma is slow to
 * load. Readers see nothing of a change until `commit`. After an error, close it and open another.
 */
export class IndexWriter {
  constructor(private readonly db: Database.Database) {
    db.exec("PRAGMA wal_autocheckpoint = 4096; PRAGMA journal_size_limit = 4194304; PRAGMA cache_size = -65536");
  }

  select<Value>(expression: string, from: Sql): Value[] {
    return selectAll(this.db, expression, from);
  }

  state(): WriterState {
    const fields =
      "'revision', revision, 'filled', filled, 'done', files_done, 'total', files_total, 'problem', problem";
    return this.select(`json_object(${fields})`, raw("index_state"))[0] as WriterState;
  }

  addFiles(batch: Batch): void {
    const [lastRow = 0] = this.select<number>("seq", raw("sqlite_sequence"));
    this.#run(sql`DELETE FROM files WHERE trace_id IN ${sqlList(batch.ids)}`);
    this.#insert(batch, lastRow);
  }

  markStale(sessionIds: string[]): void {
    this.#run(sql`INSERT OR IGNORE INTO stale_sessions SELECT * FROM ${sqlList(sessionIds)}`);
  }

  addSessions(batch: Batch): void {
    this.#run(sql`DELETE FROM stale_sessions WHERE session_id IN ${sqlList(batch.ids)}`);
    this.#run(sql`DELETE FROM sessions WHERE session_id IN ${sqlList(batch.ids)}`);
    this.#insert(batch, 0);
  }

  /** Shows readers all that was added, and how far the work has come. */
  commit({ done, total }: Progress, problem: string | null): void {
    this.#run(sql`
      UPDATE index_state SET revision = revision + 1, files_done = ${done}, files_total = ${total},
        filled = filled OR ${done} = ${total}, writer_pid = ${process.pid}, problem = ${problem}`);
    this.db.exec("COMMIT");
  }

  close(): void {
    if (this.db.inTransaction) this.db.exec("ROLLBACK");
    this.db.close();
  }

  #insert({ tables }: Batch, lastRow: number): void {
    for (const { name, columns, rows } of tables) {
      const values = columns.map(
        (column, at) => `(row ->> '$[${at}]')${/^(rowid|trace)$/.test(column) ? ` + ${lastRow}` : ""}`,
      );
      // Kept as binary JSON, a row is parsed once and not once a column.
      this.#run(sql`
        WITH given (row) AS MATERIALIZED (SELECT jsonb(value) FROM json_each(${rows}))
        INSERT OR IGNORE INTO ${raw(`${name} (${columns}) SELECT ${values}`)} FROM given`);
    }
  }

  #run(statement: Sql): void {
    if (!this.db.inTransaction) this.db.exec("BEGIN IMMEDIATE");
    this.db.prepare(statement.sql).run(statement.values);
  }
}
