import type { Action, Edit } from "../../protocol/reply";
import type { Problem } from "../../protocol/result";
import type { JsonObject } from "../../traces/loose-json";
import type { AgentHook } from "../hook/agent-hook";

/** What it takes to judge an agent's calls. agent.ts adds how to find and read its logs. */
export interface AgentRules {
  /** As in `--from NAME`, and a trace's `source`. */
  name: string;
  /** As its makers write it. */
  title: string;
  /** Its tools that edit files, by name. One gives null for a call that is no edit, as most shell commands are. */
  tools: Record<string, (input: JsonObject) => Asked | null>;
  /** The words in the first line of its errors, in the order in which they are tried. */
  errors: [ErrorReason, RegExp][];
  /** What its model calls the two texts of a replacement, for the sentences of a diagnosis. */
  terms: { before: string; after: string };
  /** What it makes of one replacement, if it takes more than an exact match. Null is a miss. Texts have LF endings. */
  replace?(text: string, edit: Edit): Edited | null;
  /** Whether a call has one id in its log and its hook. With `if_long`, it takes whatever id the model gave. */
  hasStableIds: boolean | "if_long";
  /** Its log has each file's BOM and CRLF. Most agents take them off before the model sees the text. */
  logsLineEndings?: boolean;
  /** It sends files to the model without a word in its log, so nobody can tell which lines the model saw. */
  hidesReads?: boolean;
  hook?: AgentHook;
}

/** What a tool call asks for. */
export interface Asked {
  /** They carry no hash, and a whole-file write is a CREATE_FILE whether or not the file was there. */
  actions: Action[];
  /** Why the call could not be read. */
  problem?: Problem;
}

/** `no_anchor` is the line after a hunk's `@@`. A `discarded` call was never tried on its file. */
export type ErrorReason =
  | "no_anchor"
  | "not_found"
  | "repeated"
  | "stale"
  | "not_read"
  | "no_change"
  | "no_file"
  | "exists"
  | "malformed"
  | "discarded";

export interface Edited {
  text: string;
  /** The places where the agent took the first of several matches. */
  guesses: { line: number; matches: number }[];
}
