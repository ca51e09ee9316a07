// The thread in which a server runs the queries that may read many rows. See `selectRows`.
import Database from "libsql";
import { serveTasks } from "../../system/thread";
import { BUSY_TIMEOUT_MS, selectValue } from "../index-file";

let open: { identity: string; db: Database.Database } | undefined;

export const SELECT_TASKS = {
  /** The one value that a query gives. The file is opened again once its identity is another. */
  select(file: string, identity: string, sql: string, values: unknown[]): string {
    if (open?.identity !== identity) {
      open?.db.close();
      open = { identity, db: new Database(file, { timeout: BUSY_TIMEOUT_MS }) };
      // Sorting a million rows in memory would take 100 MB, which the process then keeps.
      open.db.exec("PRAGMA temp_store = FILE");
    }
    return selectValue(open.db, sql, values);
  },
};

serveTasks(SELECT_TASKS);
