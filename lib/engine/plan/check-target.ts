import { ACTION_KINDS } from "../../protocol/action-kinds";
import type { ErrorCode } from "../../protocol/error-codes";
import { isProtectedPath } from "../../protocol/paths";
import type { ProtocolVersion } from "../../protocol/reply";
import { type Failure, failureOf } from "../failure";
import type { Entry, Snapshot } from "../snapshot";
import { viewOf } from "../text/file-text";
import { endsInSlash, refuseProtected } from "./check-without-files";
import { type Intent, needsText } from "./intent";

/** What decides whether UPDATE_FILE may overwrite a file. */
export interface UpdateRules {
  protocol: ProtocolVersion;
  /** The hashes of the files that the model was shown whole, by path. Only a session gives it. */
  shownWhole?: Record<string, string>;
}

/** Whether a valid path, once its links are followed, leads somewhere that may be touched. */
export function checkAccess({ op }: Intent, path: string, { entry, real_path, link }: Snapshot): Failure | null {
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
export function checkWritable({ op }: Intent, path: string, { entry, link, read_only }: Snapshot): Failure | null {
  const leavesItAlone = op === "make_folder" ? entry.type === "folder" : link !== undefined && op !== "write";
  if (!read_only || leavesItAlone) return null;
  return refused("ERR_IO", `${path} can't be changed: ${read_only}. Make it writable, then try again.`);
}

/** Whether what lies at the path is what the action needs. */
export function checkEntry(intent: Intent, path: string, snapshot: Snapshot, rules: UpdateRules): Failure | null {
  const { entry, link } = snapshot;
  const { kind } = intent;
  const makes = ACTION_KINDS[kind].makesFile || kind === "CREATE_DIR";
  const unusable = checkReadable(path, entry) ?? checkSpelling(path, snapshot, makes);
  if (unusable) return unusable;
  if (snapshot.has_diff_prefix && !makes) {
    return refused(
      "ERR_FILE_NOT_FOUND",
      `There is nothing at ${path}; drop the diff's prefix, \`${path.slice(0, 2)}\`.`,
    );
  }
  switch (kind) {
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
export function checkDestination(path: string, snapshot: Snapshot): Failure | null {
  const { entry, link } = snapshot;
  if (entry.type === "blocked") return checkVacant(path, snapshot);
  const unusable = checkReadable(path, entry) ?? checkSpelling(path, snapshot, true);
  if (unusable || (entry.type === "absent" && !link)) return unusable;
  const advice =
    entry.type === "folder"
      ? "give the whole new path, with its own name"
      : "a move never overwrites, so choose another path";
  return refused("ERR_FILE_EXISTS", `${path} already exists; ${advice}.`);
}

function checkReadable(path: string, entry: Entry): Failure | null {
  return entry.type === "unreadable" ? refused("ERR_IO", `${path} can't be read: ${entry.reason}`) : null;
}

function checkSpelling(path: string, { respelled }: Snapshot, makes: boolean): Failure | null {
  if (respelled === undefined) return null;
  const message = `${path} looks like a name on disk, which spells its accents or marks with other code points; copy that name.`;
  const failure = failureOf({ code: makes ? "ERR_FILE_EXISTS" : "ERR_FILE_NOT_FOUND", message }, "lookalike");
  return { ...failure, path_fix: respelled };
}

/** Writing over it loses nothing. */
function isEmptyFile({ entry }: Snapshot): boolean {
  return entry.type === "text" && entry.size <= 3 && viewOf(entry.text) === "";
}

function checkVacant(path: string, { entry, link }: Snapshot): Failure | null {
  if (entry.type === "blocked") {
    return refused("ERR_FILE_EXISTS", `${entry.by} is a file, where ${path} needs a folder; choose another path.`);
  }
  if (entry.type === "absent" && !link) return null;
  return refused("ERR_FILE_EXISTS", `${path} already exists; edit it, or choose another path.`);
}

function checkUpdate(path: string, entry: Entry, { protocol, shownWhole }: UpdateRules): Failure | null {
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
