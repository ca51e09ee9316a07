import type { Action } from "../../protocol/reply";
import { type Fault, faultOf } from "../failure";
import type { Snapshot } from "../snapshot";

/** An action whose path is valid, with every name of the thing that it touches. */
export interface Claim {
  index: number;
  action: Action;
  path: string;
  names: string[];
}

/** Without a snapshot, an action is known only by the path that it gives. */
export function claimOf(index: number, action: Action, path: string, snapshot?: Snapshot): Claim {
  const names = new Set([path, snapshot?.real_path ?? path, snapshot?.link?.path ?? path]);
  return { index, action, path, names: [...names] };
}

/** Whether `b` carries on the edits of `a`, rather than competing with them. */
export function isJoined(a: Pick<Claim, "action" | "path">, b: Pick<Claim, "action" | "path">): boolean {
  if (a.action.kind !== "EDIT_FILE" || b.action.kind !== "EDIT_FILE" || a.path !== b.path) return false;
  return a.action.base_sha256?.toLowerCase() === b.action.base_sha256?.toLowerCase();
}

/** The conflict of an action with an earlier one, or with the deletion of a folder around it, whenever that comes. */
export function checkConflicts(claim: Claim, claims: Claim[]): Fault | null {
  for (const other of claims) {
    const reason = other === claim ? null : conflictBetween(claim, other);
    if (reason) return faultOf({ code: "ERR_ACTION_CONFLICT", message: `Action ${other.index + 1} ${reason}.` });
  }
  return null;
}

function conflictBetween(claim: Claim, other: Claim): string | null {
  if (other.action.kind === "DELETE_DIR" && isInside(claim, other)) {
    return `deletes the folder ${other.path}, which this path lies in; drop one of the two`;
  }
  if (other.index > claim.index) return null;
  if (claim.names.some((name) => other.names.includes(name))) {
    const isSameFolder = claim.action.kind === "CREATE_DIR" && other.action.kind === "CREATE_DIR";
    return isSameFolder || isJoined(other, claim) ? null : `already touches ${other.path}; join the two into one`;
  }
  if ("content" in other.action && isInside(claim, other)) {
    return `makes ${other.path} a file, where this path needs a folder; rename one of the two`;
  }
  if ("content" in claim.action && isInside(other, claim)) {
    return `needs ${claim.path} to be a folder, for ${other.path}; rename one of the two`;
  }
  // A link that is being deleted can't also be the way to something else.
  const isCutOff = (link: Claim, inner: Claim): boolean =>
    link.action.kind === "DELETE_FILE" && link.names.length > 1 && isInside(inner, link);
  return isCutOff(other, claim) || isCutOff(claim, other)
    ? `touches ${other.path}, on the same path; drop one of the two`
    : null;
}

function isInside(inner: Claim, outer: Claim): boolean {
  return inner.names.some((name) =>
    outer.names.some((folder) => name[folder.length] === "/" && name.startsWith(folder)),
  );
}
