/** As much of SQLite as the lock needs. A failure is thrown, with a `code` such as `SQLITE_BUSY`. */
export interface Connection {
  exec(sql: string): unknown;
  close(): unknown;
}

/** The part of libsql's native module that its `Database` class wraps. */
interface Binding {
  databaseOpen(file: string, token: string, cipher: string, key: string, timeout: number, remoteKey: string): object;
  databaseExecSync(this: object, sql: string): void;
  databaseClose(this: object): void;
}

/**
 * Opens a database through libsql. On Linux its loader writes a whole diagnostic report to learn which C library is in
 * use, which takes almost as long as starting Node. So the usual native module is tried first, and the loader after it.
 */
export async function openSqlite(file: string): Promise<Connection> {
  try {
    const load = process.getBuiltinModule("node:module").createRequire(import.meta.url);
    const binding: Binding = load(`@libsql/${process.platform}-${process.arch}-gnu`);
    const database = binding.databaseOpen(file, "", "aes256cbc", "", 0, "");
    return { exec: binding.databaseExecSync.bind(database), close: binding.databaseClose.bind(database) };
  } catch {
    const { default: Database } = await import("libsql");
    return new Database(file);
  }
}
