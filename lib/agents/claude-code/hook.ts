import { listIn, objectIn, stringIn } from "../../traces/loose-json";
import { type AgentHook, asContext, callOf } from "../hook/agent-hook";

/** In a batch, nothing marks a failure but its words. Those of the user, a rule or another hook have no tag. */
const CLAUDE_REFUSAL =
  /^\s*(?:<tool_use_error>|Error\b|The user doesn't want|\[Request interrupted|Permission\b|Claude requested permission|\S*\s?hook error)/i;

function claudeError(response: unknown): string | null {
  const parts = Array.isArray(response) ? response.map((part) => objectIn(part)?.text) : [response];
  const text = parts.flatMap((part) => stringIn(part) ?? []).join("\n");
  return CLAUDE_REFUSAL.test(text) ? text : null;
}

export const hook: AgentHook = {
  read(payload) {
    switch (payload.hook_event_name) {
      case "PreToolUse":
        return { calls: [callOf(payload)], hasRun: false };
      case "PostToolUse": {
        const response = objectIn(payload.tool_response);
        // A large file's `originalFile` is null too.
        const original = response?.type === "create" ? null : (stringIn(response?.originalFile) ?? undefined);
        return { calls: [callOf(payload, { error: null, original })], hasRun: true };
      }
      case "PostToolBatch": {
        const calls = listIn(payload.tool_calls).map((call) => objectIn(call) ?? {});
        return { calls: calls.map((call) => callOf(call, { error: claudeError(call.tool_response) })), hasRun: true };
      }
      default:
        return null;
    }
  },
  answer: asContext,
  setup: { file: "~/.claude/settings.json", events: { PreToolUse: "Edit|MultiEdit|Write", PostToolBatch: null } },
};
