import type { Prisma } from "../generated/client";

/** The columns of each table, as prisma/schema.prisma has them. A batch numbers its files from 1, as `rowid` and `trace`. */
interface Tables {
  files: Omit<Prisma.FileCreateInput, "id"> & { rowid: number };
  traces: WithJson<Omit<Prisma.TraceCreateInput, "id">, "counted" | "listed" | "episode"> & { rowid: number };
  profiles: Prisma.ProfileCreateInput;
  trace_terms: Prisma.TraceTermCreateInput;
  trace_words: { rowid: number; words: string };
  sessions: WithJson<Prisma.SessionCreateInput, "summary" | "sequels">;
  stale_sessions: Prisma.StaleSessionCreateInput;
}

type WithJson<Row, Key extends keyof Row> = Omit<Row, Key> & Record<Key, object | null>;

/** What was worked out for some files or sessions. As JSON, it passes between threads and into SQLite in one piece. */
export interface Batch {
  ids: string[];
  /** `rows` is an array of arrays, each in the order of `columns`. */
  tables: { name: string; columns: string[]; rows: string }[];
}

/** Gathers a batch. All rows of a table must name the same columns in the same order. */
export class NewRows {
  readonly #tables = new Map<string, object[]>();

  add<Name extends keyof Tables>(name: Name, row: Tables[Name]): void {
    if (!this.#tables.has(name)) this.#tables.set(name, []);
    this.#tables.get(name)?.push(row);
  }

  batchFor(ids: string[]): Batch {
    const tables = Array.from(this.#tables, ([name, rows]) => ({
      name,
      columns: Object.keys(rows[0] ?? {}),
      rows: JSON.stringify(rows.map(Object.values)),
    }));
    return { ids, tables };
  }
}
