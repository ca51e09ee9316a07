import { stringIn } from "../../traces/loose-json";
import { type AgentHook, asContext, callOf, marketplaceFiles } from "../hook/agent-hook";

const COMMAND_TOOLS = "Bash|mcp__.*";

export const hook: AgentHook = {
  read(payload) {
    if (payload.hook_event_name === "PreToolUse") return { calls: [callOf(payload)], hasRun: false };
    if (payload.hook_event_name !== "PostToolUse") return null;
    const response = stringIn(payload.tool_response) ?? "";
    const hasFailed = /^(?:Exit code: [1-9]|apply_patch verification failed)/.test(response);
    const outcome = hasFailed
      ? { error: response }
      : /^(?:Exit code: 0|Success\.)/m.test(response)
        ? {}
        : { unclear: response };
    return { calls: [callOf(payload, outcome)], hasRun: true };
  },
  mustPredict: true,
  usesPatches: true,
  editPattern: /apply_?patch/,
  commandTools: COMMAND_TOOLS,
  turn: { start: "UserPromptSubmit", end: "Stop" },
  callEvents: { PreToolUse: `apply_patch|${COMMAND_TOOLS}`, PostToolUse: `apply_patch|${COMMAND_TOOLS}` },
  answer: asContext,
  escapes: (event) => (event === "Stop" ? /[<>&]/ : null),
  setup: {
    file: "~/.codex/hooks.json",
    advice: "Then start codex and trust the hook. Until you do, `codex exec` skips it without a word.",
  },
  plugin: {
    install: (folder) => [`codex plugin marketplace add ${folder}`, "codex plugin add papayu@papayu"],
    record: { variable: "CODEX_HOME", folder: ".codex", file: "config.toml" },
    files: ({ about, hooksFor, script }) =>
      marketplaceFiles(about, hooksFor(`node "\${CLAUDE_PLUGIN_ROOT}/papayu.cjs" hook codex`), {
        command: "node",
        // A server that starts in the project is not told where its plugin lies, so it is given the script itself.
        args: ["-e", script, "mcp"],
        env_vars: ["CODEX_HOME", "PAPAYU_HOME", "XDG_CONFIG_HOME"],
      }),
  },
};
