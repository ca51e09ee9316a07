import type { EditCall } from "./edit-call";

/** The agents' own words for each reason, in the order in which they are tried. */
const REASONS = [
  ["no_anchor", /Failed to find context/],
  [
    "not_found",
    /String to replace not found|Failed to find expected lines|Could not find (an exact match|oldString|the string)|0 occurrences found|oldString not found|SearchReplaceNoExactMatch|UnifiedDiffNoMatch/i,
  ],
  ["repeated", /Found \d+ matches|occurrences? but found \d+|multiple matches|multiple times|UnifiedDiffNotUnique/i],
  ["stale", /modified since|unexpectedly modified/i],
  ["no_file", /File does not exist|File (.* )?not found|No such file|Failed to read file/i],
  ["exists", /already exists/i],
  ["malformed", /invalid (hunk|patch)|did not conform/i],
] as const;

/** What an agent's error says about the file. */
export interface AgentError {
  reason: (typeof REASONS)[number][0] | "other";
  /** The error's first line. The rest may quote the edit, and so hold any words at all. */
  headline: string;
  /** The file that it is about, among those of the call. */
  path: string | null;
  /** For `repeated`: the number of matches, where the agent gives it. */
  matches: number | null;
}

export function readAgentError({ error, actions }: Pick<EditCall, "error" | "actions">): AgentError {
  const [headline = ""] = (error ?? "")
    .replace(/<\/?tool_use_error>/g, "")
    .trim()
    .split("\n");
  const paths = actions.map(({ path }) => path).sort((a, b) => b.length - a.length);
  const slashed = headline.replaceAll("\\", "/");
  const matches = /found (\d+)/i.exec(headline)?.[1];
  return {
    reason: REASONS.find(([, words]) => words.test(headline))?.[0] ?? "other",
    headline,
    path: paths.find((path) => slashed.includes(path)) ?? actions[0]?.path ?? null,
    matches: matches === undefined ? null : Number(matches),
  };
}
