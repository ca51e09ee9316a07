// One edit call of a coding agent, as our actions. A log, a hook and a line of an import all start from here.
import type { LineRange } from "../../engine/failure";
import { destinationOf } from "../../protocol/action-kinds";
import type { Action } from "../../protocol/reply";
import type { Usage } from "../../protocol/usage";
import { objectIn } from "../../traces/loose-json";
import type { AgentRules, Asked } from "./agent-rules";

/** An edit that was not made by us, with whatever its source tells about it. */
export interface ForeignCall extends Asked {
  /** In milliseconds since 1970. */
  at: number;
  session?: string;
  /** The user's request. */
  goal?: string | null;
  model?: string | null;
  provider?: string | null;
  /** A reply's tokens go to the first of its edits, so that sums count them once. */
  usage?: Usage | null;
  duration_ms?: number | null;
}

/** A call from an agent's log or hook. Its outcome is what the agent answered. */
export interface EditCall extends ForeignCall {
  agent: AgentRules;
  version?: string | null;
  session: string;
  call_id: string;
  /** What the agent answered, if it refused the edit. Null means that it applied it. */
  error: string | null;
}

/** A call with the id of its trace, and with its files as it met and left them. Paths start at the workspace. */
export interface SeenCall<Call = EditCall> {
  id: string;
  call: Call;
  files: CallFiles;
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

/** How much memory a call's texts take. */
export function charsOf(files: CallFiles): number {
  return [...files.values()].reduce((sum, { before, after }) => sum + (before?.length ?? 0) + (after?.length ?? 0), 0);
}

/** What a tool call asks for, with its paths as the agent wrote them. Null if the call is no edit. */
export function actionsOfCall({ tools }: AgentRules, tool: string, input: unknown): Asked | null {
  const parse = Object.hasOwn(tools, tool) ? tools[tool] : undefined;
  return parse?.(objectIn(input) ?? { input }) ?? null;
}

/** Whether a tool that is no edit may still change files. What another server's tool does, its name does not tell. */
export function mayWrite(tool: string): boolean {
  return /^mcp_|replace/i.test(tool) || !/read|grep|glob|search|list|^ls$|todo|fetch|plan|topic|question/i.test(tool);
}

/** Every path that the actions touch, once. */
export function pathsOf(actions: Action[]): string[] {
  return [...new Set(actions.flatMap((action) => [action.path, destinationOf(action) ?? action.path]))];
}

/** Each file that the actions start from, with its own actions, and the path that they move it to. */
export function byFile(all: Action[]): { path: string; actions: Action[]; to?: string }[] {
  const grouped = new Map<string, Action[]>();
  for (const action of all) grouped.set(action.path, [...(grouped.get(action.path) ?? []), action]);
  return [...grouped].map(([path, actions]) => ({
    path,
    actions,
    to: actions.find((action) => action.kind === "MOVE_FILE")?.to,
  }));
}

export function withPaths(actions: Action[], rename: (path: string) => string): Action[] {
  return actions.map((action) => {
    const to = destinationOf(action);
    return { ...action, path: rename(action.path), ...(to !== null && { to: rename(to) }) };
  });
}
