import { ACTION_KINDS } from "../../protocol/action-kinds";
import { pathOf } from "../../protocol/paths";
import type { Action } from "../../protocol/reply";
import { isBelow } from "../change";
import { type Failure, failureOf } from "../failure";
import { asAbsent } from "../snapshot";
import type { Place } from "./intent";

/** Whether `b` carries on the edits of `a`, rather than competing with them. */
export function isJoined(a: Action, b: Action): boolean {
  if (a.kind !== "EDIT_FILE" || b.kind !== "EDIT_FILE" || pathOf(a) !== pathOf(b)) return false;
  return a.base_sha256?.toLowerCase() === b.base_sha256?.toLowerCase();
}

/** Marks the places that make something at or below the old path of an earlier move, and gives them all back. */
export function markFreed(places: Place[]): Place[] {
  for (const place of places) {
    const { intent, isDestination, snapshot } = place;
    if (!isDestination && intent.kind !== "CREATE_FILE" && intent.kind !== "CREATE_DIR") continue;
    place.isFreed = places.some((move) => move.intent.index < intent.index && takesAlong(move, place));
    // What lay there is no obstacle, and no text to start from.
    const isBarred = snapshot.entry.type === "protected" || snapshot.entry.type === "outside";
    if (place.isFreed && !isBarred) place.snapshot = asAbsent(snapshot);
  }
  return places;
}

/** The conflict of an action with an earlier one, or with the deletion or move of a folder around it, whenever that comes. */
export function checkConflicts(place: Place, places: Place[]): Failure | null {
  for (const other of places) {
    if (other.intent === place.intent) continue;
    const reason = conflictWithFolder(place, other, places) ?? conflictWithEarlier(place, other);
    if (reason)
      return failureOf({ code: "ERR_ACTION_CONFLICT", message: `Action ${other.intent.index + 1} ${reason}.` });
  }
  return null;
}

function conflictWithFolder(place: Place, folder: Place, places: Place[]): string | null {
  if (!isInside(place, folder)) return null;
  const makes = place.isDestination || place.isFile || place.intent.op === "make_folder";
  if (folder.intent.op === "delete_folder") {
    const movesOut = !makes && places.some((move) => isInside(move, folder) && takesAlong(move, place));
    return movesOut ? null : `deletes the folder ${folder.path}, which this path lies in; drop one of the two`;
  }
  const isLeftBehind = makes && !place.isFreed && takesAlong(folder, place);
  return isLeftBehind ? `moves ${folder.path} away; make this under the folder's new path` : null;
}

function conflictWithEarlier(place: Place, other: Place): string | null {
  // What is made at a freed path never meets what lay there before.
  if (other.intent.index > place.intent.index || place.isFreed !== other.isFreed) return null;
  const editsNewName = [place, other].some(isEdit) && place.isDestination !== other.isDestination;
  if (isSame(place, other)) {
    if (goTogether(other, place)) return null;
    return `already touches ${other.path}; ${editsNewName ? "edit a moved file under its old path" : "join the two into one"}`;
  }
  const twin = twinFolder(place.path, other.path);
  if (twin && place.isNew && other.isNew) {
    return `spells the folder ${twin} with other code points; use one spelling for both`;
  }
  if (editsNewName && other.isDestination && isInside(place, other)) {
    return `moves a folder to ${other.path}; edit a moved file under its old path`;
  }
  if (other.isFile && isInside(place, other)) {
    return `makes ${other.path} a file, where this path needs a folder; rename one of the two`;
  }
  if (place.isFile && isInside(other, place)) {
    return `needs ${place.path} to be a folder, for ${other.path}; rename one of the two`;
  }
  // A link that is being deleted can't also be the way to something else.
  const isCutOff = (link: Place, inner: Place): boolean =>
    link.intent.op === "delete_file" && link.names.length > 1 && isInside(inner, link);
  return isCutOff(other, place) || isCutOff(place, other)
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

/** Whether two places on one thing are parts of one change. */
function goTogether(a: Place, b: Place): boolean {
  if (a.intent.op === "make_folder" && b.intent.op === "make_folder") return true;
  if (a.path !== b.path || a.isDestination !== b.isDestination) return false;
  const goesWithMove = (move: Place, part: Place): boolean =>
    move.intent.action.kind === "MOVE_FILE" && (isEdit(part) || (part.intent.head !== null && isSameMove(move, part)));
  return goesWithMove(a, b) || goesWithMove(b, a) || isJoined(a.intent.action, b.intent.action);
}

/** A reply may say one move twice: as an action, and in a patch's headers. */
function isSameMove({ intent: a }: Place, { intent: b }: Place): boolean {
  return a.to === b.to && pathOf(a.action) === pathOf(b.action);
}

function isEdit({ intent }: Place): boolean {
  return ACTION_KINDS[intent.kind].part !== null;
}

/** Whether `move` is the source of a move, and the other path is that source or lies in it. */
function takesAlong(move: Place, place: Place): boolean {
  return move.intent.op === "move" && !move.isDestination && (isSame(place, move) || isInside(place, move));
}

function isSame(a: Place, b: Place): boolean {
  return a.names.some((name) => b.names.includes(name));
}

function isInside(inner: Place, outer: Place): boolean {
  return inner.names.some((name) => outer.names.some((folder) => isBelow(name, folder)));
}
