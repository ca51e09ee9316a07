import type { ContextRequest, Reply } from "../protocol/reply";
import type { RunState } from "./run-state";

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
  switch (request.type) {
    case "read_file": {
      const { path, start_line, end_line } = request;
      return start_line || end_line ? `\`${path}\`, lines ${start_line ?? 1}–${end_line ?? "end"}` : `\`${path}\``;
    }
    case "search":
      return `a search for \`${request.query}\``;
    case "logs":
      return "the last check's output";
    case "check":
      return "a run of the check";
    case "diff":
      return "git's status and uncommitted changes";
    case "env":
      return "the versions of your tools";
  }
}
