import type Database from "libsql";
import type { Workspace } from "../workspace/workspace";
import { storableText } from "./facts";
import type { Columns, FileState } from "./index-entry";
import { openIndexFile } from "./index-file";

export interface Progress {
  done: number;
  total: number;
}

export interface WriterState extends Progress {
  revision: number;
  filled: boolean;
  problem: string | null;
}

const COLUMNS = [
  "created_at",
  "protocol_attempts",
  "repair_injected_sha256",
  "online_context_injected",
  "session_id",
  "goal",
  "error_code",
  "error_codes",
  "cause",
  "message",
  "path",
  "path_count",
  "tokens",
  "failed_tokens",
  "duration_ms",
  "input_digest",
] as const satisfies (keyof Columns)[];

const LISTED = "(SELECT value FROM json_each(?))";

/**
 * Writes the index in plain SQL, a batch a statement: Prisma's `createMany` is many times slower, and a start with
 * nothing to do should not pay for loading Prisma. After an error, close it and open another.
 */
export class IndexWriter {
  readonly identity: string;
  readonly #db: Database.Database;
  readonly #statements = new Map<string, Database.Statement>();
  readonly #profileIds = new Map<string, number>();

  constructor(ws: Workspace) {
    ({ db: this.#db, identity: this.identity } = openIndexFile(ws));
    this.#db.exec("PRAGMA cache_size = -65536; PRAGMA wal_autocheckpoint = 16384; PRAGMA journal_size_limit = 4194304");
  }

  state(): WriterState {
    const state = this.#json<WriterState>(`
      SELECT json_object('revision', revision, 'filled', filled, 'done', files_done, 'total', files_total, 'problem', problem)
      FROM index_state`);
    return { ...state, filled: Boolean(state.filled) };
  }

  counts(): { indexed: number; unreadable: number } {
    return this.#json(`SELECT json_object(
      'indexed', (SELECT coalesce(sum(traces), 0) FROM rollups WHERE span = 0),
      'unreadable', (SELECT count(*) FROM unreadable_files))`);
  }

  /** The stamp that each file had when it was last read. */
  stamps(): Map<string, number> {
    const stamps = new Map<string, number>();
    for (const table of ["traces", "unreadable_files"]) {
      for (let after: number | null = 0; after !== null; ) {
        const [ids, values, last]: [string[], number[], number | null] = this.#json(
          `SELECT '[' || json_group_array(trace_id) || ',' || json_group_array(stamp) || ',' || json_quote(max(r)) || ']'
           FROM (SELECT rowid AS r, trace_id, stamp FROM ${table} WHERE rowid > ? ORDER BY rowid LIMIT 20000)`,
          after,
        );
        for (const [index, id] of ids.entries()) stamps.set(id, values[index] ?? 0);
        after = last;
      }
    }
    return stamps;
  }

  /** The traces that were under way when they were read, with their processes. */
  running(): [id: string, pid: string][] {
    return this.#json(`
      SELECT json_group_array(json_array(trace_id, value)) FROM trace_terms JOIN traces ON id = trace WHERE key = 'pid'`);
  }

  /** Records these files and how far the work has come, all or nothing. */
  write(files: FileState[], progress: Progress, problem: string | null): void {
    this.#db.exec("BEGIN IMMEDIATE");
    try {
      this.#insert(files, this.#remove(files));
      this.#run(
        `UPDATE index_state SET revision = revision + 1, files_done = ?1, files_total = ?2, filled = filled OR ?1 = ?2,
           writer_pid = ?3, problem = ?4`,
        progress.done,
        progress.total,
        process.pid,
        problem,
      );
      this.#db.exec("COMMIT");
    } catch (error) {
      if (this.#db.inTransaction) this.#db.exec("ROLLBACK");
      throw error;
    }
  }

  close(): void {
    this.#statements.clear();
    this.#db.close();
  }

  /** Gives the row that each removed trace had: a rewritten one gets it back, and so keeps its place in a list. */
  #remove(files: FileState[]): Map<string, number> {
    const ids = JSON.stringify(files.map(({ id }) => id));
    const rows = new Map(
      this.#json<[string, number][]>(
        `SELECT json_group_array(json_array(trace_id, id)) FROM traces WHERE trace_id IN ${LISTED}`,
        ids,
      ),
    );
    const rowIds = JSON.stringify([...rows.values()]);
    this.#run(`DELETE FROM traces WHERE id IN ${LISTED}`, rowIds);
    this.#run(`DELETE FROM trace_words WHERE rowid IN ${LISTED}`, rowIds);
    this.#run(`DELETE FROM unreadable_files WHERE trace_id IN ${LISTED}`, ids);
    return rows;
  }

  #insert(files: FileState[], formerRows: Map<string, number>): void {
    let lastRow = Math.max(
      this.#json<number>("SELECT json_quote(coalesce(max(id), 0)) FROM traces"),
      ...formerRows.values(),
    );
    const [traces, terms, words, unreadable]: [unknown[][], unknown[][], unknown[][], unknown[][]] = [[], [], [], []];
    for (const file of files) {
      if (file.type === "unreadable") {
        unreadable.push([file.id, file.stamp, file.problem.code, storableText(file.problem.message)]);
      } else if (file.type === "trace") {
        const { columns, facts } = file.entry;
        const row = formerRows.get(file.id) ?? ++lastRow;
        traces.push([row, file.id, file.stamp, this.#profileId(facts), ...COLUMNS.map((name) => columns[name])]);
        for (const term of file.entry.terms) terms.push([...term, columns.created_at, row]);
        words.push([row, file.entry.words]);
      }
    }
    this.#insertRows("traces", ["id", "trace_id", "stamp", "profile_id", ...COLUMNS], traces);
    this.#insertRows("trace_terms", ["key", "value", "label", "created_at", "trace"], terms);
    this.#insertRows("unreadable_files", ["trace_id", "stamp", "code", "reason"], unreadable);
    this.#insertRows("trace_words", ["rowid", "words"], words);
  }

  #insertRows(table: string, columns: string[], rows: unknown[][]): void {
    if (rows.length === 0) return;
    const values = columns.map((_, index) => `value ->> ${index}`);
    this.#run(`INSERT INTO ${table} (${columns}) SELECT ${values} FROM json_each(?)`, JSON.stringify(rows));
  }

  /** Profiles are never removed, so an id stays good for as long as the file does. */
  #profileId(facts: string): number {
    let id = this.#profileIds.get(facts);
    if (id === undefined) {
      this.#run("INSERT OR IGNORE INTO profiles (facts) VALUES (?)", facts);
      id = this.#json<number>("SELECT json_quote(id) FROM profiles WHERE facts = ?", facts);
      this.#profileIds.set(facts, id);
    }
    return id;
  }

  #run(sql: string, ...parameters: unknown[]): void {
    this.#prepared(sql).run(parameters);
  }

  /** One JSON value crosses from SQLite far faster than the same data as rows. */
  #json<T>(sql: string, ...parameters: unknown[]): T {
    return JSON.parse(this.#prepared(sql).pluck().all(parameters)[0] as string);
  }

  #prepared(sql: string): Database.Statement {
    const statement = this.#statements.get(sql) ?? this.#db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
