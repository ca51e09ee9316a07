// How a hook gets into an agent, and which payloads are worth starting it for.
import path from "node:path";
import { packageRoot } from "../../system/package-root";
import { HOOKED_AGENTS } from "../table";
import type { AgentHook } from "./agent-hook";

/** What goes into the agent's settings file, or a plugin's hooks.json. */
export function hookSettingsOf({ callEvents, turn }: AgentHook, command: string): object {
  const hooks = [{ type: "command", command }];
  const events = Object.entries({ [turn.start]: null, ...callEvents, [turn.end]: null });
  return {
    hooks: Object.fromEntries(events.map(([event, matcher]) => [event, [{ ...(matcher && { matcher }), hooks }]])),
  };
}

/** A file or folder of the built package. Every shell of Windows takes forward slashes, and Git Bash takes no others. */
export function inDist(...names: string[]): string {
  return path.join(packageRoot(), "dist", ...names).replaceAll(path.sep, "/");
}

/**
 * The launcher's filters, as sources of regular expressions. A payload that `answer` matches may hold an edit, or starts
 * or ends a turn. Of one that only `command` matches, the time is noted. Any other needs no more code loaded.
 */
export function payloadFilters(): { answer: string; command: string } {
  const field = (key: string, values: string[]): string => `"${key}"\\s*:\\s*"(?:${values.join("|")})"`;
  const answer = HOOKED_AGENTS.flatMap(({ tools, hook }) => [
    hook?.editPattern?.source ?? field("tool_name", Object.keys(tools)),
    field("hook_event_name", Object.values(hook?.turn ?? {})),
  ]);
  const commands = HOOKED_AGENTS.flatMap(({ hook }) => hook?.commandTools.replaceAll(".*", '[^"]*') ?? []);
  return { answer: answer.join("|"), command: field("tool_name", commands) };
}
