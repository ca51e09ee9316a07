import { objectIn, stringIn, textIn } from "../../traces/loose-json";
import { type AgentHook, asContext, callOf } from "../hook/agent-hook";

export const hook: AgentHook = {
  read(payload) {
    if (payload.hook_event_name !== "AfterTool") return null;
    const response = objectIn(payload.tool_response);
    const display = objectIn(response?.returnDisplay);
    const error = response?.error ? (textIn(objectIn(response.error)?.message) ?? "The tool failed.") : null;
    const original = display?.isNewFile === true ? null : (stringIn(display?.originalContent) ?? undefined);
    return { calls: [callOf(payload, { error, original })], hasRun: true };
  },
  // Gemini CLI drops the context of a failed call. A denial's reason takes the place of its error, so it repeats that.
  answer: (text, event, [call]) =>
    call?.error ? { decision: "deny", reason: `${call.error}\n\n${text}` } : asContext(text, event),
  setup: { file: "~/.gemini/settings.json", events: { AfterTool: "replace|write_file" } },
};
