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
  /** The file before the call, where the agent says. Null means that there was none. */
  original?: string | null;
}

export interface AgentHook {
  /** The payload's calls, and whether they have run. Null for an event that is of no use. */
  read(payload: JsonObject): { calls: HookedCall[]; hasRun: boolean } | null;
  /** The agent fires nothing after a miss, so one must be foreseen. */
  mustPredict?: boolean;
  /** The model edits with patches, so a miss and its fix are put as hunks. */
  usesPatches?: boolean;
  /** Marks a payload that may hold an edit, where the names of the agent's tools would let every command through. */
  editPattern?: RegExp;
  answer(text: string, event: string, calls: HookedCall[]): object;
  /** For --setup: the settings file, the tools to match for each event (null: all), and what else the user must do. */
  setup: { file: string; events: Record<string, string | null>; advice?: string };
}

export const asContext = (text: string, event: string): object => ({
  hookSpecificOutput: { hookEventName: event, additionalContext: text },
});

export function callOf(
  fields: JsonObject,
  outcome: Pick<HookedCall, "error" | "original"> = { error: null },
): HookedCall {
  const id = textIn(fields.tool_use_id) ?? textIn(fields.timestamp) ?? "";
  return { tool: textIn(fields.tool_name) ?? "", input: fields.tool_input, id, ...outcome };
}

/** What goes into the agent's settings file. */
export function hookSettingsOf(agent: string, { setup }: AgentHook): object {
  const hooks = [{ type: "command", command: `papayu hook ${agent}` }];
  const events = Object.entries(setup.events);
  return {
    hooks: Object.fromEntries(events.map(([event, matcher]) => [event, [{ ...(matcher && { matcher }), hooks }]])),
  };
}
