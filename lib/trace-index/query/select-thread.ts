import { sharedThread, type Thread } from "../../system/thread";
import type { SELECT_TASKS } from "./select-main";

/** Let it `finish` before the process exits: libsql panics if its thread is ended during a query. */
export function selectThread(): Thread<typeof SELECT_TASKS> {
  return sharedThread("index-reader.cjs");
}
