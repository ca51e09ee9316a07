import type { ErrorReason } from "./agent-rules";
import type { EditCall } from "./edit-call";

/** What an agent's error says about the file. */
export interface AgentError {
  reason: ErrorReason | "other";
  /** The error's first line. The rest may quote the edit, and so hold any words at all. */
  headline: string;
  /** The file that it is about, among those of the call. */
  path: string | null;
  /** For `repeated`: the number of matches, where the agent gives it. */
  matches: number | null;
}

export function readAgentError({ agent, error, actions }: Pick<EditCall, "agent" | "error" | "actions">): AgentError {
  const [headline = ""] = (error ?? "")
    .replace(/<\/?tool_use_error>/g, "")
    .trim()
    .split("\n");
  const paths = actions.map(({ path }) => path).sort((a, b) => b.length - a.length);
  const slashed = headline.replaceAll("\\", "/");
  const matches = /found (\d+)/i.exec(headline)?.[1];
  return {
    reason: agent.errors.find(([, words]) => words.test(headline))?.[0] ?? "other",
    headline,
    path: paths.find((path) => slashed.includes(path)) ?? actions[0]?.path ?? null,
    matches: matches === undefined ? null : Number(matches),
  };
}
