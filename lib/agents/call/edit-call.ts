// One edit call of a coding agent, as our actions. A log and a hook both start from here.

import type { LineRange } from "../../engine/failure";
import { destinationOf } from "../../protocol/action-kinds";
import type { Action } from "../../protocol/reply";
import type { Problem, Result } from "../../protocol/result";
import type { Usage } from "../../run/run-state";
import { objectIn } from "../../traces/loose-json";
import type { AgentRules } from "./agent-rules";

/** An edit that was not made by us, with whatever its source tells about it. */
interface ForeignCall {
  session: string | null;
  /** They carry no hash, and a whole-file write is a CREATE_FILE whether or not the file was there. */
  actions: Action[];
  /** The user's request. */
  goal: string | null;
  model: string | null;
  provider: string | null;
  /** A reply's tokens go to the first of its edits, so that sums count them once. */
  usage: Usage | null;
  /** In milliseconds since 1970. */
  at: number;
  duration_ms: number | null;
}

/** A call from an agent's log or hook. Its outcome is what the agent answered. */
export interface EditCall extends ForeignCall {
  agent: AgentRules;
  version: string | null;
  session: string;
  call_id: string;
  /** Why there are no actions, if the call could not be read. */
  problem?: Problem;
  /** What the agent answered, if it refused the edit. Null means that it applied it. */
  error: string | null;
}

/** An edit from JSON Lines or the library. Nobody says what came of it, so its outcome is that of a dry run. */
export interface UntriedCall extends ForeignCall {
  source: "import" | "library";
  prompt?: string;
  reply?: string;
  labels?: Record<string, string>;
}

/** One file of a call. A text is null where no file is, and undefined where nobody knows. */
export interface CallFile {
  before: string | null | undefined;
  /** What an accepted edit left. For a file that moves, that is the text at its new path. */
  after?: string | null;
  /** Whether `before` is proven to be the text at that very moment. */
  isExact: boolean;
  /** A later row of the log has changed `before`, so a shorter log would have given another. */
  isCorrected?: boolean;
  /** Where `before` is unknown: the parts of it that the log shows. */
  passages?: Passage[];
  /** The lines that the model had been shown, where the log tells. */
  shown?: LineRange[] | null;
  /** The agent says that it had not given the file to its model. */
  isUnread?: boolean;
  /** The path leads to a protected file, through a link. */
  isProtected?: boolean;
}

/** Lines that follow one another in a file, without their endings. */
export interface Passage {
  /** From 1. Null where the log does not tell. */
  start: number | null;
  lines: string[];
  /** Nothing follows them. */
  reachesEnd?: boolean;
  /** They came through a shell that may have changed any character outside ASCII. */
  isLossy?: boolean;
  /** They came amid other output, so some of them may not be this file's. */
  isMixed?: boolean;
  /** A script picked them one by one, so they need not follow one another. They only show how the shell prints. */
  isPicked?: boolean;
}

/** By path, as the actions name it. */
export type CallFiles = Map<string, CallFile>;

/** What a tool call asks for, with its paths as the agent wrote them. Null if the call is no edit. */
export function actionsOfCall({ tools }: AgentRules, tool: string, input: unknown): Result<Action[]> | null {
  const parse = Object.hasOwn(tools, tool) ? tools[tool] : undefined;
  return parse?.(objectIn(input) ?? { input }) ?? null;
}

/** Whether a tool that is no edit may still change files. What another server's tool does, its name does not tell. */
export function mayWrite(tool: string): boolean {
  return /^mcp_|replace/i.test(tool) || !/read|grep|glob|search|list|^ls$|todo|fetch|plan|topic|question/i.test(tool);
}

/** The fields of an `EditCall` that hold what `actionsOfCall` found. */
export function askedFor(parsed: Result<Action[]>): Pick<EditCall, "actions" | "problem"> {
  return parsed.ok
    ? { actions: parsed.value }
    : { actions: [], problem: { code: parsed.code, message: parsed.message } };
}

/** Every path that the actions touch, once. */
export function pathsOf(actions: Action[]): string[] {
  return [...new Set(actions.flatMap((action) => [action.path, destinationOf(action) ?? action.path]))];
}

export function actionsByPath(actions: Action[]): Map<string, Action[]> {
  const grouped = new Map<string, Action[]>();
  for (const action of actions) grouped.set(action.path, [...(grouped.get(action.path) ?? []), action]);
  return grouped;
}

export function withPaths(actions: Action[], rename: (path: string) => string): Action[] {
  return actions.map((action) => {
    const to = destinationOf(action);
    return { ...action, path: rename(action.path), ...(to !== null && { to: rename(to) }) };
  });
}
