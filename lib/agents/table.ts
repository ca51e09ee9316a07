import type { Agent } from "./agent";
import { aider } from "./aider/agent";
import { claudeCode } from "./claude-code/agent";
import { codex } from "./codex/agent";
import { copilotCli } from "./copilot-cli/agent";
import { geminiCli } from "./gemini-cli/agent";
import { opencode } from "./opencode/agent";
import { pi } from "./pi/agent";

/** Every agent that we know. The command's help, the pages and the launcher's filter all come from here. */
export const AGENTS: readonly Agent[] = [claudeCode, codex, geminiCli, opencode, aider, pi, copilotCli];

export const AGENT_NAMES = AGENTS.map(({ name }) => name);

export const HOOKED_AGENTS = AGENTS.filter(({ hook }) => hook);

/** "Claude Code, Codex, … or aider". */
export const AGENT_TITLES = AGENTS.map(({ title }) => title)
  .join(", ")
  .replace(/, ([^,]+)$/, " or $1");

/** The agent of that name, or every agent for `all`. */
export function agentsNamed(name: string | null | undefined): Agent[] {
  return AGENTS.filter((agent) => name === agent.name || name === "all");
}
