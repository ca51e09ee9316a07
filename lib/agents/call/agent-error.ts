import { stripVTControlCharacters } from "node:util";
import type { ErrorReason } from "./agent-rules";
import type { EditCall } from "./edit-call";

/** Stands for the error of a call that has no result. */
export const NEVER_RAN = "The edit was not applied.";

/** The user, a permission, a hook or plan mode stopped the call, or it never started. Agents say so in much the same words. */
const DISCARDED = new RegExp(
  [
    /^The edit was not applied|doesn't want to|\buser (has )?(rejected|denied|declined|cancel|dismissed|did not allow)/,
    /(rejected|denied|declined|aborted|interrupted|blocked|cancell?ed) by|^\[?(Request interrupted|(Operation )?(was )?(cancell?ed|aborted))/,
    /(execution|operation|command|call) (was )?(aborted|blocked|denied|cancell?ed|interrupted)|^Skipped due to|Sibling tool call errored/,
    /^(Error: )?Permission (to|for|denied and)|requested permissions?|permission settings|rule which prevents|^patch rejected/,
    /\bplan mode\b|\bhook (error|blocked)|^execution error: |ParserError|not in workspace|must be within/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "i",
);

export function wasDiscarded(error: string): boolean {
  return DISCARDED.test(headlineOf(error));
}

function headlineOf(error: string): string {
  const bare = error.replace(/<\/?tool_use_error>/g, "").trim();
  return stripVTControlCharacters(bare.split("\n", 1)[0] ?? "");
}

/** What an agent's error says about the file. */
export interface AgentError {
  reason: ErrorReason | "other";
  /** The error's first line. The rest may quote the edit, and so hold any words at all. */
  headline: string;
  /** The file that it is about, among those of the call. */
  path: string | null;
  /** For `repeated`: the number of matches, where the agent gives it. */
  matches: number | null;
  /** For `no_anchor`: the line that was not found. */
  anchor?: string;
}

/** Null for a call that the agent applied. */
export function readAgentError({ agent, error, actions }: EditCall): AgentError | null {
  if (error === null) return null;
  const headline = headlineOf(error);
  const paths = actions.map(({ path }) => path).sort((a, b) => b.length - a.length);
  const slashed = headline.replaceAll("\\", "/");
  const matches = /found (\d+)/i.exec(headline)?.[1];
  return {
    reason:
      agent.errors.find(([, words]) => words.test(headline))?.[0] ?? (wasDiscarded(headline) ? "discarded" : "other"),
    headline,
    path: paths.find((path) => slashed.includes(path)) ?? actions[0]?.path ?? null,
    matches: matches === undefined ? null : Number(matches),
    anchor: /context '(.*)' in /.exec(headline)?.[1]?.trim(),
  };
}

export function outcomeOfCall(call: EditCall): "applied" | "failed" | "discarded" {
  return call.error === null ? "applied" : readAgentError(call)?.reason === "discarded" ? "discarded" : "failed";
}
