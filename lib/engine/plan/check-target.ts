import { ACTION_KINDS } from "../../protocol/action-kinds";
import type { ErrorCode } from "../../protocol/error-codes";
import { isProtectedPath, refuseProtected } from "../../protocol/paths";
import type { ProtocolVersion } from "../../protocol/reply";
import { isBelow } from "../change";
import { type Failure, failureOf } from "../failure";
import { checkNames } from "../patch/check-names";
import type { Entry, Snapshot, Snapshots } from "../snapshot";
import { viewOf } from "../text/file-text";
import { checkConflicts } from "./conflicts";
import { endsInSlash, inAction, needsText, type Place, type Places } from "./intent";

export interface PlanOptions {
  protocol: ProtocolVersion;
  normalizeEol: boolean;
  /** Overrules suspicions, which then become warnings. */
  force?: boolean;
  /** The hashes of the files that the model was shown whole, by path. Only a session gives it. */
  shownWhole?: Record<string, string>;
}

const EDIT_INSTEAD = "edit it, or choose another path";

/** The first thing that is wrong with where an action would act, under the path that it concerns. */
export function checkPlaces(own: Places, all: Place[], snapshots: Snapshots, options: PlanOptions): Failure | null {
  const checks: ((place: Place) => Failure | null)[] = [
    checkAccess,
    (place) => checkConflicts(place, all),
    (place) => (place.isDestination ? checkNotInside(own[0], place) : null),
    (place) => checkReachable(place) ?? (place.isDestination ? checkDestination(place) : checkEntry(place, options)),
    checkWritable,
    ({ intent, path, isDestination }) =>
      intent.head && !isDestination ? checkNames(intent.head, path, snapshots) : null,
    (place) => (options.force ? null : suspectPrefix(place)),
  ];
  for (const check of checks) {
    for (const place of own) {
      const failure = check(place);
      if (failure) return inAction(failure, place, place.intent.index);
    }
  }
  return null;
}

export function suspectPrefix({ path, snapshot }: Place): Failure | null {
  if (!snapshot.has_diff_prefix) return null;
  const message = `${path} would make a folder \`${path[0]}\` that looks like a diff's prefix; the path that is meant is likely ${path.slice(2)}.`;
  return failureOf({ code: "ERR_EDIT_SUSPICIOUS", message }, "bad_text");
}

function checkNotInside(source: Place, { path, snapshot }: Place): Failure | null {
  if (source.snapshot.entry.type !== "folder" || !isBelow(snapshot.real_path, source.snapshot.real_path)) return null;
  const message = `${path} lies inside ${source.path}, and a folder can't move into itself; move what it holds.`;
  return refused("ERR_ACTION_CONFLICT", message);
}

/** Whether a valid path, once its links are followed, leads somewhere that may be touched. */
function checkAccess({ intent: { op }, path, snapshot: { entry, real_path, link } }: Place): Failure | null {
  if (entry.type === "outside")
    return refused("ERR_INVALID_PATH", `${path} leads out of the workspace through a link.`);
  if (entry.type === "protected" || isProtectedPath(real_path)) {
    return failureOf(refuseProtected(real_path === path ? `${path} is` : `${path} leads to a path that is`));
  }
  if ((op !== "delete_folder" && op !== "move") || entry.type !== "folder" || link) return null;
  const held = entry.items.find((item) => item.type === "protected" || isProtectedPath(item.path));
  return held ? failureOf(refuseProtected(`${path} holds ${held.path}, which is`)) : null;
}

/** Found at the preview, so that nobody reviews a change that can't be written. */
function checkWritable({ intent: { op }, path, snapshot: { entry, link, read_only } }: Place): Failure | null {
  const leavesItAlone = op === "make_folder" ? entry.type === "folder" : link !== undefined && op !== "write";
  if (!read_only || leavesItAlone) return null;
  return refused("ERR_IO", `${path} can't be changed: ${read_only}. Make it writable, then try again.`);
}

/** Whether what lies at the path is what the action needs. */
function checkEntry({ intent, path, snapshot }: Place, rules: PlanOptions): Failure | null {
  const { entry, link } = snapshot;
  switch (intent.kind) {
    case "CREATE_FILE":
      if (isEmptyFile(snapshot)) return checkRewritable(path, entry);
      if (!intent.head || entry.type !== "text") return checkVacant(path, snapshot);
      return refused(
        "ERR_PATCH_APPLY_FAILED",
        `The patch makes a new file, but ${path} has text already; send a diff against that text.`,
      );
    case "CREATE_DIR":
      return entry.type === "folder" ? null : checkVacant(path, snapshot);
    case "UPDATE_FILE":
      if (entry.type === "absent" || entry.type === "blocked")
        return checkVacant(path, { ...snapshot, link: undefined });
      return (
        (entry.type === "folder" || isEmptyFile(snapshot) ? null : checkUpdate(path, entry, rules)) ??
        checkRewritable(path, entry)
      );
    case "DELETE_FILE":
      if (needsText(intent)) return checkText(path, entry);
      if (link) return null;
      if (entry.type === "folder") return refused("ERR_FILE_NOT_FOUND", `${path} is a folder; use DELETE_DIR.`);
      return checkRegularFile(path, entry);
    case "DELETE_DIR":
      return checkWholeFolder(path, snapshot);
    case "MOVE_FILE":
      if (link)
        return refused("ERR_SPECIAL_FILE", `${path} is a link, which may lead elsewhere once moved; move it by hand.`);
      if (needsText(intent)) return checkRewritable(path, entry);
      if (entry.type === "folder" || endsInSlash(intent.action.path)) return checkWholeFolder(path, snapshot);
      return entry.type === "large" ? null : checkRegularFile(path, entry);
    case "PATCH_FILE":
    case "EDIT_FILE":
      return checkRewritable(path, entry);
  }
}

/** Whether a file may be moved to a path. */
function checkDestination({ path, snapshot }: Place): Failure | null {
  return snapshot.entry.type === "folder"
    ? checkVacant(path, snapshot, "give the whole new path, with its own name")
    : checkVacant(path, snapshot, "a move never overwrites, so choose another path");
}

/** Whether the path can be read, and is spelled as the disk has it. */
function checkReachable({ intent: { kind }, path, snapshot, isDestination }: Place): Failure | null {
  const { entry, respelled, has_diff_prefix } = snapshot;
  if (entry.type === "unreadable") return refused("ERR_IO", `${path} can't be read: ${entry.reason}`);
  const makes = isDestination || ACTION_KINDS[kind].makesFile || kind === "CREATE_DIR";
  if (respelled !== undefined) {
    const message = `${path} looks like a name on disk, which spells its accents or marks with other code points; copy that name.`;
    const failure = failureOf({ code: makes ? "ERR_FILE_EXISTS" : "ERR_FILE_NOT_FOUND", message }, "lookalike");
    return { ...failure, path_fix: respelled };
  }
  if (!has_diff_prefix || makes) return null;
  return refused("ERR_FILE_NOT_FOUND", `There is nothing at ${path}; drop the diff's prefix, \`${path.slice(0, 2)}\`.`);
}

/** Writing over it loses nothing. */
function isEmptyFile({ entry }: Snapshot): boolean {
  return entry.type === "text" && entry.size <= 3 && viewOf(entry.text) === "";
}

function checkVacant(path: string, { entry, link }: Snapshot, advice = EDIT_INSTEAD): Failure | null {
  if (entry.type === "blocked") {
    return refused("ERR_FILE_EXISTS", `${entry.by} is a file, where ${path} needs a folder; choose another path.`);
  }
  if (entry.type === "absent" && !link) return null;
  return refused("ERR_FILE_EXISTS", `${path} already exists; ${advice}.`);
}

function checkUpdate(path: string, entry: Entry, { protocol, shownWhole }: PlanOptions): Failure | null {
  if (protocol >= 2) {
    const instead = protocol === 2 ? "PATCH_FILE" : "EDIT_FILE or PATCH_FILE";
    return refused(
      "ERR_V2_UPDATE_EXISTING_FORBIDDEN",
      `${path} exists, so v${protocol} won't overwrite it; use ${instead}.`,
    );
  }
  if (!shownWhole || ("sha256" in entry && shownWhole[path] === entry.sha256)) return null;
  const reason = Object.hasOwn(shownWhole, path)
    ? "has changed since the model saw it"
    : "was not shown whole to the model";
  return refused(
    "ERR_UPDATE_WITHOUT_BASE",
    `${path} ${reason}, so rewriting it could lose text; read all of it first.`,
  );
}

function checkWholeFolder(path: string, { entry, link }: Snapshot): Failure | null {
  if (entry.type !== "folder") return refused("ERR_FILE_NOT_FOUND", `There is no folder at ${path}; correct the path.`);
  const special = link ? undefined : entry.items.find((item) => item.type === "special");
  if (!special) return null;
  return refused(
    "ERR_SPECIAL_FILE",
    `${special.path} is not a regular file, and could not be restored; remove it by hand.`,
  );
}

function checkRegularFile(path: string, entry: Entry): Failure | null {
  if (entry.type === "absent" || entry.type === "blocked") {
    return refused("ERR_FILE_NOT_FOUND", `There is no file at ${path}; correct the path.`);
  }
  if (entry.type === "too_large" || entry.type === "large")
    return refused("ERR_FILE_TOO_LARGE", `${path} is over 16 MiB; change it by hand.`);
  if (entry.type === "text" || entry.type === "binary") return null;
  return refused("ERR_SPECIAL_FILE", `${path} is ${entry.type === "folder" ? "a folder, " : ""}not a regular file.`);
}

function checkRewritable(path: string, entry: Entry): Failure | null {
  if ("hard_links" in entry && entry.hard_links > 1) {
    const message = `${path} has ${entry.hard_links} hard links, which rewriting it would split; replace it with a copy.`;
    return refused("ERR_SPECIAL_FILE", message);
  }
  return checkText(path, entry);
}

function checkText(path: string, entry: Entry): Failure | null {
  if (entry.type !== "binary") return checkRegularFile(path, entry);
  const message = `${path} is not UTF-8 text; convert it to UTF-8 first.`;
  return failureOf({ code: "ERR_NON_UTF8_FILE", message }, "encoding");
}

function refused(code: ErrorCode, message: string): Failure {
  return failureOf({ code, message });
}
