import type { Edit } from "../protocol/reply";
import type { Problem } from "../protocol/result";

export type MissCause =
  | "stale"
  | "encoding"
  | "repeated"
  | "outside_window"
  | "whitespace"
  | "lookalike"
  | "escaped"
  | "line_numbers"
  | "already_applied"
  | "differs"
  | "absent"
  | "unknown";

export type SuspicionCause = "placeholder" | "bad_text" | "already_applied" | "above_anchor";

export type Cause = MissCause | SuspicionCause;

/** Lines count from 1, and `end` is included. */
export interface LineRange {
  start: number;
  end: number;
}

/** A rewritten edit that the engine has already run with success. Only a safe one may be used unasked. */
export interface Fix {
  safe: boolean;
  edit: Edit;
}

export interface Failure extends Problem {
  /** Null where the code says it all, as for a bad path. */
  cause: Cause | null;
  /** Null for a fault of the whole reply. */
  path: string | null;
  action_index: number | null;
  /** The edit or hunk within its own action, from 0. */
  edit_index: number | null;
  /** The lines concerned, in the file as this edit saw it. */
  lines?: LineRange;
  /** The file's real text at and around `lines`, capped. */
  excerpt?: { start_line: number; text: string };
  /** For `differs` and the forgivable causes: the model's text, and the passage that it came nearest to. */
  nearest?: { sent: string; real: string };
  /** For `repeated`: each match, with an edit that picks it. */
  candidates?: { line: number; edit: Edit | null }[];
  fix?: Fix;
}

/** A failure that does not yet say which action it belongs to. */
export type Miss = Omit<Failure, "path" | "action_index" | "edit_index">;

/** A failure within one action. */
export type Fault = Miss & { edit_index: number | null };

/** A fault of a whole action. */
export function faultOf({ code, message }: Problem, cause: Cause | null = null): Fault {
  return { code, message, cause, edit_index: null };
}
