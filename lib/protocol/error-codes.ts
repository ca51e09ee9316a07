/** What a code means, and what to do about it. The pages, the commands and the docs all read this table. */
export const ERROR_CODES = {
  ERR_JSON_PARSE: [
    "The reply holds no single, complete JSON value.",
    "Ask for the whole reply again, as one JSON object.",
  ],
  ERR_SCHEMA_VALIDATION: ["The reply is JSON of the wrong shape.", "Correct the field that the message names."],
  ERR_APPLY_EMPTY_ACTIONS: [
    "An APPLY reply has no actions and does not say NO_CHANGES.",
    "Ask again, and name the file to change.",
  ],
  ERR_TOO_MANY_ACTIONS: ["The reply has over 200 actions.", "Split the change into smaller ones."],
  ERR_CONTENT_TOO_LARGE: [
    "The reply, or what it touches, is over a size limit.",
    "Split the change into smaller ones.",
  ],
  ERR_INVALID_PATH: [
    "The path does not name a place inside the workspace.",
    "Use a relative path with no `..` and no link that leads out.",
  ],
  ERR_PATH_TOO_LONG: ["The path is over 240 characters.", "Use a shorter path."],
  ERR_PROTECTED_PATH: ["The path may hold secrets or tool state.", "Change that file by hand."],
  ERR_ACTION_CONFLICT: ["Two actions touch the same file.", "Join them into one action."],
  ERR_FILE_EXISTS: [
    "Something already lies where a file or folder is to be made.",
    "Edit the existing file, or choose another path.",
  ],
  ERR_FILE_NOT_FOUND: [
    "There is nothing of that kind to edit, patch or delete.",
    "Correct the path, or create the file.",
  ],
  ERR_V2_UPDATE_EXISTING_FORBIDDEN: [
    "UPDATE_FILE would overwrite a file under protocol v2 or v3.",
    "Use EDIT_FILE or PATCH_FILE.",
  ],
  ERR_UPDATE_WITHOUT_BASE: [
    "UPDATE_FILE would overwrite text that the model has not seen.",
    "Name the file in the request, so that it is sent whole.",
  ],
  ERR_FILE_TOO_LARGE: ["The file is over 16 MiB.", "Change that file by hand."],
  ERR_SPECIAL_FILE: [
    "The target is not a regular file, or has several hard links.",
    "Replace it with a plain copy, or change it by hand.",
  ],
  ERR_NON_UTF8_FILE: ["The file is not UTF-8 text.", "Convert it to UTF-8, then ask again."],
  ERR_EDIT_BASE_SHA256_INVALID: [
    "The edit's base_sha256 is missing or not 64 hex digits.",
    "Copy the hash from the FILE block's first line.",
  ],
  ERR_BASE_SHA256_INVALID: [
    "The patch's base_sha256 is missing or not 64 hex digits.",
    "Copy the hash from the FILE block's first line.",
  ],
  ERR_EDIT_BASE_MISMATCH: [
    "The file is not the version that the edit was written for.",
    "Read the file again, and redo the edit with its new hash.",
  ],
  ERR_BASE_MISMATCH: [
    "The file is not the version that the patch was written for.",
    "Read the file again, and redo the patch with its new hash.",
  ],
  ERR_EDIT_NO_EDITS: ["An EDIT_FILE action has no edits.", "Add an edit, or drop the action."],
  ERR_AGENT_REFUSED: [
    "Another agent, or its user, turned an edit down for a reason other than a miss.",
    "Read the agent's own error, in the trace.",
  ],
  ERR_EDIT_APPLY_FAILED: [
    "The edit is outside what the engine can do.",
    "Use the replace operation, with fewer and smaller edits.",
  ],
  ERR_PSEUDO_BINARY: ["The new text holds NUL or half a character.", "Send plain text."],
  ERR_EDIT_ANCHOR_NOT_FOUND: [
    "The anchor is not in the file.",
    "Copy a unique line next to the change, exactly as the file has it.",
  ],
  ERR_EDIT_BEFORE_NOT_FOUND: [
    "The text to replace is not within 4000 characters of the anchor.",
    "Copy `before` exactly from the file, and pick an anchor next to it.",
  ],
  ERR_EDIT_AMBIGUOUS: [
    "The text to replace is near the anchor more than once.",
    "Lengthen `before` until it is unique, or set `occurrence`.",
  ],
  ERR_EDIT_SUSPICIOUS: [
    "The change would apply, but is very likely damage.",
    "Repair it, or apply it anyway (`--force`) if it is what you want.",
  ],
  ERR_PATCH_NOT_UNIFIED: [
    "The patch is not a unified diff of one file.",
    "Send `@@` hunks whose lines start with a space, `-` or `+`.",
  ],
  ERR_PATCH_APPLY_FAILED: [
    "A hunk does not match exactly one place in the file.",
    "Copy its context and removed lines exactly from the file.",
  ],
  ERR_CHECK_FAILED: [
    "The check command failed or timed out, so the change was rolled back.",
    "Read its output, then repair the change or apply it without the check.",
  ],
  ERR_IO: ["A file could not be read or written.", "Check permissions and free space, then try again."],
  ERR_BUSY: ["Other work is under way in this workspace or session.", "Wait for it to finish, then try again."],
  ERR_PREVIEW_STALE: ["The preview is no longer what would be written.", "Look at the current preview, or ask again."],
  ERR_UNDO_CONFLICT: [
    "A file has changed since that change was made.",
    "Put the file back as it was, or revert the change by hand.",
  ],
  ERR_UNDO_NO_BACKUP: [
    "The saved bytes for that change are gone.",
    "Revert the change by hand, from the diff in its trace.",
  ],
  ERR_NOTHING_TO_UNDO: ["No applied change is left to undo.", "Apply a change first."],
  ERR_NOTHING_TO_REDO: ["No undone change is left to redo.", "Undo a change first."],
  ERR_LLM_NOT_CONFIGURED: [
    "No model is set.",
    "Choose one in Settings, or set PAPAYU_LLM_API_URL and PAPAYU_LLM_MODEL.",
  ],
  ERR_LLM_UNREACHABLE: ["The model server does not answer.", "Check its URL, and that it is running."],
  ERR_LLM_AUTH: ["The model server refused the key.", "Enter a valid key in Settings, or set PAPAYU_LLM_API_KEY."],
  ERR_LLM_RATE_LIMIT: ["The model server is limiting requests.", "Wait a little, then ask again."],
  ERR_LLM_QUOTA: ["The account's quota or credit is used up.", "Add credit, or choose another model."],
  ERR_LLM_TIMEOUT: ["The model was silent for too long.", "Ask again, or raise PAPAYU_LLM_TIMEOUT_SEC."],
  ERR_LLM_TRUNCATED: ["The reply was cut off.", "Ask for a smaller change, or raise PAPAYU_LLM_MAX_TOKENS."],
  ERR_LLM_REFUSED: ["The model declined to answer.", "Reword the request, or choose another model."],
  ERR_LLM_CONTEXT_OVERFLOW: [
    "The prompt does not fit the model's context.",
    "Name fewer files, or lower PAPAYU_CONTEXT_MAX_TOTAL_CHARS.",
  ],
  ERR_LLM_BAD_RESPONSE: ["The server's answer is not a usable chat completion.", "Check the URL and the model's name."],
  ERR_RESEARCH_OFF: [
    "Online research is off, or has no key.",
    "Turn it on in Settings, or set PAPAYU_ONLINE_RESEARCH=1 and PAPAYU_TAVILY_API_KEY.",
  ],
  ERR_RESEARCH_FAILED: ["The search failed or found nothing.", "Reword the query, or go on without it."],
  ERR_EXPORT_FAILED: [
    "The OpenTelemetry receiver did not take the traces.",
    "Check OTEL_EXPORTER_OTLP_ENDPOINT and its headers; sending again is safe.",
  ],
  ERR_BAD_SETTING: ["A setting has a value that it can't have.", "Correct the setting that the message names."],
  ERR_BAD_QUERY: ["The query can't be read.", "Correct the term that the message names."],
  ERR_BAD_INPUT: ["A command or form was given something that it can't use.", "Correct what the message names."],
  ERR_NOT_FOUND: ["No trace, session or golden has that name.", "Check the id or the path."],
  ERR_UNREADABLE: ["A stored file is malformed or too large.", "Mend or remove the file that the message names."],
  ERR_NEWER_FORMAT: ["A stored file was written by a newer release.", "Upgrade papayu-web."],
  ERR_LIKELY_SECRET: [
    "The golden would hold a git-ignored file, or what looks like a secret.",
    "Keep it anyway, or cancel.",
  ],
} as const satisfies Record<string, readonly [meaning: string, cure: string]>;

export type ErrorCode = keyof typeof ERROR_CODES;

export function isErrorCode(text: string): text is ErrorCode {
  return Object.hasOwn(ERROR_CODES, text);
}

/** Foreign traces may carry codes that are not in the table; those have no explanation. */
export function explainCode(code: string): { meaning: string; cure: string } | null {
  if (!isErrorCode(code)) return null;
  const [meaning, cure] = ERROR_CODES[code];
  return { meaning, cure };
}

/**
 * A code's general cure, for a message that only says what is wrong. A message that goes on after a semicolon or a
 * full stop has its own advice, which is the more exact, and which the cure would repeat or contradict.
 */
export function missingAdvice({ code, message }: { code: string; message: string }): string | null {
  const ownWords = message.replace(/`[^`]*`|"[^"]*"|\([^()]*\)/g, "…");
  return /[.;] \S/.test(ownWords) ? null : (explainCode(code)?.cure ?? null);
}
