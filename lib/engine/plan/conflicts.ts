import { ACTION_KINDS } from "../../protocol/action-kinds";
import { normalizePath } from "../../protocol/paths";
import type { Action } from "../../protocol/reply";
import { isBelow } from "../change";
import { type Failure, failureOf } from "../failure";
import type { Snapshot } from "../snapshot";
import type { Intent } from "./intent";

/** A path that an action touches. `names` adds the path's aliases through links. A move has two: source and destination. */
export interface Claim {
  intent: Intent;
  path: string;
  names: string[];
  isDestination: boolean;
  /** Nothing lies there, in any spelling. */
  isNew: boolean;
  /** It makes something at a path that an earlier move has freed. */
  isFreed: boolean;
  /** It is sure to be a file afterwards. Only the source's snapshot tells that of a move's destination. */
  isFile: boolean;
}

/** Without a snapshot, a path is known only by its own name. */
export function claimOf(intent: Intent, path: string, isDestination: boolean, snapshot?: Snapshot): Claim {
  const names = new Set([path, snapshot?.real_path ?? path, snapshot?.link?.path ?? path]);
  // Two new names that differ only in their Unicode form would be twins.
  if (snapshot?.entry.type === "absent") names.add(snapshot.real_path.normalize());
  const isNew = snapshot?.entry.type === "absent" && snapshot.respelled === undefined;
  return {
    intent,
    path,
    names: [...names],
    isDestination,
    isNew,
    isFreed: false,
    isFile: ACTION_KINDS[intent.kind].makesFile,
  };
}

/** Whether `b` carries on the edits of `a`, rather than competing with them. */
export function isJoined(a: Action, b: Action): boolean {
  if (a.kind !== "EDIT_FILE" || b.kind !== "EDIT_FILE" || pathOf(a) !== pathOf(b)) return false;
  return a.base_sha256?.toLowerCase() === b.base_sha256?.toLowerCase();
}

function pathOf({ path }: Action): string {
  const normal = normalizePath(path);
  return normal.ok ? normal.value : path;
}

/** Whether a claim makes something at or below the old path of an earlier move. */
export function isFreed(claim: Claim, claims: Claim[]): boolean {
  const { intent, isDestination } = claim;
  if (!isDestination && intent.kind !== "CREATE_FILE" && intent.kind !== "CREATE_DIR") return false;
  return claims.some((move) => move.intent.index < intent.index && takesAlong(move, claim));
}

/** The conflict of an action with an earlier one, or with the deletion or move of a folder around it, whenever that comes. */
export function checkConflicts(claim: Claim, claims: Claim[]): Failure | null {
  for (const other of claims) {
    if (other.intent === claim.intent) continue;
    const reason = conflictWithFolder(claim, other, claims) ?? conflictWithEarlier(claim, other);
    if (reason)
      return failureOf({ code: "ERR_ACTION_CONFLICT", message: `Action ${other.intent.index + 1} ${reason}.` });
  }
  return null;
}

function conflictWithFolder(claim: Claim, folder: Claim, claims: Claim[]): string | null {
  if (!isInside(claim, folder)) return null;
  const makes = claim.isDestination || claim.isFile || claim.intent.op === "make_folder";
  if (folder.intent.op === "delete_folder") {
    const movesOut = !makes && claims.some((move) => isInside(move, folder) && takesAlong(move, claim));
    return movesOut ? null : `deletes the folder ${folder.path}, which this path lies in; drop one of the two`;
  }
  const isLeftBehind = makes && !claim.isFreed && takesAlong(folder, claim);
  return isLeftBehind ? `moves ${folder.path} away; make this under the folder's new path` : null;
}

function conflictWithEarlier(claim: Claim, other: Claim): string | null {
  // What is made at a freed path never meets what lay there before.
  if (other.intent.index > claim.intent.index || claim.isFreed !== other.isFreed) return null;
  const editsNewName = [claim, other].some(isEdit) && claim.isDestination !== other.isDestination;
  if (isSame(claim, other)) {
    if (goTogether(other, claim)) return null;
    return `already touches ${other.path}; ${editsNewName ? "edit a moved file under its old path" : "join the two into one"}`;
  }
  const twin = twinFolder(claim.path, other.path);
  if (twin && claim.isNew && other.isNew) {
    return `spells the folder ${twin} with other code points; use one spelling for both`;
  }
  if (editsNewName && other.isDestination && isInside(claim, other)) {
    return `moves a folder to ${other.path}; edit a moved file under its old path`;
  }
  if (other.isFile && isInside(claim, other)) {
    return `makes ${other.path} a file, where this path needs a folder; rename one of the two`;
  }
  if (claim.isFile && isInside(other, claim)) {
    return `needs ${claim.path} to be a folder, for ${other.path}; rename one of the two`;
  }
  // A link that is being deleted can't also be the way to something else.
  const isCutOff = (link: Claim, inner: Claim): boolean =>
    link.intent.op === "delete_file" && link.names.length > 1 && isInside(inner, link);
  return isCutOff(other, claim) || isCutOff(claim, other)
    ? `touches ${other.path}, on the same path; drop one of the two`
    : null;
}

/** The first folder that two paths both name, but in different Unicode forms. */
function twinFolder(path: string, otherPath: string): string | undefined {
  const others = otherPath.split("/");
  const differing = path.split("/").findIndex((segment, index) => segment !== others[index]);
  const [own, other] = [path.split("/")[differing], others[differing]];
  return own?.normalize() === other?.normalize() ? other : undefined;
}

/** Whether two claims on one thing are parts of one change. */
function goTogether(a: Claim, b: Claim): boolean {
  if (a.intent.op === "make_folder" && b.intent.op === "make_folder") return true;
  if (a.path !== b.path || a.isDestination !== b.isDestination) return false;
  const goesWithMove = (move: Claim, part: Claim): boolean =>
    move.intent.action.kind === "MOVE_FILE" && (isEdit(part) || (part.intent.head !== null && isSameMove(move, part)));
  return goesWithMove(a, b) || goesWithMove(b, a) || isJoined(a.intent.action, b.intent.action);
}

/** A reply may say one move twice: as an action, and in a patch's headers. */
function isSameMove({ intent: a }: Claim, { intent: b }: Claim): boolean {
  return a.to === b.to && pathOf(a.action) === pathOf(b.action);
}

function isEdit({ intent }: Claim): boolean {
  return ACTION_KINDS[intent.kind].part !== null;
}

/** Whether `move` is the source of a move, and the other path is that source or lies in it. */
function takesAlong(move: Claim, claim: Claim): boolean {
  return move.intent.op === "move" && !move.isDestination && (isSame(claim, move) || isInside(claim, move));
}

function isSame(a: Claim, b: Claim): boolean {
  return a.names.some((name) => b.names.includes(name));
}

function isInside(inner: Claim, outer: Claim): boolean {
  return inner.names.some((name) => outer.names.some((folder) => isBelow(name, folder)));
}
