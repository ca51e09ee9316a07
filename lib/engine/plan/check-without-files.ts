import { ACTION_KINDS, editsOf, isHashed } from "../../protocol/action-kinds";
import type { ErrorCode } from "../../protocol/error-codes";
import { MAX_EDITS_PER_ACTION } from "../../protocol/limits";
import { invalidPath, isProtectedPath, normalizePath, whyMangled } from "../../protocol/paths";
import type { Action } from "../../protocol/reply";
import { type Refusal, type Result, refuse } from "../../protocol/result";
import { isSha256 } from "../../protocol/sha256";
import { isPlainText, shorten } from "../../protocol/unicode";
import { unsupportedIn } from "../edit/try-edit";
import { type Failure, failureOf } from "../failure";
import { parsePatch } from "../patch/parse-patch";
import { checkConflicts, claimOf, isFreed } from "./conflicts";
import { type Intent, intentOf, needsText } from "./intent";
import { checkReplySize } from "./reply-limits";

/** Every failure that shows without looking at a file. */
export function checkWithoutFiles(actions: Action[]): Failure[] {
  const tooLarge = checkReplySize(actions);
  if (tooLarge) return [tooLarge];
  const intents = actions.map(intentOf);
  const paths = intents.map(pathsOf);
  const claims = intents.flatMap((intent, index) => {
    const own = paths[index];
    return own?.ok ? own.value.map((path, at) => claimOf(intent, path, at > 0)) : [];
  });
  for (const claim of claims) claim.isFreed = isFreed(claim, claims);
  return intents.flatMap((intent, index) => {
    const { action } = intent;
    const own = paths[index];
    if (own?.ok === false) return [own.failure];
    const conflict = claims.find((claim) => claim.intent === intent && checkConflicts(claim, claims));
    const failure = conflict ? checkConflicts(conflict, claims) : (checkBaseFormat(intent) ?? checkPayload(action));
    return (failure ? [failure] : checkParts(action)).map((each) => inAction(each, action, index));
  });
}

/** An action's path and then any destination, each in its normal spelling; or the failure of the first bad one. */
export function pathsOf({
  action,
  index,
  op,
  to,
}: Intent): { ok: true; value: string[] } | { ok: false; failure: Failure } {
  const paths: string[] = [];
  const namesFolder = op === "make_folder" || op === "delete_folder" || (op === "move" && endsInSlash(action.path));
  for (const raw of to === null ? [action.path] : [action.path, to]) {
    const path = checkPath(raw, !namesFolder);
    if (!path.ok) return { ok: false, failure: inAction(failureOf(path), { path: raw }, index) };
    paths.push(path.value);
  }
  return { ok: true, value: paths };
}

export function endsInSlash(raw: string): boolean {
  return /[\\/]$/.test(raw);
}

/** A path in its normal spelling, if it is valid and its name is not protected. */
export function checkPath(raw: string, namesFile: boolean): Result<string> {
  const path = normalizePath(raw);
  if (!path.ok) return path;
  if (isProtectedPath(path.value)) return refuseProtected(`${path.value} is`);
  const reason = whyMangled(raw, namesFile);
  return reason ? invalidPath(raw, reason) : path;
}

/** `subject` ends in its verb: "a.key is", or "src holds a.key, which is". */
export function refuseProtected(subject: string): Refusal {
  return refuse(
    "ERR_PROTECTED_PATH",
    `${subject} protected, since it may hold secrets or tool state; change it by hand.`,
  );
}

/** The hash of the file that an action was written for. A deletion or a move needs none, but one that is sent counts. */
export function baseHashOf({ action, kind }: Intent): string | undefined {
  return kind !== "CREATE_FILE" && "base_sha256" in action ? action.base_sha256?.toLowerCase() : undefined;
}

export function hashCodesOf({ kind }: Action): { invalid: ErrorCode; stale: ErrorCode } {
  return ACTION_KINDS[kind].hashCodes ?? ACTION_KINDS.EDIT_FILE.hashCodes;
}

/** A patch needs no hash for a file that it creates, or only moves or deletes. */
export function checkBaseFormat(intent: Intent): Failure | null {
  const { action } = intent;
  const hash = baseHashOf(intent);
  if (hash ? isSha256(hash) : !isHashed(action) || intent.kind === "CREATE_FILE" || !needsText(intent)) return null;
  const code = hashCodesOf(action).invalid;
  const state = hash ? "is not 64 hex digits" : "is missing";
  return failureOf({ code, message: `\`base_sha256\` ${state}; give the SHA-256 of the file's bytes.` }, "stale");
}

/** What is wrong with an action's content, patch or list of edits as a whole. */
export function checkPayload(action: Action): Failure | null {
  switch (action.kind) {
    case "CREATE_FILE":
    case "UPDATE_FILE":
      return checkPlainText("content", action.content);
    case "PATCH_FILE":
      return checkPlainText("patch", action.patch);
    case "EDIT_FILE":
      return checkEditCount(editsOf(action).length);
    case "MOVE_FILE":
    case "DELETE_FILE":
    case "CREATE_DIR":
    case "DELETE_DIR":
      return null;
  }
}

/** Says which action a failure belongs to, and which of its paths. */
export function inAction(failure: Failure, action: Pick<Action, "path">, index: number): Failure {
  const normal = normalizePath(action.path);
  return { ...failure, path: normal.ok ? normal.value : shorten(action.path, 300).toWellFormed(), action_index: index };
}

function checkEditCount(count: number): Failure | null {
  if (count === 0)
    return failureOf({ code: "ERR_EDIT_NO_EDITS", message: "The action has no edits; add one, or drop it." });
  if (count <= MAX_EDITS_PER_ACTION) return null;
  const message = `The action has ${count} edits, and the limit is ${MAX_EDITS_PER_ACTION}; split it into several.`;
  return failureOf({ code: "ERR_EDIT_APPLY_FAILED", message });
}

function checkPlainText(field: string, text: string): Failure | null {
  if (isPlainText(text)) return null;
  return failureOf({
    code: "ERR_PSEUDO_BINARY",
    message: `\`${field}\` holds NUL or half a character; send plain text.`,
  });
}

function checkParts(action: Action): Failure[] {
  if (action.kind === "PATCH_FILE") {
    const parsed = parsePatch(action.patch);
    return parsed.ok ? [] : [failureOf(parsed)];
  }
  return editsOf(action).flatMap((edit, index): Failure[] => {
    const message = unsupportedIn(edit, true);
    return message ? [{ ...failureOf({ code: "ERR_EDIT_APPLY_FAILED", message }), edit_index: index }] : [];
  });
}
