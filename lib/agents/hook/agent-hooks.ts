// What each agent's hook is told and may answer. No two of them fire the same event for a miss.
import { type JsonObject, listIn, objectIn, stringIn, textIn } from "../traces/loose-json";

/** One tool call of a payload. */
export interface HookedCall {
  tool: string;
  input: unknown;
  /** The same in each event of the call. */
  id: string;
  /** What the agent answered, if it refused the call. */
  error: string | null;
  /** The file before the call, where the agent says. Null means that there was none. */
  original?: string | null;
}

export interface AgentHook {
  /** The payload's calls, and whether they have run. Null for an event that is of no use. */
  read(payload: JsonObject): { calls: HookedCall[]; hasRun: boolean } | null;
  /** The agent fires nothing after a miss, so one must be foreseen. */
  mustPredict?: boolean;
  answer(text: string, event: string, calls: HookedCall[]): object;
  /** For --setup: the settings file, the tools to match for each event (null: all), and what else the user must do. */
  setup: { file: string; events: Record<string, string | null>; advice?: string };
}

const asContext = (text: string, event: string): object => ({
  hookSpecificOutput: { hookEventName: event, additionalContext: text },
});

function callOf(fields: JsonObject, outcome: Pick<HookedCall, "error" | "original"> = { error: null }): HookedCall {
  const id = textIn(fields.tool_use_id) ?? textIn(fields.timestamp) ?? "";
  return { tool: textIn(fields.tool_name) ?? "", input: fields.tool_input, id, ...outcome };
}

/** In a batch, nothing marks a failure but its words. Those of the user, a rule or another hook have no tag. */
const CLAUDE_REFUSAL =
  /^\s*(?:<tool_use_error>|Error\b|The user doesn't want|\[Request interrupted|Permission\b|Claude requested permission|\S*\s?hook error)/i;

function claudeError(response: unknown): string | null {
  const parts = Array.isArray(response) ? response.map((part) => objectIn(part)?.text) : [response];
  const text = parts.flatMap((part) => stringIn(part) ?? []).join("\n");
  return CLAUDE_REFUSAL.test(text) ? text : null;
}

const claudeCode: AgentHook = {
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

const codex: AgentHook = {
  read(payload) {
    if (payload.hook_event_name === "PreToolUse") return { calls: [callOf(payload)], hasRun: false };
    if (payload.hook_event_name !== "PostToolUse") return null;
    const response = stringIn(payload.tool_response) ?? "";
    const hasFailed = /^(?:Exit code: [1-9]|apply_patch verification failed)/.test(response);
    return { calls: [callOf(payload, { error: hasFailed ? response : null })], hasRun: true };
  },
  mustPredict: true,
  answer: asContext,
  setup: {
    file: "~/.codex/hooks.json",
    events: { PreToolUse: "apply_patch|Bash", PostToolUse: "apply_patch|Bash" },
    advice: "Then start codex and trust the hook. Until you do, `codex exec` skips it without a word.",
  },
};

const geminiCli: AgentHook = {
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

export const AGENT_HOOKS = { "claude-code": claudeCode, codex, "gemini-cli": geminiCli };

export type HookedAgent = keyof typeof AGENT_HOOKS;

export function isHookedAgent(name: string): name is HookedAgent {
  return Object.hasOwn(AGENT_HOOKS, name);
}

/** What goes into the agent's settings file. */
export function hookSettingsOf(agent: HookedAgent): object {
  const hooks = [{ type: "command", command: `papayu hook ${agent}` }];
  const events = Object.entries(AGENT_HOOKS[agent].setup.events);
  return {
    hooks: Object.fromEntries(events.map(([event, matcher]) => [event, [{ ...(matcher && { matcher }), hooks }]])),
  };
}
