import { ACTION_KINDS } from "../../protocol/action-kinds";
import { normalizePath } from "../../protocol/paths";
import type { Action } from "../../protocol/reply";
import { type Failure, failureOf } from "../failure";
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
export function isJoined(a: Action, b: Action): boolean {
  if (a.kind !== "EDIT_FILE" || b.kind !== "EDIT_FILE" || pathOf(a) !== pathOf(b)) return false;
  return a.base_sha256?.toLowerCase() === b.base_sha256?.toLowerCase();
}

function pathOf({ path }: Action): string {
  const normal = normalizePath(path);
  return normal.ok ? normal.value : path;
}

/** The conflict of an action with an earlier one, or with the deletion of a folder around it, whenever that comes. */
export function checkConflicts(claim: Claim, claims: Claim[]): Failure | null {
  for (const other of claims) {
    const reason = other === claim ? null : conflictBetween(claim, other);
    if (reason) return failureOf({ code: "ERR_ACTION_CONFLICT", message: `Action ${other.index + 1} ${reason}.` });
  }
  return null;
}

function conflictBetween(claim: Claim, other: Claim): string | null {
  const [own, others] = [ACTION_KINDS[claim.action.kind], ACTION_KINDS[other.action.kind]];
  if (others.op === "delete_folder" && isInside(claim, other)) {
    return `deletes the folder ${other.path}, which this path lies in; drop one of the two`;
  }
  if (other.index > claim.index) return null;
  if (claim.names.some((name) => other.names.includes(name))) {
    const isSameFolder = own.op === "make_folder" && others.op === "make_folder";
    return isSameFolder || isJoined(other.action, claim.action)
      ? null
      : `already touches ${other.path}; join the two into one`;
  }
  if (others.makesFile && isInside(claim, other)) {
    return `makes ${other.path} a file, where this path needs a folder; rename one of the two`;
  }
  if (own.makesFile && isInside(other, claim)) {
    return `needs ${claim.path} to be a folder, for ${other.path}; rename one of the two`;
  }
  // A link that is being deleted can't also be the way to something else.
  const isCutOff = (link: Claim, inner: Claim): boolean =>
    ACTION_KINDS[link.action.kind].op === "delete_file" && link.names.length > 1 && isInside(inner, link);
  return isCutOff(other, claim) || isCutOff(claim, other)
    ? `touches ${other.path}, on the same path; drop one of the two`
    : null;
}

function isInside(inner: Claim, outer: Claim): boolean {
  return inner.names.some((name) =>
    outer.names.some((folder) => name[folder.length] === "/" && name.startsWith(folder)),
  );
}
