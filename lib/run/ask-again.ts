import type { Failure } from "../engine/failure";
import type { Snapshots } from "../engine/snapshot";
import { normalizePath } from "../protocol/paths";
import { askForReply, emit, endAsFailed } from "./change-state";
import { type Context, withAsk, withFile } from "./context/context";
import { chooseRecovery, fallbackProtocol, fallbackStageOf, isWrongHash } from "./recovery-policy";
import { lastAttempt, type RunState } from "./run-state";

/** A repair needs the lines around a miss too: for an anchor, or a hunk's context. */
const LINES_AROUND_A_MISS = 20;

/** After a failed attempt: ask the model for a repair, fall back to the older protocol, or stop. */
export function askAgainOrStop(run: RunState, recovery = chooseRecovery(run)): void {
  const { failures, snapshots } = lastAttempt(run);
  const [first] = failures;
  if (recovery === "stop" || !first) {
    endAsFailed(run);
    return;
  }

  const { context, refreshed } = withFailedFiles(run.context, failures, snapshots);
  const injected = refreshed.filter(({ failure }) => isWrongHash(failure.code)).map(({ path }) => path);
  run.context = context;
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
    run.fallback = { reason: first.code, stage: fallbackStageOf(first.code) };
  }
  askForReply(run, recovery);
}

/**
 * Puts each file that failed into the context as it is on disk now. The snapshots were read for this very attempt, so
 * their hashes are fresh. An ignored or generated file stays out unless the user named it.
 */
export function withFailedFiles(
  held: Context,
  failures: Failure[],
  snapshots: Snapshots,
): { context: Context; refreshed: { path: string; failure: Failure }[] } {
  let context = held;
  const refreshed: { path: string; failure: Failure }[] = [];
  for (const failure of failures) {
    const normalised = normalizePath(failure.path ?? "");
    if (!normalised.ok || !Object.hasOwn(snapshots, normalised.value)) continue;
    const path = normalised.value;
    const snapshot = snapshots[path];
    const known = context.files.find((file) => file.path === path);
    if (snapshot?.entry.type !== "text") {
      context = { ...context, files: context.files.filter((file) => file !== known) };
    } else if (known || !snapshot.generated) {
      const { sha256, text } = snapshot.entry;
      const { lines } = failure;
      // Without a place, the file's opening lines serve to show its hash again.
      const { start, end } = lines ?? { start: 1, end: 1 };
      const range = { start: start - LINES_AROUND_A_MISS, end: end + LINES_AROUND_A_MISS };
      context = withFile(context, { path, sha256, text, origin: "failed", ranges: lines ? [range] : [] });
      context = withAsk(context, { type: "file", path, range });
      refreshed.push({ path, failure });
    }
  }
  return { context, refreshed };
}
