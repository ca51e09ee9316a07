// What a run does about a reply that failed: a repair, a fallback to the older protocol, or a stop.
import type { Failure } from "../engine/failure";
import { snapshotAt } from "../engine/snapshot";
import { ACTION_KINDS } from "../protocol/action-kinds";
import type { ErrorCode } from "../protocol/error-codes";
import { pathOf } from "../protocol/paths";
import type { Action, ProtocolVersion } from "../protocol/reply";
import { type ContextFile, withAsk, withFile } from "./context/context";
import { type Attempt, askForReply, emit, endAsFailed, lastAttempt, type RunState } from "./run-state";

function isOneOf(...codes: ErrorCode[]): (code: ErrorCode) => boolean {
  return (code) => codes.includes(code);
}

export const isFormatFault = isOneOf("ERR_JSON_PARSE", "ERR_SCHEMA_VALIDATION", "ERR_APPLY_EMPTY_ACTIONS");

/** Asking again can't help, or would invite the model to try its way round a guard. */
const isFinal = isOneOf(
  "ERR_INVALID_PATH",
  "ERR_PATH_TOO_LONG",
  "ERR_PROTECTED_PATH",
  "ERR_TOO_MANY_ACTIONS",
  "ERR_CONTENT_TOO_LARGE",
  "ERR_FILE_TOO_LARGE",
  "ERR_IO",
  "ERR_BUSY",
);

const needsFallback = isOneOf("ERR_NON_UTF8_FILE", "ERR_EDIT_APPLY_FAILED");

export const isWrongHash = isOneOf(
  "ERR_EDIT_BASE_MISMATCH",
  "ERR_BASE_MISMATCH",
  "ERR_EDIT_BASE_SHA256_INVALID",
  "ERR_BASE_SHA256_INVALID",
);

const didNotFit = isOneOf(
  "ERR_EDIT_ANCHOR_NOT_FOUND",
  "ERR_EDIT_BEFORE_NOT_FOUND",
  "ERR_EDIT_AMBIGUOUS",
  "ERR_EDIT_BASE_MISMATCH",
  "ERR_BASE_MISMATCH",
  "ERR_PATCH_APPLY_FAILED",
  "ERR_NON_UTF8_FILE",
);

/** A repair needs the lines around a miss too: for an anchor, or a hunk's context. */
const LINES_AROUND_A_MISS = 20;

/** Whether the user decides what happens next, with "Apply anyway" or "Repair". */
export function isForUserToDecide(failures: Failure[]): boolean {
  return failures.some(({ code }) => code === "ERR_EDIT_SUSPICIOUS") && !failures.some(({ code }) => isFinal(code));
}

/** The protocol that a run may still fall back to. It falls back once. */
function fallbackProtocol(run: RunState): ProtocolVersion | null {
  if (run.fallback) return null;
  if (run.protocol === 3) return 2;
  return run.protocol === 2 && run.start.fallback_to_v1 ? 1 : null;
}

/** What to do about the last attempt's failures, once local repair is ruled out. */
export function chooseRecovery(run: RunState, failures = lastAttempt(run).failures): "repair" | "fallback" | "stop" {
  const { kind } = lastAttempt(run);
  const codes = failures.map(({ code }) => code);
  if (!run.start.model_repair || codes.some(isFinal) || isForUserToDecide(failures)) return "stop";
  if (run.start.by_hand && !run.preview) return "stop";
  // A file that changed after the preview is no fault of the reply, so it does not use up the one repair.
  const mayRepair = kind === "write" || run.repair_attempt === null;
  if (mayRepair && !codes.some(needsFallback)) return "repair";
  return fallbackProtocol(run) ? "fallback" : "stop";
}

/** After a failed attempt: ask the model for a repair, fall back to the older protocol, or stop. */
export function askAgainOrStop(run: RunState, recovery = chooseRecovery(run)): void {
  const [first] = lastAttempt(run).failures;
  if (recovery === "stop" || !first) {
    endAsFailed(run);
    return;
  }

  const injected = showFailedFiles(run).flatMap(({ path, code }) => (isWrongHash(code) ? path : []));
  run.injected_paths = [...new Set([...run.injected_paths, ...injected])];

  if (recovery === "repair") {
    run.repair_attempt ??= 0;
    const injection = injected.length > 0 && { repair_injected_sha256: true };
    emit(run, "LLM_RESPONSE_REPAIR_RETRY", { kind: "edit", code: first.code, ...injection });
  } else {
    const older = fallbackProtocol(run) ?? run.protocol;
    emit(run, "PROTOCOL_FALLBACK", { from: `v${run.protocol}`, to: `v${older}`, reason: first.code });
    run.protocol = older;
    run.repair_attempt = run.repair_attempt === null ? 0 : 1;
    run.fallback = { reason: first.code, stage: didNotFit(first.code) ? "apply" : "validate" };
  }
  askForReply(run, recovery);
}

/**
 * Puts each file that failed into the context as it is on disk now, and gives those failures. The snapshots were read for
 * this very attempt, so their hashes are fresh. An ignored or generated file stays out unless the user named it.
 */
export function showFailedFiles(run: RunState): { path: string; code: ErrorCode }[] {
  const { failures, snapshots } = lastAttempt(run);
  return failures.flatMap(({ path: written, code, lines }) => {
    const path = pathOf({ path: written ?? "" });
    const snapshot = snapshotAt(snapshots, path);
    const { context } = run;
    const known = context.files.find((file) => file.path === path);
    if (snapshot?.entry.type !== "text") {
      if (snapshot) run.context = { ...context, files: context.files.filter((file) => file !== known) };
      return [];
    }
    if (snapshot.generated && !known) return [];
    const { sha256, text } = snapshot.entry;
    // Without a place, the file's opening lines serve to show its hash again.
    const { start, end } = lines ?? { start: 1, end: 1 };
    const range = { start: start - LINES_AROUND_A_MISS, end: end + LINES_AROUND_A_MISS };
    const file: ContextFile = { path, sha256, text, origin: "failed", ranges: lines ? [range] : [] };
    run.context = withAsk(withFile(context, file), { type: "file", path, range });
    return { path, code };
  });
}

/** The attempt that is being repaired. It stays so while the model asks for context, or gets its format wrong. */
export function refusedAttempt({ attempts }: RunState): Attempt | undefined {
  return attempts.findLast(({ failures: [first] }) => first && !isFormatFault(first.code));
}

/** Whether a run's preview holds more than its last reply: an earlier turn, or a choice of the user's. */
export function holdsMoreThanReply({ preview, inputs }: RunState): boolean {
  return preview !== null && inputs.some((input) => input.type === "revise" || (input.type === "files" && input.draft));
}

/** A repair sends only the files that failed. These are the indexes of the refused attempt's other actions. */
export function keptActions(run: RunState): number[] {
  const refused = refusedAttempt(run);
  const actions = refused?.actions ?? [];
  // What was previewed is in the draft.
  if (!refused || (refused.kind === "write" && holdsMoreThanReply(run))) return [];
  const failed = refused.failures.map(({ action_index, code }) =>
    code === "ERR_ACTION_CONFLICT" ? undefined : actions[action_index ?? -1],
  );
  return actions.flatMap((action, index) => (failed.every((other) => other && !replaces(other, action)) ? index : []));
}

/** A repair's actions, after those kept ones that it does not send anew. */
export function withKeptActions(run: RunState, sent: Action[], indexes: number[]): Action[] {
  const refused = refusedAttempt(run)?.actions ?? [];
  const kept = indexes.flatMap((index) => refused[index] ?? []);
  return [...kept.filter((action) => !sent.some((other) => replaces(other, action))), ...sent];
}

/** An edit of a file and its move stand side by side. */
function replaces(next: Action, earlier: Action): boolean {
  const ops = [next, earlier].map(({ kind }) => ACTION_KINDS[kind].op);
  return pathOf(next) === pathOf(earlier) && !(ops.includes("move") && ops.includes("write"));
}
