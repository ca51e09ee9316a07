import { MAX_EDITS_PER_ACTION } from "../../protocol/limits";
import { isProtectedPath, normalizePath } from "../../protocol/paths";
import type { Action } from "../../protocol/reply";
import { type Refusal, type Result, refuse } from "../../protocol/result";
import { isSha256 } from "../../protocol/sha256";
import { isPlainText, shorten } from "../../protocol/unicode";
import { unsupportedIn } from "../edit/try-edit";
import { type Failure, type Fault, faultOf } from "../failure";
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
    const fault =
      "path" in claim
        ? (checkConflicts(claim, valid) ?? checkBaseFormat(action) ?? checkPayload(action))
        : faultOf(claim);
    return (fault ? [fault] : checkParts(action)).map((each) => failureOf(each, action, index));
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

export function checkBaseFormat(action: Action): Fault | null {
  if (action.kind !== "EDIT_FILE" && action.kind !== "PATCH_FILE") return null;
  if (isSha256(action.base_sha256?.toLowerCase() ?? "")) return null;
  const code = action.kind === "EDIT_FILE" ? "ERR_EDIT_BASE_SHA256_INVALID" : "ERR_BASE_SHA256_INVALID";
  const fault = action.base_sha256 ? "is not 64 hex digits" : "is missing";
  return faultOf({ code, message: `\`base_sha256\` ${fault}; give the SHA-256 of the file's bytes.` }, "stale");
}

/** What is wrong with an action's content, patch or list of edits as a whole. */
export function checkPayload(action: Action): Fault | null {
  if (action.kind === "EDIT_FILE") {
    const count = action.edits?.length ?? 0;
    if (count === 0)
      return faultOf({ code: "ERR_EDIT_NO_EDITS", message: "The action has no edits; add one, or drop it." });
    if (count <= MAX_EDITS_PER_ACTION) return null;
    const message = `The action has ${count} edits, and the limit is ${MAX_EDITS_PER_ACTION}; split it into several.`;
    return faultOf({ code: "ERR_EDIT_APPLY_FAILED", message });
  }
  const [field, text] =
    "patch" in action ? ["patch", action.patch] : ["content", "content" in action ? action.content : ""];
  if (isPlainText(text)) return null;
  return faultOf({
    code: "ERR_PSEUDO_BINARY",
    message: `\`${field}\` holds NUL or half a character; send plain text.`,
  });
}

/** Says which action a fault belongs to. */
export function failureOf(fault: Fault, action: Action, index: number): Failure {
  const { code, cause, message, edit_index, ...evidence } = fault;
  const normal = normalizePath(action.path);
  const path = normal.ok ? normal.value : shorten(action.path, 300).toWellFormed();
  return { code, cause, message, path, action_index: index, edit_index, ...evidence };
}

function checkParts(action: Action): Fault[] {
  if (action.kind === "PATCH_FILE") {
    const parsed = parsePatch(action.patch);
    return parsed.ok ? [] : [faultOf(parsed)];
  }
  if (action.kind !== "EDIT_FILE") return [];
  return (action.edits ?? []).flatMap((edit, index): Fault[] => {
    const message = unsupportedIn(edit);
    return message ? [{ code: "ERR_EDIT_APPLY_FAILED", cause: null, message, edit_index: index }] : [];
  });
}
