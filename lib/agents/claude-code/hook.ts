import { objectIn, objectsIn, stringIn } from "../../traces/loose-json";
import { type AgentHook, asContext, callOf, type HookedCall, marketplaceFiles } from "../hook/agent-hook";

/** In a batch, nothing marks a failure but its words. Those of the user, a rule or another hook have no tag. */
const CLAUDE_REFUSAL =
  /^\s*(?:<tool_use_error>|Error\b|The user doesn't want|\[Request interrupted|Permission\b|Claude requested permission|\S*\s?hook error)/i;
const CLAUDE_SUCCESS = /has been updated|created successfully|^Applied \d+ edit/;
const COMMAND_TOOLS = "Bash|PowerShell|mcp__.*";
const SCRIPT = `\${CLAUDE_PLUGIN_ROOT}/papayu.cjs`;

function outcomeOf(response: unknown): Partial<HookedCall> {
  const parts = Array.isArray(response) ? response.map((part) => objectIn(part)?.text) : [response];
  const text = parts.flatMap((part) => stringIn(part) ?? []).join("\n");
  if (CLAUDE_REFUSAL.test(text)) return { error: text };
  return CLAUDE_SUCCESS.test(text) ? {} : { unclear: text };
}

export const hook: AgentHook = {
  read(payload) {
    if (payload.hook_event_name === "PreToolUse") return { calls: [callOf(payload)], hasRun: false };
    if (payload.hook_event_name === "PostToolBatch") {
      const calls = objectsIn(payload.tool_calls).map((call) => callOf(call, outcomeOf(call.tool_response)));
      return { calls, hasRun: true };
    }
    if (payload.hook_event_name !== "PostToolUse") return null;
    const response = objectIn(payload.tool_response);
    // A large file's `originalFile` is null too.
    const original = response?.type === "create" ? null : (stringIn(response?.originalFile) ?? undefined);
    return { calls: [callOf(payload, { original })], hasRun: true };
  },
  rootVariable: "CLAUDE_PROJECT_DIR",
  commandTools: COMMAND_TOOLS,
  turn: { start: "UserPromptSubmit", end: "Stop" },
  callEvents: { PreToolUse: `Edit|MultiEdit|NotebookEdit|Write|${COMMAND_TOOLS}`, PostToolBatch: null },
  answer: asContext,
  setup: { file: "~/.claude/settings.json" },
  plugin: {
    install: (folder) => [`claude plugin marketplace add ${folder}`, "claude plugin install papayu@papayu"],
    record: { variable: "CLAUDE_CONFIG_DIR", folder: ".claude", file: "plugins/known_marketplaces.json" },
    files: ({ about, hooksFor }) =>
      marketplaceFiles(about, hooksFor(`node "${SCRIPT}" hook claude-code`), {
        command: "node",
        args: [SCRIPT, "mcp"],
      }),
  },
};
