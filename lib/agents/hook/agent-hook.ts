// What each agent's hook is told and may answer. No two of them fire the same event for a miss.
import { type JsonObject, textIn } from "../../traces/loose-json";

/** One tool call of a payload. */
export interface HookedCall {
  tool: string;
  input: unknown;
  /** The same in each event of the call. */
  id: string;
  /** What the agent answered, if it refused the call. */
  error: string | null;
  /** An answer that is neither a known refusal nor a known success. */
  unclear?: string;
  /** The file before the call, where the agent says. Null means that there was none. */
  original?: string | null;
}

export interface AgentHook {
  /** The payload's calls, and whether they have run. Null for an event that has none. */
  read(payload: JsonObject): { calls: HookedCall[]; hasRun: boolean } | null;
  /** The variable in which the agent names the project's root. */
  rootVariable?: string;
  /** The agent fires nothing after a miss, so one must be foreseen. */
  mustPredict?: boolean;
  /** The model edits with patches, so a miss and its fix are put as hunks. */
  usesPatches?: boolean;
  /** Marks a payload that may hold an edit, where the names of the agent's tools would let every command through. */
  editPattern?: RegExp;
  /** Matches the tools that may write any file, such as the shell. */
  commandTools: string;
  /** The events for the user's request, and for the model's last word on it. */
  turn: { start: string; end: string };
  /** The events around a call, each with the tools to match (null: all). */
  callEvents: Record<string, string | null>;
  answer(text: string, event: string, calls: HookedCall[]): object;
  /** The characters that the agent would turn into entities, such as `&lt;`, in this answer. */
  escapes?(event: string, calls: HookedCall[]): RegExp | null;
  /** For --setup: the settings file, and what else the user must do. */
  setup: { file: string; advice?: string };
  plugin: Plugin;
}

export interface Plugin {
  /** The agent's own commands that install it from a folder, which is quoted already. */
  install(folder: string): string[];
  /** Where the agent notes that folder: a file in its own folder, which is in the home folder unless a variable says. */
  record: { variable: string; folder: string; file: string };
  /** Its JSON files, by path. Beside them lies `papayu.cjs`, which holds `script`: see plugin-main.ts. */
  files(parts: { about: PluginAbout; hooksFor(command: string): object; script: string }): Record<string, object>;
}

type PluginAbout = Record<"name" | "version" | "description", string>;

export const asContext = (text: string, event: string): object => ({
  hookSpecificOutput: { hookEventName: event, additionalContext: text },
});

export function callOf(fields: JsonObject, outcome: Partial<HookedCall> = {}): HookedCall {
  const id = textIn(fields.tool_use_id) ?? textIn(fields.timestamp) ?? "";
  return { tool: textIn(fields.tool_name) ?? "", input: fields.tool_input, id, error: null, ...outcome };
}

/** Claude Code's layout, which Codex reads too: a marketplace whose one plugin is the same folder. */
export function marketplaceFiles(about: PluginAbout, hooks: object, server: object): Record<string, object> {
  const { name, description } = about;
  const owner = { name: "papayu-web" };
  return {
    ".claude-plugin/marketplace.json": { name, description, owner, plugins: [{ name, description, source: "./" }] },
    ".claude-plugin/plugin.json": { ...about, author: owner },
    "hooks/hooks.json": hooks,
    ".mcp.json": { mcpServers: { [name]: server } },
  };
}

export function isCommand(hook: AgentHook | undefined, tool: string): boolean {
  return new RegExp(`^(?:${hook?.commandTools})$`).test(tool);
}
