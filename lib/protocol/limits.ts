import { type Refusal, refuse } from "./result";

const MIB = 1024 * 1024;

export const MAX_REPLY_BYTES = 8 * MIB;
export const MAX_JSON_DEPTH = 200;
export const MAX_ACTIONS = 200;
/** Content, patches and edits of one reply together, as UTF-8. */
export const MAX_CONTENT_BYTES = 5 * MIB;
/** What one reply may touch, the contents of deleted folders included. */
export const MAX_TOUCHED_FILES = 2000;
export const MAX_TOUCHED_BYTES = 64 * MIB;
export const MAX_FILE_BYTES = 16 * MIB;
export const MAX_PATH_CHARS = 240;
export const MAX_EDITS_PER_ACTION = 50;
/** Each of an edit's `anchor`, `before` and `after`. */
export const MAX_EDIT_CHARS = 50_000;
/** How far an anchor's window reaches on either side. */
export const WINDOW_CHARS = 4000;

/** The refusal for a reply with more actions than one may have. */
export function tooManyActions(count: number): Refusal {
  const message = `The reply has ${count} actions, and the limit is ${MAX_ACTIONS}. Split the change into smaller ones.`;
  return refuse("ERR_TOO_MANY_ACTIONS", message);
}
