import { checkWithoutFiles } from "../../engine/plan/check-without-files";
import type { ErrorCode } from "../../protocol/error-codes";
import { parseReply } from "../../protocol/parse-reply";
import { codeIn } from "../catalogue";
import type { Fixture } from "../golden-format";
import { type Mismatch, plainMismatch, refusedMismatch } from "./verdict";

/** Failures that no check can find without the files. */
const NEED_FILES: ReadonlySet<string> = new Set<ErrorCode>([
  "ERR_FILE_EXISTS",
  "ERR_FILE_NOT_FOUND",
  "ERR_V2_UPDATE_EXISTING_FORBIDDEN",
  "ERR_UPDATE_WITHOUT_BASE",
  "ERR_FILE_TOO_LARGE",
  "ERR_SPECIAL_FILE",
  "ERR_NON_UTF8_FILE",
  "ERR_EDIT_BASE_MISMATCH",
  "ERR_BASE_MISMATCH",
  "ERR_EDIT_ANCHOR_NOT_FOUND",
  "ERR_EDIT_BEFORE_NOT_FOUND",
  "ERR_EDIT_AMBIGUOUS",
  "ERR_EDIT_SUSPICIOUS",
  "ERR_PATCH_APPLY_FAILED",
  "ERR_PREVIEW_STALE",
]);

/** Failures that the parser itself finds. Only a fixture that pins one of them may hold a reply that does not parse. */
const PARSER_CODES: ReadonlySet<string> = new Set<ErrorCode>([
  "ERR_JSON_PARSE",
  "ERR_SCHEMA_VALIDATION",
  "ERR_TOO_MANY_ACTIONS",
  "ERR_CONTENT_TOO_LARGE",
]);

/** Tests a fixture that has no files: its reply must parse, and be valid or not as the fixture says. */
export function testStatic({ reply, protocol, mode, validation_outcome, error_code }: Fixture): Mismatch | null {
  if (reply === null) return plainMismatch("The fixture has no reply in result.validated_json.");
  const code = codeIn(error_code) ?? "";
  const parsed = parseReply(typeof reply === "string" ? reply : JSON.stringify(reply), protocol);
  if (!parsed.ok) {
    const isPinned = validation_outcome === "err" && PARSER_CODES.has(code);
    return isPinned ? null : refusedMismatch(`Its reply does not parse under v${protocol}`, parsed);
  }

  const { actions, summary } = parsed.value;
  const [failure] = checkWithoutFiles(actions);
  if (validation_outcome === "ok")
    return failure ? refusedMismatch("Its reply is marked ok, but is refused", failure) : null;
  const isSilent = actions.length === 0 && !summary.trimStart().startsWith("NO_CHANGES:");
  const suitsMode = mode === "plan" ? actions.length === 0 : !isSilent;
  if (failure || !suitsMode || NEED_FILES.has(code)) return null;
  return plainMismatch(
    "Its reply is marked err, but passes every check, and its error_code names no failure of a file.",
  );
}
