import { failureOf } from "../engine/failure";
import { targetsOf } from "../engine/plan/plan-changes";
import { parseReply } from "../protocol/parse-reply";
import type { ContextRequest, Reply } from "../protocol/reply";
import type { Problem } from "../protocol/result";
import { promptChars } from "../protocol/usage";
import { noteDoubts } from "./doubts";
import { holdsMoreThanReply, isFormatFault, withKeptActions } from "./recovery-policy";
import {
  askForReply,
  emit,
  end,
  endAsFailed,
  lastAttempt,
  type Prompt,
  type RunInput,
  type RunState,
  recordFailures,
} from "./run-state";

const PLAIN_REQUESTS = {
  logs: "the last check's output",
  check: "a run of the check",
  diff: "git's status and uncommitted changes",
  env: "the versions of your tools",
};

export function asksForResearch(summary: string): boolean {
  return summary.trimStart().startsWith("NEEDS_ONLINE_RESEARCH:");
}

export function takePrompt(run: RunState, prompt: Prompt): void {
  const attempt = lastAttempt(run);
  attempt.prompt = prompt;
  run.context = { ...run.context, asked: [] };
  const { stats, left_out } = prompt.report;
  if (left_out.length > 0 || stats.context_truncated_files_count > 0) {
    emit(run, "CONTEXT_DIET_APPLIED", {
      files: stats.context_files_count,
      dropped: stats.context_files_dropped_count,
      truncated: stats.context_truncated_files_count,
      total_chars: stats.context_total_chars,
    });
  }
  emit(run, "LLM_REQUEST_SENT", {
    protocol: `v${run.protocol}`,
    attempt: attempt.kind,
    input_chars: promptChars(prompt),
  });
}

export function takeReply(run: RunState, input: Extract<RunInput, { type: "reply" }>): void {
  const attempt = lastAttempt(run);
  attempt.reply = input.text;
  attempt.shown_whole = input.shown_whole ?? null;
  if (input.cut_prompt) noteDoubts(run, "cut_prompt", [input.cut_prompt]);

  const parsed = parseReply(input.text, run.protocol, {
    anchorOptional: run.start.anchor_optional,
    isPlan: run.start.mode === "plan",
  });
  const fault = parsed.ok ? faultForMode(run, parsed.value) : parsed;
  if (parsed.ok) run.reply = parsed.value;
  if (fault) {
    repairFormat(run, fault);
  } else if (parsed.ok) {
    if (attempt.prompt) emit(run, "LLM_RESPONSE_OK", { actions: parsed.value.actions.length });
    followReply(run, parsed.value, input.kept_actions);
  }
}

function wantsContext(run: RunState, reply: Reply): boolean {
  return (reply.context_requests ?? []).length > 0 && roundsLeft(run) > 0 && !saysNoChanges(reply);
}

function faultForMode(run: RunState, reply: Reply): Problem | null {
  const { mode, research } = run.start;
  if (reply.actions.length > 0) {
    if (mode === "apply") return null;
    return {
      code: "ERR_SCHEMA_VALIDATION",
      message: "actions: a PLAN reply must have none; it only describes the change.",
    };
  }
  const wasAtHand = run.start.opening === "reply" && run.attempts.length === 1;
  const explained = saysNoChanges(reply) || wantsContext(run, reply) || (research && asksForResearch(reply.summary));
  if (mode === "plan" || wasAtHand || explained) return null;
  return {
    code: "ERR_APPLY_EMPTY_ACTIONS",
    message: "The reply has no actions, and its summary does not start with NO_CHANGES:.",
  };
}

function followReply(run: RunState, reply: Reply, kept: number[] = []): void {
  // A repair that has nothing to change says so of the files that failed. The rest was promised to be kept.
  const hasRest = (kept.length > 0 || holdsMoreThanReply(run)) && !run.unmended && saysNoChanges(reply);
  if (reply.actions.length > 0 || hasRest) {
    const actions = withKeptActions(run, reply.actions, kept);
    lastAttempt(run).actions = actions;
    run.waiting = { for: "files", targets: targetsOf(actions) };
  } else if (wantsContext(run, reply)) {
    run.context_rounds += 1;
    run.waiting = { for: "context", requests: reply.context_requests ?? [] };
  } else {
    end(run, run.start.mode === "plan" ? "planned" : "no_changes");
  }
}

function repairFormat(run: RunState, fault: Problem): void {
  recordFailures(run, [failureOf(fault)]);
  const alreadyTried = run.attempts.some((attempt) => attempt.kind === "format_repair");
  if (!run.start.model_repair || alreadyTried || !isFormatFault(fault.code)) {
    endAsFailed(run);
    return;
  }
  emit(run, "LLM_RESPONSE_REPAIR_RETRY", { kind: "format", code: fault.code });
  askForReply(run, "format_repair");
}

export function roundsLeft({ start, context_rounds }: RunState): number {
  return start.model_repair ? Math.max(0, (start.max_context_rounds ?? 0) - context_rounds) : 0;
}

export function saysNoChanges(reply: Reply): boolean {
  return reply.summary.trimStart().startsWith("NO_CHANGES:");
}

/** What the model still wanted to see when a run ended for lack of rounds. */
export function unansweredRequests(run: RunState): ContextRequest[] {
  const { reply, waiting, start, error } = run;
  if (!reply || reply.actions.length > 0 || start.opening !== "ask" || roundsLeft(run) > 0) return [];
  const isPlan = waiting.for === "nothing" && waiting.outcome === "planned";
  const hasRunOut = (isPlan || error?.code === "ERR_APPLY_EMPTY_ACTIONS") && !saysNoChanges(reply);
  return hasRunOut ? (reply.context_requests ?? []) : [];
}

/** A request in a few words, for the user. */
export function describeRequest(request: ContextRequest): string {
  if (request.type === "search") return `a search for \`${request.query}\``;
  if (request.type !== "read_file") return PLAIN_REQUESTS[request.type];
  const { path, start_line, end_line } = request;
  return start_line || end_line ? `\`${path}\`, lines ${start_line ?? 1}–${end_line ?? "end"}` : `\`${path}\``;
}
