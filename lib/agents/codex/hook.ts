import { stringIn } from "../../traces/loose-json";
import { type AgentHook, asContext, callOf } from "../hook/agent-hook";

export const hook: AgentHook = {
  read(payload) {
    if (payload.hook_event_name === "PreToolUse") return { calls: [callOf(payload)], hasRun: false };
    if (payload.hook_event_name !== "PostToolUse") return null;
    const response = stringIn(payload.tool_response) ?? "";
    const hasFailed = /^(?:Exit code: [1-9]|apply_patch verification failed)/.test(response);
    return { calls: [callOf(payload, { error: hasFailed ? response : null })], hasRun: true };
  },
  mustPredict: true,
  usesPatches: true,
  editPattern: /apply_?patch/,
  answer: asContext,
  setup: {
    file: "~/.codex/hooks.json",
    events: { PreToolUse: "apply_patch|Bash", PostToolUse: "apply_patch|Bash" },
    advice: "Then start codex and trust the hook. Until you do, `codex exec` skips it without a word.",
  },
};
