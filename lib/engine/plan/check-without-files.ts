import { ACTION_KINDS, editsOf, isHashed } from "../../protocol/action-kinds";
import { MAX_EDITS_PER_ACTION } from "../../protocol/limits";
import { isProtectedPath, normalizePath } from "../../protocol/paths";
import type { Action } from "../../protocol/reply";
import { type Refusal, type Result, refuse } from "../../protocol/result";
import { isSha256 } from "../../protocol/sha256";
import { isPlainText, shorten } from "../../protocol/unicode";
import { unsupportedIn } from "../edit/try-edit";
import { type Failure, failureOf } from "../failure";
import { parsePatch } from "../patch/parse-patch";
import { checkConflicts, claimOf } from "./conflicts";
import { checkReplySize } from "./reply-limits";

/** Every failure that shows without looking at a file. */
export function checkWithoutFiles(actions: Action[]): Failure[] {
  const tooLarge = checkReplySize(actions);
  if (tooLarge) return [tooLarge];
  const claims = actions.map((action, index) => {
    const path = checkPath(action.path);
    return path.ok ? claimOf(index, action, path.value) : path;
  });
  const valid = claims.filter((claim) => "path" in claim);
  return actions.flatMap((action, index) => {
    const claim = claims[index];
    if (!claim) return [];
    const failure =
      "path" in claim
        ? (checkConflicts(claim, valid) ?? checkBaseFormat(action) ?? checkPayload(action))
        : failureOf(claim);
    return (failure ? [failure] : checkParts(action)).map((each) => inAction(each, action, index));
  });
}

/** A path in its normal spelling, if it is valid and its name is not protected. */
export function checkPath(raw: string): Result<string> {
  const path = normalizePath(raw);
  return path.ok && isProtectedPath(path.value) ? refuseProtected(`${path.value} is`) : path;
}

/** `subject` ends in its verb: "a.key is", or "src holds a.key, which is". */
export function refuseProtected(subject: string): Refusal {
  return refuse(
    "ERR_PROTECTED_PATH",
    `${subject} protected, since it may hold secrets or tool state; change it by hand.`,
  );
}

export function checkBaseFormat(action: Action): Failure | null {
  if (!isHashed(action)) return null;
  if (isSha256(action.base_sha256?.toLowerCase() ?? "")) return null;
  const code = ACTION_KINDS[action.kind].hashCodes.invalid;
  const state = action.base_sha256 ? "is not 64 hex digits" : "is missing";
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
    case "DELETE_FILE":
    case "CREATE_DIR":
    case "DELETE_DIR":
      return null;
  }
}

/** Says which action a failure belongs to. */
export function inAction(failure: Failure, action: Action, index: number): Failure {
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
    const message = unsupportedIn(edit);
    return message ? [{ ...failureOf({ code: "ERR_EDIT_APPLY_FAILED", message }), edit_index: index }] : [];
  });
}
