import { checkWithoutFiles } from "../../engine/plan/check-without-files";
import type { ErrorCode } from "../../protocol/error-codes";
import { parseReply } from "../../protocol/parse-reply";
import type { Result } from "../../protocol/result";
import type { Workspace } from "../../workspace/workspace";
import { catalogueEntry, codeIn } from "../catalogue";
import { type GoldenFile, readGolden } from "../golden-files";
import type { Golden } from "../golden-format";
import { type Played, playLog } from "./play-log";
import { compareResults, type Mismatch, plainMismatch, refusedMismatch } from "./verdict";

export interface GoldenResult {
  path: string;
  ok: boolean;
  /** A file that can't be read counts as a replay that failed. */
  kind: "replay" | "static";
  mismatch: Mismatch | null;
}

/** Tests a golden in memory: no model, no network, no command and no write. */
export function testGolden(path: string, golden: Result<Golden>): GoldenResult {
  if (!golden.ok) return resultOf(path, "replay", plainMismatch(`${golden.code}: ${golden.message}`));
  const { replay, diff } = golden.value;
  return replay
    ? resultOf(path, "replay", testReplay(replay, diff))
    : resultOf(path, "static", testStatic(golden.value));
}

/** Tests a golden, and keeps the verdict in the catalogue until its file changes. */
export function testAndRemember(workspace: Workspace, file: GoldenFile): GoldenResult {
  const entry = catalogueEntry(workspace, file);
  const result = testGolden(file.path, readGolden(file));
  entry.last_result = { ok: result.ok, reason: result.mismatch?.reason ?? null, at: Date.now() };
  return result;
}

export function resultOf(path: string, kind: GoldenResult["kind"], mismatch: Mismatch | null): GoldenResult {
  return { path, ok: mismatch === null, kind, mismatch };
}

function testReplay({ log, expect }: NonNullable<Golden["replay"]>, expectedDiff: string): Mismatch | null {
  const played = playLog(log);
  const differing = compareResults(expect, expectedDiff, played.run);
  const reason = changeOfCourse(played) ?? differing?.reason;
  return reason ? { reason, comparison: differing?.comparison ?? null, acceptable: played.missing === null } : null;
}

function changeOfCourse({ run, missing, unused }: Played): string | null {
  if (missing !== null) {
    const code = run.waiting.for === "reply" ? run.attempts.at(-2)?.failures[0]?.code : undefined;
    return `An input is missing: ${code ? `after ${code} ` : ""}the run needs ${missing}, which the golden lacks.`;
  }
  if (unused.length === 0) return null;
  const taken = run.inputs.length;
  const what = unused.some(({ type }) => type === "reply") ? "A reply" : "An input";
  const where = run.waiting.for === "nothing" ? "ends" : "reaches its preview";
  return `${what} is unused: the run ${where} before it takes input ${taken + 1} of ${taken + unused.length}.`;
}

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
function testStatic({ reply, protocol, mode, validation_outcome, error_code }: Golden): Mismatch | null {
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
