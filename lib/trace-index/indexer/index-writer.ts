// The one place that writes the trace index.
//
// Take trace `3f2a`, a failed edit of `src/a.ts` at 09:30 that cost 900 tokens. `write` stores it as:
//
//   profiles     7 | {"code":["ERR_EDIT_AMBIGUOUS"],"outcome":["failed"],…}   shared by all traces with these values
//   traces       41 | 3f2a | profile 7 | 09:30 | …                            what a row of the list shows
//   trace_terms  (path, src/a.ts, 41), (session, s1, 41), …                   what `path:` and `session:` look up
//   trace_words  41 | "raise the retry limit ¶ src/a.ts"                      what free text searches
//   rollups      profile 7: 1 more trace and 900 more tokens, in the hour from 09:00, in that day, and in all time
//
// The total of `outcome:failed` is then a sum over the rollups of the profiles that match, and reads no trace's row.
//
// When the file is rewritten, its old row is first taken out of the rollups (the same sums, with a minus) and deleted.
// The new row gets the number 41 again. A batch is one transaction, so no reader sees a trace counted twice.
//
// Either way its session s1 is marked as stale. After the last batch, `writeSessions` takes the session's new summary.
// If a later edit of `src/a.ts` has landed by then, row 41 moves to the profile that also has "resolution":["retried"].
import type Database from "libsql";
import { foldCase } from "../../query/filter";
import type { Episode } from "../../story/episode";
import type { Sequel, SessionSummary } from "../../story/tell-story";
import type { Workspace } from "../../workspace/workspace";
import { newlyCounted } from "../counted-labels";
import { toSqlText } from "../facts";
import { openIndexFile } from "../index-file";
import { ALL_TIME, COLUMNS, LABEL_ROLLUP_SPANS, ROLLUP_SPANS, TOKEN_COLUMNS } from "../tables";
import type { FileState } from "./index-entry";

export interface Progress {
  done: number;
  total: number;
}

interface WriterState extends Progress {
  revision: number;
  filled: boolean;
  problem: string | null;
}

/** What was worked out for a stale session. It has no summary if nothing is left of it. */
export interface SessionUpdate {
  id: string;
  row: { summary: SessionSummary; trouble: number; story_stamp: number | null } | null;
  /** By trace id. */
  sequels: Map<string, Sequel>;
}

const SQL_LIST = "(SELECT value FROM json_each(?))";
const FILE_TABLES = ["traces", "unreadable_files"];
export const ROWS_A_PAGE = 10_000;
/** Writes come back to the same pages again and again. A scan reads each once, and would fill a cache for nothing. */
const WRITING_CACHE_KIB = 65_536;
const SCANNING_CACHE_KIB = 2048;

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
    this.#db.exec("PRAGMA wal_autocheckpoint = 4096; PRAGMA journal_size_limit = 4194304");
  }

  state(): WriterState {
    const state = this.#json<WriterState>(`
      SELECT json_object('revision', revision, 'filled', filled, 'done', files_done, 'total', files_total, 'problem', problem)
      FROM index_state`);
    return { ...state, filled: Boolean(state.filled) };
  }

  counts(): { indexed: number; unreadable: number } {
    return this.#json(`SELECT json_object(
      'indexed', (SELECT coalesce(sum(traces), 0) FROM rollups WHERE span = ${ALL_TIME}),
      'unreadable', (SELECT count(*) FROM unreadable_files))`);
  }

  /** The stamp that each file had when it was last read. */
  stamps(): Float64Array {
    this.#db.exec(`PRAGMA cache_size = -${SCANNING_CACHE_KIB}`);
    const pages = Array.from(this.#pagesOf<number>("stamp"), (page) => Float64Array.from(page));
    const stamps = new Float64Array(pages.reduce((sum, { length }) => sum + length, 0));
    let filled = 0;
    for (const page of pages) {
      stamps.set(page, filled);
      filled += page.length;
    }
    return stamps;
  }

  /** Every file's id and stamp. Rows may be written between two pages. */
  rowPages(): Generator<[id: string, stamp: number][]> {
    return this.#pagesOf("json_array(trace_id, stamp)");
  }

  /** How many of these files have a row. */
  countRowsOf(ids: string[]): number {
    const counts = FILE_TABLES.map((table) =>
      this.#json<number>(
        `SELECT json_quote(count(*)) FROM ${table} WHERE trace_id IN ${SQL_LIST}`,
        JSON.stringify(ids),
      ),
    );
    return counts.reduce((sum, count) => sum + count);
  }

  /** The traces that were under way when they were read, with their processes. */
  running(): [id: string, pid: string][] {
    return this.#json(`
      SELECT json_group_array(json_array(trace_id, value)) FROM trace_terms JOIN traces ON id = trace WHERE key = 'pid'`);
  }

  /** The stamp that each session's story had when it was last read. */
  storyStamps(): [stamp: number, sessionId: string][] {
    return this.#json(
      "SELECT json_group_array(json_array(story_stamp, session_id)) FROM sessions WHERE story_stamp >= 0",
    );
  }

  staleSessions(limit: number): string[] {
    return this.#json("SELECT json_group_array(session_id) FROM (SELECT * FROM stale_sessions LIMIT ?)", limit);
  }

  episodesOf(sessionIds: string[]): [sessionId: string, episode: Episode][] {
    return this.#json(
      `SELECT json_group_array(json_array(session_id, json(episode))) FROM traces
       WHERE session_id IN ${SQL_LIST} AND episode IS NOT NULL`,
      JSON.stringify(sessionIds),
    );
  }

  markStale(sessionIds: string[]): void {
    this.#run("INSERT OR IGNORE INTO stale_sessions SELECT value FROM json_each(?)", JSON.stringify(sessionIds));
  }

  /** Records these files and how far the work has come, all or nothing. */
  write(files: FileState[], progress: Progress, problem: string | null): void {
    this.#transaction(() => {
      this.#insert(files, this.#remove(files));
      this.#run(
        "UPDATE index_state SET files_done = ?1, files_total = ?2, filled = filled OR ?1 = ?2, writer_pid = ?3, problem = ?4",
        progress.done,
        progress.total,
        process.pid,
        problem,
      );
    });
  }

  /** Records these sessions and what became of their traces, all or nothing. */
  writeSessions(updates: SessionUpdate[]): void {
    const ids = JSON.stringify(updates.map(({ id }) => id));
    const rows = updates.flatMap(({ id, row }) => {
      if (!row) return [];
      const { story_stamp, trouble, summary } = row;
      return JSON.stringify([id, story_stamp, Date.parse(summary.updated_at), trouble, JSON.stringify(summary)]);
    });
    this.#transaction(() => {
      for (const table of ["sessions", "stale_sessions"])
        this.#run(`DELETE FROM ${table} WHERE session_id IN ${SQL_LIST}`, ids);
      this.#insertRows("sessions", ["session_id", "story_stamp", "updated_at", "trouble", "summary"], rows);
      this.#setSequels(ids, new Map(updates.flatMap(({ sequels }) => [...sequels])));
    });
  }

  close(): void {
    this.#statements.clear();
    this.#db.close();
  }

  #transaction(work: () => void): void {
    this.#db.exec(`PRAGMA cache_size = -${WRITING_CACHE_KIB}; BEGIN IMMEDIATE`);
    try {
      work();
      this.#db.exec("UPDATE index_state SET revision = revision + 1; COMMIT");
    } catch (error) {
      if (this.#db.inTransaction) this.#db.exec("ROLLBACK");
      throw error;
    }
  }

  /** Moves each trace whose sequel has changed to the profile that says so, and its sums with it. */
  #setSequels(sessionIds: string, sequels: Map<string, Sequel>): void {
    const candidates = this.#json<[row: number, id: string, sequel: string | null, facts: string][]>(
      `SELECT json_group_array(json_array(traces.id, trace_id, sequel, facts))
       FROM traces CROSS JOIN profiles ON profiles.id = profile_id
       WHERE session_id IN ${SQL_LIST} AND (sequel IS NOT NULL OR +trace_id IN ${SQL_LIST})`,
      sessionIds,
      JSON.stringify([...sequels.keys()]),
    );
    const moves = candidates.flatMap(([row, id, before, facts]) => {
      const sequel = sequels.get(id);
      const text = sequel ? JSON.stringify(sequel) : null;
      if (text === before) return [];
      const valuesOf = (value: unknown): string[] | undefined => (value == null ? undefined : [String(value)]);
      const added = { resolution: valuesOf(sequel?.resolution), mended: valuesOf(sequel?.mended) };
      return { row, text, profile: this.#profileId(JSON.stringify({ ...JSON.parse(facts), ...added })) };
    });
    if (moves.length === 0) return;
    const rowIds = JSON.stringify(moves.map(({ row }) => row));
    this.#addToRollups(rowIds, -1);
    this.#run(
      `UPDATE traces SET sequel = move.value ->> 'text', profile_id = move.value ->> 'profile'
       FROM json_each(?) AS move WHERE traces.id = move.value ->> 'row'`,
      JSON.stringify(moves),
    );
    this.#addToRollups(rowIds, 1);
  }

  #markSessionsOf(rowIds: string): void {
    this.#run(
      `INSERT OR IGNORE INTO stale_sessions SELECT session_id FROM traces WHERE id IN ${SQL_LIST} AND episode IS NOT NULL`,
      rowIds,
    );
  }

  /** Gives the row that each removed trace had: a rewritten one gets it back, and so keeps its place in a list. */
  #remove(files: FileState[]): Map<string, number> {
    const ids = JSON.stringify(files.map(({ id }) => id));
    const rows = new Map(
      this.#json<[string, number][]>(
        `SELECT json_group_array(json_array(trace_id, id)) FROM traces WHERE trace_id IN ${SQL_LIST}`,
        ids,
      ),
    );
    if (rows.size > 0) {
      const rowIds = JSON.stringify([...rows.values()]);
      this.#addToRollups(rowIds, -1);
      this.#markSessionsOf(rowIds);
      this.#run(`DELETE FROM traces WHERE id IN ${SQL_LIST}`, rowIds);
      this.#run(`DELETE FROM trace_terms WHERE trace IN ${SQL_LIST}`, rowIds);
      this.#run(`DELETE FROM trace_words WHERE rowid IN ${SQL_LIST}`, rowIds);
    }
    this.#run(`DELETE FROM unreadable_files WHERE trace_id IN ${SQL_LIST}`, ids);
    return rows;
  }

  #insert(files: FileState[], formerRows: Map<string, number>): void {
    let lastRow = Math.max(
      this.#json<number>("SELECT json_quote(coalesce(max(id), 0)) FROM traces"),
      ...formerRows.values(),
    );
    const rows: number[] = [];
    const [traces, terms, words, unreadable]: [string[], string[], string[], string[]] = [[], [], [], []];
    for (const file of files) {
      if (file.type === "unreadable") {
        unreadable.push(JSON.stringify([file.id, file.stamp, file.problem.code, toSqlText(file.problem.message)]));
      } else if (file.type === "trace") {
        const { entry } = file;
        const row = formerRows.get(file.id) ?? ++lastRow;
        rows.push(row);
        // `slice(1)` drops an array's opening bracket, which puts its items after the numbers.
        traces.push(`[${row},${file.stamp},${this.#profileId(entry.facts)},${entry.columns.slice(1)}`);
        for (const term of entry.terms) terms.push(`[${row},${term.slice(1)}`);
        words.push(`[${row},${entry.words}]`);
      }
    }
    this.#insertRows("traces", ["id", "stamp", "profile_id", ...COLUMNS], traces);
    this.#insertRows("trace_terms", ["trace", "key", "value", "written", "created_at", "in_experiment"], terms);
    this.#insertRows("unreadable_files", ["trace_id", "stamp", "code", "reason"], unreadable);
    this.#addCountedLabels(files.flatMap((file) => (file.type === "trace" ? file.entry.labels : [])));
    this.#addToRollups(JSON.stringify(rows), 1);
    this.#markSessionsOf(JSON.stringify(rows));
    this.#insertRows("trace_words", ["rowid", "words"], words);
  }

  /** Each row is a JSON array. OR FAIL spares SQLite a journal for the statement; the transaction has one. */
  #insertRows(table: string, columns: string[], rows: string[]): void {
    if (rows.length === 0) return;
    // Kept as binary JSON, a row is parsed once and not once a column.
    this.#run(
      `WITH given (row) AS MATERIALIZED (SELECT jsonb(value) FROM json_each(?))
       INSERT OR FAIL INTO ${table} (${columns})
       SELECT ${columns.map((_, index) => `row ->> '$[${index}]'`)} FROM given`,
      `[${rows}]`,
    );
  }

  #addCountedLabels(met: string[]): void {
    if (met.length === 0) return;
    const added = newlyCounted(this.#json("SELECT json_group_array(label) FROM counted_labels"), met);
    const rows = added.map((written) => JSON.stringify([foldCase(written), written]));
    this.#insertRows("counted_labels", ["label", "written"], rows);
  }

  #addToRollups(rowIds: string, sign: 1 | -1): void {
    const startOf = (span: number): string =>
      span === ALL_TIME ? "0" : `traces.created_at - traces.created_at % ${span}`;
    for (const span of [ALL_TIME, ...ROLLUP_SPANS]) {
      this.#run(
        `INSERT INTO rollups
         SELECT ${span}, ${startOf(span)} AS start, profile_id,
           ${sign} * count(*), ${TOKEN_COLUMNS.map((name) => `${sign} * sum(${name})`)}
         FROM traces WHERE id IN ${SQL_LIST} GROUP BY start, +profile_id
         ON CONFLICT DO UPDATE SET traces = traces + excluded.traces,
           ${TOKEN_COLUMNS.map((name) => `${name} = ${name} + excluded.${name}`)}`,
        rowIds,
      );
    }
    for (const span of [ALL_TIME, ...LABEL_ROLLUP_SPANS]) {
      this.#run(
        `INSERT INTO label_rollups
         SELECT ${span}, ${startOf(span)} AS start, label, profile_id, ${sign} * count(*)
         FROM traces CROSS JOIN trace_terms ON trace = id AND key = 'label' CROSS JOIN counted_labels ON label = value
         WHERE EXISTS (SELECT 1 FROM counted_labels) AND id IN ${SQL_LIST} GROUP BY start, label, profile_id
         ON CONFLICT DO UPDATE SET traces = traces + excluded.traces`,
        rowIds,
      );
    }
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

  *#pagesOf<Item>(expression: string): Generator<Item[]> {
    for (const table of FILE_TABLES) {
      for (let after: number | null = 0; after !== null; ) {
        const [items, last]: [Item[], number | null] = this.#json(
          `SELECT '[' || json_group_array(${expression}) || ',' || json_quote(max(r)) || ']'
           FROM (SELECT rowid AS r, trace_id, stamp FROM ${table} WHERE rowid > ? ORDER BY rowid LIMIT ${ROWS_A_PAGE})`,
          after,
        );
        if (items.length > 0) yield items;
        after = last;
      }
    }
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
