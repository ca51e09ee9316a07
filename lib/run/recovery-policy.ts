import type { Failure } from "../engine/failure";
import type { ErrorCode } from "../protocol/error-codes";
import type { ProtocolVersion } from "../protocol/reply";
import { lastAttempt, type RunState } from "./run-state";

const codes = (...list: ErrorCode[]): ReadonlySet<ErrorCode> => new Set(list);

const FORMAT_FAULTS = codes("ERR_JSON_PARSE", "ERR_SCHEMA_VALIDATION", "ERR_APPLY_EMPTY_ACTIONS");

/** Asking again can't help, or would invite the model to try its way round a guard. */
const FINAL = codes(
  "ERR_INVALID_PATH",
  "ERR_PATH_TOO_LONG",
  "ERR_PROTECTED_PATH",
  "ERR_TOO_MANY_ACTIONS",
  "ERR_CONTENT_TOO_LARGE",
  "ERR_FILE_TOO_LARGE",
  "ERR_IO",
  "ERR_BUSY",
);

const IMMEDIATE_FALLBACK = codes("ERR_NON_UTF8_FILE", "ERR_EDIT_APPLY_FAILED");

const HASH_FAULTS = codes(
  "ERR_EDIT_BASE_MISMATCH",
  "ERR_BASE_MISMATCH",
  "ERR_EDIT_BASE_SHA256_INVALID",
  "ERR_BASE_SHA256_INVALID",
);

const DID_NOT_FIT = codes(
  "ERR_EDIT_ANCHOR_NOT_FOUND",
  "ERR_EDIT_BEFORE_NOT_FOUND",
  "ERR_EDIT_AMBIGUOUS",
  "ERR_EDIT_BASE_MISMATCH",
  "ERR_BASE_MISMATCH",
  "ERR_PATCH_APPLY_FAILED",
  "ERR_NON_UTF8_FILE",
);

export function isFormatFault(code: ErrorCode): boolean {
  return FORMAT_FAULTS.has(code);
}

export function isWrongHash(code: ErrorCode): boolean {
  return HASH_FAULTS.has(code);
}

export function fallbackStageOf(code: ErrorCode): "apply" | "validate" {
  return DID_NOT_FIT.has(code) ? "apply" : "validate";
}

/** Whether the user decides what happens next, with "Apply anyway" or "Repair". */
export function isForUserToDecide(failures: Failure[]): boolean {
  return failures.some(({ code }) => code === "ERR_EDIT_SUSPICIOUS") && !failures.some(({ code }) => FINAL.has(code));
}

/** The protocol that a run may still fall back to. It falls back once. */
export function fallbackProtocol(run: RunState): ProtocolVersion | null {
  if (run.fallback) return null;
  if (run.protocol === 3) return 2;
  return run.protocol === 2 && run.start.fallback_to_v1 ? 1 : null;
}

/** What to do about the last attempt's failures, once local repair is ruled out. */
export function chooseRecovery(run: RunState, failures = lastAttempt(run).failures): "repair" | "fallback" | "stop" {
  const { kind } = lastAttempt(run);
  const has = (set: ReadonlySet<ErrorCode>): boolean => failures.some(({ code }) => set.has(code));
  if (!run.start.model_repair || has(FINAL) || isForUserToDecide(failures)) return "stop";
  if (run.start.by_hand && !run.preview) return "stop";
  // A file that changed after the preview is no fault of the reply, so it does not use up the one repair.
  const mayRepair = kind === "write" || run.repair_attempt === null;
  if (mayRepair && !has(IMMEDIATE_FALLBACK)) return "repair";
  return fallbackProtocol(run) ? "fallback" : "stop";
}
