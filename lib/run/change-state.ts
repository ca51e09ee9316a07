// The small changes that every part of a run shares. They change the copy that `advance` made, never a caller's state.
import type { Failure } from "../engine/failure";
import type { Problem } from "../protocol/result";
import {
  type Attempt,
  type AttemptKind,
  lastAttempt,
  type RunEvent,
  type RunOutcome,
  type RunState,
} from "./run-state";

/** A copy that is safe to change. Only the last attempt is ever changed, so the texts are shared, not copied. */
export function workingCopyOf(state: RunState): RunState {
  const attempts = state.attempts.map((attempt, index) =>
    index === state.attempts.length - 1 ? { ...attempt } : attempt,
  );
  return { ...state, attempts, inputs: [...state.inputs], events: [...state.events] };
}

export function emit(run: RunState, event: string, fields: RunEvent["fields"] = {}): void {
  run.events.push({ at: run.now, event, fields });
}

export function warn(run: RunState, warnings: string[]): void {
  run.warnings = [...new Set([...run.warnings, ...warnings])];
}

export function beginAttempt(run: RunState, kind: AttemptKind, given: Partial<Attempt> = {}): void {
  run.attempts.push({
    kind,
    protocol: run.protocol,
    started_at: run.now,
    ended_at: run.now,
    prompt: null,
    reply: null,
    usage: null,
    actions: null,
    snapshots: {},
    force: false,
    shown_whole: null,
    failures: [],
    ...given,
  });
}

/** Begins an attempt that judges other actions, or other files, on the terms of the one before it. */
export function beginDerivedAttempt(run: RunState, kind: AttemptKind, given: Partial<Attempt>): void {
  const { protocol, actions, snapshots, force, shown_whole } = lastAttempt(run);
  beginAttempt(run, kind, { protocol, actions, snapshots, force, shown_whole, ...given });
}

export function askForReply(run: RunState, kind: AttemptKind): void {
  beginAttempt(run, kind);
  run.waiting = { for: "reply" };
}

export function noteCode(run: RunState, { code }: Problem): void {
  if (!run.error_codes.includes(code)) run.error_codes = [...run.error_codes, code];
}

export function recordFailures(run: RunState, failures: Failure[]): void {
  lastAttempt(run).failures = failures;
  for (const failure of failures) {
    const { code, cause, path } = failure;
    noteCode(run, failure);
    emit(run, "VALIDATION_FAILED", { code, ...(cause && { cause }), ...(path && { path }) });
  }
}

/** A failure of the reply as a whole, rather than of one action. */
export function wholeReplyFailure({ code, message }: Problem): Failure {
  return { code, cause: null, message, path: null, action_index: null, edit_index: null };
}

export function end(run: RunState, outcome: RunOutcome): void {
  run.waiting = { for: "nothing", outcome };
}

/** Ends the run with the first failure of its last attempt. */
export function endAsFailed(run: RunState): void {
  const [first] = lastAttempt(run).failures;
  run.error = first ? { code: first.code, message: first.message } : null;
  run.recovered_by = null;
  end(run, "failed");
}
