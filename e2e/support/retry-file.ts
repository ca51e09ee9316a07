// The small file that most session tests change.
import { editReply } from "../../lib/run/testing/replies";

export const RETRY_PATH = "src/retry.ts";
export const RETRY =
  "export const MAX_TRIES = 3;\n\nexport function mayRetry(tries: number) {\n  return tries < MAX_TRIES;\n}\n";

/** The reply that raises the tries in the file whose text is `base`. */
export const raiseTries = (base = RETRY, count = 5) =>
  editReply(RETRY_PATH, base, "MAX_TRIES = 3", `MAX_TRIES = ${count}`);
