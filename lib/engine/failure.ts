import type { Edit } from "../protocol/reply";
import type { Problem } from "../protocol/result";
import type { Cause } from "./diagnosis/causes";
import type { OriginNote } from "./origin/origins";
import type { LineRange } from "./text/lines";

export type { Cause, LineRange };

/** A rewritten edit that the engine has already run with success. Only a safe one may be used unasked. */
export interface Fix {
  safe: boolean;
  edit: Edit;
}

/** One of several matches, with an edit that picks it, if one can. */
export type Offer = { line: number; edit: Edit | null };

/** A problem of a reply, with its place in that reply, its cause and the evidence. */
export interface Failure extends Problem, Partial<OriginNote> {
  /** Null where the code says it all, as for a bad path. */
  cause: Cause | null;
  /** Null for a failure of the whole reply. */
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
  /** For `repeated`: each match. */
  candidates?: Offer[];
  fix?: Fix;
  /** Where only parts of the file are known: those parts. A log may not tell where one starts. */
  passages?: { start_line: number | null; text: string }[];
  /** The safe fix of a path that the disk spells with other code points: that spelling. */
  path_fix?: string;
}

export function hasSafeFix(failure: { fix?: { safe: boolean }; path_fix?: string }): boolean {
  return failure.path_fix !== undefined || failure.fix?.safe === true;
}

/** A failure with no place in a reply: that of the whole reply, or one that its caller has yet to place. */
export function failureOf({ code, message }: Problem, cause: Cause | null = null): Failure {
  return { code, cause, message, path: null, action_index: null, edit_index: null };
}
