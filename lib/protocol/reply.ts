export type ProtocolVersion = 1 | 2 | 3;

export interface Edit {
  op?: string;
  anchor: string;
  before: string;
  after: string;
  occurrence?: number;
  /** Every match in the file is replaced, and the anchor is not used. */
  replace_all?: boolean;
}

export type Action =
  | { kind: "CREATE_FILE" | "UPDATE_FILE"; path: string; content: string }
  | { kind: "CREATE_DIR" | "DELETE_DIR"; path: string }
  | { kind: "DELETE_FILE"; path: string; base_sha256?: string }
  | { kind: "MOVE_FILE"; path: string; to: string; base_sha256?: string }
  | { kind: "PATCH_FILE"; path: string; base_sha256?: string; patch: string }
  | { kind: "EDIT_FILE"; path: string; base_sha256?: string; edits?: Edit[] };

export type ContextRequest =
  | { type: "read_file"; path: string; start_line?: number; end_line?: number }
  | { type: "search"; query: string; glob?: string }
  | { type: "logs"; source?: string; last_n?: number }
  | { type: "env" }
  | { type: "diff" }
  | { type: "check" };

export interface Reply {
  actions: Action[];
  summary: string;
  context_requests?: ContextRequest[];
  memory_patch?: Record<string, unknown>;
}
