import { type Change, targetsOfChange } from "../../engine/change";
import { readSnapshots } from "../read/read-snapshots";
import type { WriteRequest } from "../transaction/apply-changes";
import type { Disk } from "../transaction/disk";
import { reverseLast } from "../transaction/undo";
import type { Workspace } from "../workspace";

const KINDS = { delete_file: "DELETE_FILE", make_folder: "CREATE_DIR", delete_folder: "DELETE_DIR" } as const;

/** By path: a file's new text, or another operation. */
export type Wishes = Record<string, string | { op: keyof typeof KINDS } | { op: "move"; to: string; text?: string }>;

export const DELETE_FILE = { op: "delete_file" } as const;
export const MAKE_FOLDER = { op: "make_folder" } as const;
export const DELETE_FOLDER = { op: "delete_folder" } as const;

/** A request as a preview of the workspace would make it now. */
export function requestFor(workspace: Workspace, id: string, wishes: Wishes, command?: string): WriteRequest {
  const changes = Object.entries(wishes).map(([path, wish]): Change => {
    const base = { path, notes: [], warnings: [] };
    if (typeof wish === "string") return { ...base, op: "write", kind: "UPDATE_FILE", text: wish };
    if (wish.op === "move") return { ...base, ...wish, kind: "MOVE_FILE" };
    return { ...base, op: wish.op, kind: KINDS[wish.op] };
  });
  const targets = changes.flatMap(targetsOfChange);
  const check = command ? { command, timeoutSec: 100 } : null;
  return { id, changes, expected: readSnapshots(workspace, targets), check };
}

export const undo = (workspace: Workspace, id?: string, disk?: Disk) => reverseLast(workspace, "undo", id, disk);
export const redo = (workspace: Workspace, id?: string, disk?: Disk) => reverseLast(workspace, "redo", id, disk);
