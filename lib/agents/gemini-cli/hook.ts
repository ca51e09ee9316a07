import { objectIn, stringIn, textIn } from "../../traces/loose-json";
import { type AgentHook, asContext, callOf } from "../hook/agent-hook";

const COMMAND_TOOLS = "run_shell_command|mcp_.*";
const SCRIPT = `\${extensionPath}/papayu.cjs`;

export const hook: AgentHook = {
  read(payload) {
    if (payload.hook_event_name !== "AfterTool") return null;
    const response = objectIn(payload.tool_response);
    const display = objectIn(response?.returnDisplay);
    const error = response?.error ? (textIn(objectIn(response.error)?.message) ?? "The tool failed.") : null;
    const original = display?.isNewFile === true ? null : (stringIn(display?.originalContent) ?? undefined);
    return { calls: [callOf(payload, { error, original })], hasRun: true };
  },
  rootVariable: "GEMINI_PROJECT_DIR",
  commandTools: COMMAND_TOOLS,
  turn: { start: "BeforeAgent", end: "AfterAgent" },
  callEvents: { BeforeTool: COMMAND_TOOLS, AfterTool: `replace|write_file|${COMMAND_TOOLS}` },
  // Gemini CLI drops the context of a failed call. A denial's reason takes the place of its error, so it repeats that.
  answer: (text, event, [call]) =>
    call?.error ? { decision: "deny", reason: `${call.error}\n\n${text}` } : asContext(text, event),
  escapes: (event, [call]) => (event === "AfterTool" && !call?.error ? /[<>]/ : null),
  setup: { file: "~/.gemini/settings.json" },
  plugin: {
    install: (folder) => [`gemini extensions install ${folder}`],
    record: {
      variable: "GEMINI_CLI_HOME",
      folder: "",
      file: ".gemini/extensions/papayu/.gemini-extension-install.json",
    },
    files: ({ about, hooksFor }) => ({
      "gemini-extension.json": { ...about, mcpServers: { [about.name]: { command: "node", args: [SCRIPT, "mcp"] } } },
      // Gemini CLI would take the shell's 127, for a Node that is missing, as a denial.
      "hooks/hooks.json": hooksFor(`node "${SCRIPT}" hook gemini-cli; exit 0`),
    }),
  },
};
