import { editsOf, hashCodesOf, isHashed, payloadOf } from "../../protocol/action-kinds";
import { MAX_EDITS_PER_ACTION } from "../../protocol/limits";
import type { Action } from "../../protocol/reply";
import { isSha256 } from "../../protocol/sha256";
import { isPlainText } from "../../protocol/unicode";
import { unsupportedIn } from "../edit/try-edit";
import { type Failure, failureOf } from "../failure";
import { parsePatch } from "../patch/parse-patch";
import type { Snapshot } from "../snapshot";
import { checkConflicts, markFreed } from "./conflicts";
import { type Intent, inAction, intentOf, needsText, placesOf } from "./intent";
import { checkReplySize } from "./reply-limits";

/** Every failure that shows without looking at a file. */
export function checkWithoutFiles(actions: Action[]): Failure[] {
  const tooLarge = checkReplySize(actions);
  if (tooLarge) return [tooLarge];
  // An empty folder stands for whatever lies at a path: nothing that conflicts follows from it.
  const unseen = (path: string): Snapshot => ({
    real_path: path,
    entry: { type: "folder", items: [], over_limit: false },
  });
  const resolved = actions.map(intentOf).map((intent) => ({ intent, places: placesOf(intent, unseen) }));
  const all = markFreed(resolved.flatMap(({ places }) => (Array.isArray(places) ? places : [])));
  return resolved.flatMap(({ intent, places }) => {
    if (!Array.isArray(places)) return places;
    const { action, index } = intent;
    const conflict = places.map((place) => checkConflicts(place, all)).find(Boolean);
    const failure = conflict ?? checkBaseFormat(intent) ?? checkPayload(action);
    return (failure ? [failure] : checkParts(action)).map((each) => inAction(each, action, index));
  });
}

/** The hash of the file that an action was written for. A deletion or a move needs none, but one that is sent counts. */
export function baseHashOf({ action, kind }: Intent): string | undefined {
  return kind !== "CREATE_FILE" && "base_sha256" in action ? action.base_sha256?.toLowerCase() : undefined;
}

/** A patch needs no hash for a file that it creates, or only moves or deletes. */
export function checkBaseFormat(intent: Intent): Failure | null {
  const { action } = intent;
  const hash = baseHashOf(intent);
  if (hash ? isSha256(hash) : !isHashed(action) || intent.kind === "CREATE_FILE" || !needsText(intent)) return null;
  const code = hashCodesOf(action.kind).invalid;
  const state = hash ? "is not 64 hex digits" : "is missing";
  return failureOf({ code, message: `\`base_sha256\` ${state}; give the SHA-256 of the file's bytes.` }, "stale");
}

/** What is wrong with an action's content, patch or list of edits as a whole. */
export function checkPayload(action: Action): Failure | null {
  const payload = payloadOf(action);
  if (payload && !isPlainText(payload.text)) {
    const message = `\`${payload.field}\` holds NUL or half a character; send plain text.`;
    return failureOf({ code: "ERR_PSEUDO_BINARY", message });
  }
  const count = editsOf(action).length;
  if (action.kind === "EDIT_FILE" && count === 0) {
    return failureOf({ code: "ERR_EDIT_NO_EDITS", message: "The action has no edits; add one, or drop it." });
  }
  const message = `The action has ${count} edits, and the limit is ${MAX_EDITS_PER_ACTION}; split it into several.`;
  return count > MAX_EDITS_PER_ACTION ? failureOf({ code: "ERR_EDIT_APPLY_FAILED", message }) : null;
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
