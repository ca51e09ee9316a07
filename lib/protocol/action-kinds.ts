import type { ErrorCode } from "./error-codes";
import type { Action, Edit, ProtocolVersion } from "./reply";

export type ActionKind = Action["kind"];

/** An action that names the version of the file that it was written for. */
export type HashedAction = Extract<Action, { kind: "EDIT_FILE" | "PATCH_FILE" }>;

interface KindRules {
  /** The first protocol that has the kind. */
  since: ProtocolVersion;
  /** What it does on disk. */
  op: "write" | "move" | "delete_file" | "make_folder" | "delete_folder";
  /** Whether its path is a file afterwards, even where there was none. */
  makesFile: boolean;
  /** What a failure's `edit_index` counts. A kind that has parts needs a `base_sha256`. */
  part: "edit" | "hunk" | null;
}

const PLAIN = { since: 1, makesFile: false, part: null } as const;

/**
 * What each kind of action is. Code decides by this table and the functions below it, or by naming every kind, so that
 * the compiler lists what a new kind needs.
 */
export const ACTION_KINDS = {
  CREATE_FILE: { ...PLAIN, op: "write", makesFile: true },
  UPDATE_FILE: { ...PLAIN, op: "write", makesFile: true },
  DELETE_FILE: { ...PLAIN, op: "delete_file" },
  CREATE_DIR: { ...PLAIN, op: "make_folder" },
  DELETE_DIR: { ...PLAIN, op: "delete_folder" },
  PATCH_FILE: { ...PLAIN, since: 2, op: "write", part: "hunk" },
  EDIT_FILE: { ...PLAIN, since: 3, op: "write", part: "edit" },
  MOVE_FILE: { ...PLAIN, since: 2, op: "move" },
} as const satisfies Record<ActionKind, KindRules>;

/** The kinds that a protocol has. */
export function kindsOf(protocol: ProtocolVersion): ActionKind[] {
  return (Object.keys(ACTION_KINDS) as ActionKind[]).filter((kind) => ACTION_KINDS[kind].since <= protocol);
}

export function isHashed(action: Action): action is HashedAction {
  return ACTION_KINDS[action.kind].part !== null;
}

/** The codes for a malformed `base_sha256`, and for one that is not the file's. Any kind may be sent with one. */
export function hashCodesOf(kind: ActionKind): { invalid: ErrorCode; stale: ErrorCode } {
  return ACTION_KINDS[kind].part === "hunk"
    ? { invalid: "ERR_BASE_SHA256_INVALID", stale: "ERR_BASE_MISMATCH" }
    : { invalid: "ERR_EDIT_BASE_SHA256_INVALID", stale: "ERR_EDIT_BASE_MISMATCH" };
}

export function editsOf(action: Action): Edit[] {
  return action.kind === "EDIT_FILE" ? (action.edits ?? []) : [];
}

/** The whole text that an action brings: a file's content, or a patch. */
export function payloadOf(action: Action): { field: string; text: string } | null {
  if (action.kind === "PATCH_FILE") return { field: "patch", text: action.patch };
  if (action.kind === "CREATE_FILE" || action.kind === "UPDATE_FILE") return { field: "content", text: action.content };
  action.kind satisfies "EDIT_FILE" | "MOVE_FILE" | "DELETE_FILE" | "CREATE_DIR" | "DELETE_DIR";
  return null;
}

/** The second path of an action that has one, as written. A patch's headers are not read: see `intentOf`. */
export function destinationOf(action: Action): string | null {
  if (action.kind === "MOVE_FILE") return action.to;
  action.kind satisfies
    | HashedAction["kind"]
    | "CREATE_FILE"
    | "UPDATE_FILE"
    | "DELETE_FILE"
    | "CREATE_DIR"
    | "DELETE_DIR";
  return null;
}

export function isAboutFolder(kind: ActionKind): boolean {
  const { op } = ACTION_KINDS[kind];
  return op === "make_folder" || op === "delete_folder";
}

/** What a failure's `edit_index` counts, where its code is at hand but not its action. */
export function partOfCode(code: string): string {
  return code.startsWith("ERR_PATCH_") ? "hunk" : "edit";
}
