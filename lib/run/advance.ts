import type { DamageFinder } from "../engine/damage";
import { failureOf } from "../engine/failure";
import { emptyContext } from "./context/context";
import { takeFiles, takeRevisions } from "./judge-actions";
import {
  askForReply,
  beginAttempt,
  emit,
  end,
  endAsFailed,
  lastAttempt,
  outcomeOf,
  type RunInput,
  type RunStart,
  type RunState,
  recordFailures,
  type Waiting,
  warn,
} from "./run-state";
import { takePrompt, takeReply } from "./take-reply";
import { takeWriteResult } from "./take-write-result";
import { offerUnmended } from "./weigh-damage";

const ANSWERS: Record<Waiting["for"], readonly RunInput["type"][]> = {
  context: ["context", "discard", "interrupt"],
  reply: ["prompt", "format_fallback", "reply", "no_reply", "skip_mend", "discard", "interrupt"],
  files: ["files", "discard", "interrupt"],
  decision: ["accept", "revise", "discard"],
  write: ["written", "discard", "interrupt"],
  check: ["checked", "interrupt"],
  nothing: [],
};

/** A run at its beginning. `now` is in milliseconds since 1970; the run reads no clock and no file of its own. */
export function startRun(start: RunStart, now: number): RunState {
  const run: RunState = {
    start,
    waiting: { for: "context", requests: [] },
    now,
    busy_ms: 0,
    protocol: start.protocol,
    context: emptyContext(),
    context_rounds: 0,
    lookups: [],
    attempts: [],
    inputs: [],
    events: [],
    reply: null,
    preview: null,
    check: null,
    kept: [],
    warnings: [],
    doubts: [],
    error: null,
    error_codes: [],
    recovered_by: null,
    repair_attempt: null,
    fallback: null,
    injected_paths: [],
  };
  if (start.opening === "check") run.waiting = { for: "check" };
  if (start.opening === "reply") {
    beginAttempt(run, "initial", { force: start.force });
    run.waiting = { for: "reply" };
  }
  if (start.opening === "draft") {
    beginAttempt(run, "initial", { actions: [] });
    run.waiting = { for: "files", targets: [] };
  }
  return run;
}

export function accepts(state: RunState, type: RunInput["type"]): boolean {
  return ANSWERS[state.waiting.for].includes(type);
}

/**
 * Moves a run on until it needs its next input. Giving it one that it does not accept is a bug. With no `findDamage`,
 * changes are not judged for damage.
 */
export function advance(state: RunState, input: RunInput, now: number, findDamage?: DamageFinder): RunState {
  if (!accepts(state, input.type)) throw new Error(`A run that waits for ${state.waiting.for} got ${input.type}.`);
  // Only the last attempt is ever changed, so the others and their texts are shared, not copied.
  const attempts = state.attempts.map((attempt) => (attempt === state.attempts.at(-1) ? { ...attempt } : attempt));
  const run = { ...state, attempts, inputs: [...state.inputs], events: [...state.events] };
  if (state.waiting.for !== "decision") run.busy_ms += now - state.now;
  if (state.waiting.for === "reply" || state.waiting.for === "files") lastAttempt(run).ended_at = now;
  // A call that was cut off or cancelled has been paid for too.
  if ("usage" in input && state.waiting.for === "reply") lastAttempt(run).usage = input.usage ?? null;
  if ("warnings" in input) warn(run, input.warnings ?? []);
  run.now = now;
  // Each revision starts from the proposal, so of those that are saved as the user types, the last says it all.
  if (input.type === "revise" && run.inputs.at(-1)?.type === "revise") run.inputs.pop();
  // Prompts decide nothing, and each attempt keeps its own.
  if (input.type !== "prompt" && input.type !== "format_fallback") run.inputs.push(input);
  // A mend is asked for once: whatever is wrong with the answer, the model is not asked again.
  if (state.unmended) run.start = { ...state.start, model_repair: false };
  take(run, input, findDamage);
  run.start = state.start;
  if (run.unmended && ["failed", "no_changes"].includes(outcomeOf(run))) offerUnmended(run);
  return run;
}

function take(run: RunState, input: RunInput, findDamage?: DamageFinder): void {
  switch (input.type) {
    case "context":
      run.context = input.context;
      run.lookups = [...run.lookups, ...input.lookups];
      for (const { kind, key, hit } of input.lookups) {
        emit(run, hit ? "CONTEXT_CACHE_HIT" : "CONTEXT_CACHE_MISS", { kind, ...(kind === "read" && { path: key }) });
      }
      askForReply(run, run.attempts.length === 0 ? "initial" : "context");
      break;
    case "prompt":
      takePrompt(run, input.prompt);
      break;
    case "format_fallback":
      emit(run, "LLM_RESPONSE_FORMAT_FALLBACK", { from: input.from, to: input.to });
      break;
    case "reply":
      takeReply(run, input);
      break;
    case "no_reply":
      recordFailures(run, [failureOf(input)]);
      endAsFailed(run);
      break;
    case "files":
      takeFiles(run, input, findDamage);
      break;
    case "skip_mend":
      offerUnmended(run);
      break;
    case "accept":
      if (run.preview?.changes.length) run.waiting = { for: "write", changes: run.preview.changes };
      else end(run, "no_changes");
      break;
    case "revise":
      takeRevisions(run, input.revisions, findDamage);
      break;
    case "written":
      takeWriteResult(run, input.result, findDamage);
      break;
    case "checked":
      run.check = input.check;
      end(run, input.check.cancelled ? "discarded" : "no_changes");
      break;
    case "discard":
      end(run, "discarded");
      break;
    case "interrupt":
      if (run.waiting.for === "write") emit(run, "WRITE_INTERRUPTED");
      end(run, "interrupted");
      break;
  }
}
