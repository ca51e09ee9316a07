import { ACTION_KINDS, type ActionKind, destinationOf, isAboutFolder } from "../../protocol/action-kinds";
import { checkPath, normalizePath } from "../../protocol/paths";
import type { Action } from "../../protocol/reply";
import { shorten } from "../../protocol/unicode";
import type { Change } from "../change";
import { type Failure, failureOf } from "../failure";
import { type PatchHead, readHead } from "../patch/patch-head";
import type { Snapshot } from "../snapshot";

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

/** A valid path that an action touches, with what lies there. A move has two: its source and its destination. */
export interface Place {
  intent: Intent;
  path: string;
  snapshot: Snapshot;
  /** The path, and its aliases through links. */
  names: string[];
  isDestination: boolean;
  /** Nothing lies there, in any spelling. */
  isNew: boolean;
  /** It makes something at a path that an earlier move has freed. */
  isFreed: boolean;
  /** It is sure to be a file afterwards. */
  isFile: boolean;
}

/** The place of an action's path, and then that of any destination. */
export type Places = [own: Place, ...destination: Place[]];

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

/** An action's places, or the failure of its first path that has none. */
export function placesOf(intent: Intent, snapshotOf: (path: string) => Snapshot | undefined): Places | Failure {
  const paths = pathsOf(intent);
  if (!Array.isArray(paths)) return paths;
  const places: Place[] = [];
  for (const path of paths) {
    const snapshot = snapshotOf(path);
    if (!snapshot) {
      const failure = failureOf({ code: "ERR_IO", message: `${path} was not read, so it can't be changed.` });
      return inAction(failure, intent.action, intent.index);
    }
    const { real_path, link, entry, respelled } = snapshot;
    // Two new names that differ only in their Unicode form would be twins.
    const twin = entry.type === "absent" ? real_path.normalize() : path;
    const [source] = places;
    places.push({
      intent,
      path,
      snapshot,
      names: [...new Set([path, real_path, link?.path ?? path, twin])],
      isDestination: source !== undefined,
      isNew: entry.type === "absent" && respelled === undefined,
      isFreed: false,
      isFile: source ? source.snapshot.entry.type !== "folder" : ACTION_KINDS[intent.kind].makesFile,
    });
  }
  return places as Places;
}

/** An action's path and then any destination, each in its normal spelling; or the failure of the first bad one. */
export function pathsOf({ action, index, kind, op, to }: Intent): string[] | Failure {
  const paths: string[] = [];
  const namesFolder = isAboutFolder(kind) || (op === "move" && endsInSlash(action.path));
  for (const raw of to === null ? [action.path] : [action.path, to]) {
    const path = checkPath(raw, !namesFolder);
    if (!path.ok) return inAction(failureOf(path), { path: raw }, index);
    paths.push(path.value);
  }
  return paths;
}

export function endsInSlash(raw: string): boolean {
  return /[\\/]$/.test(raw);
}

/** Says which action a failure belongs to, and which of its paths. */
export function inAction(failure: Failure, action: Pick<Action, "path">, index: number): Failure {
  const normal = normalizePath(action.path);
  return { ...failure, path: normal.ok ? normal.value : shorten(action.path, 300).toWellFormed(), action_index: index };
}
