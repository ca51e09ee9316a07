import { ACTION_KINDS, type ActionKind, destinationOf } from "../../protocol/action-kinds";
import type { Action } from "../../protocol/reply";
import type { Change } from "../change";
import { type PatchHead, readHead } from "../patch/patch-head";

/** What an action really does. That is its kind, except for a patch whose headers create, delete or move its file. */
export interface Intent {
  action: Action;
  /** The action's place in its reply. */
  index: number;
  /** The kind that it amounts to: a patch from `/dev/null` is a CREATE_FILE. */
  kind: ActionKind;
  op: Change["op"];
  /** Where it moves its file, as written. */
  to: string | null;
  head: PatchHead | null;
}

const KIND_OF_EFFECT = { update: "PATCH_FILE", create: "CREATE_FILE", delete: "DELETE_FILE" } as const;

export function intentOf(action: Action, index: number): Intent {
  const read = action.kind === "PATCH_FILE" ? readHead(action.patch, action.path) : null;
  const head = read?.ok ? read.value : null;
  const to = head?.effect === "update" ? head.to : destinationOf(action);
  const kind = to !== null ? "MOVE_FILE" : head ? KIND_OF_EFFECT[head.effect] : action.kind;
  return { action, index, kind, op: ACTION_KINDS[kind].op, to, head };
}

/** Whether it reads the text of the file at its path, rather than only moving or deleting that file. */
export function needsText({ action, head }: Intent): boolean {
  return head
    ? head.bodyRow !== null || head.effect === "create" || (head.effect === "update" && head.to === null)
    : ACTION_KINDS[action.kind].op === "write";
}
