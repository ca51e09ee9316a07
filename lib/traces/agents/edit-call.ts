// One edit call of a coding agent, as our actions. A log and a hook both start from here.

import path from "node:path";
import type { LineRange } from "../../engine/failure";
import { actionsOfPatch } from "../../engine/patch/actions-of-patch";
import { destinationOf } from "../../protocol/action-kinds";
import type { Action, Edit } from "../../protocol/reply";
import { type Problem, type Result, refuse, succeed } from "../../protocol/result";
import type { Usage } from "../../run/run-state";
import { type JsonObject, listIn, numberIn, objectIn, stringIn, textIn } from "../loose-json";

export const AGENT_NAMES = ["claude-code", "codex", "gemini-cli", "opencode", "aider"] as const;

export type AgentName = (typeof AGENT_NAMES)[number];

export interface EditCall {
  agent: AgentName;
  version: string | null;
  session: string;
  call_id: string;
  /** They carry no hash, and a whole-file write is a CREATE_FILE whether or not the file was there. */
  actions: Action[];
  /** Why there are no actions, if the call could not be read. */
  problem?: Problem;
  /** What the agent answered, if it refused the edit. Null means that it applied it. */
  error: string | null;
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

/** One file of a call. A text is null where no file is, and undefined where nobody knows. */
export interface CallFile {
  before: string | null | undefined;
  /** What an accepted edit left. For a file that moves, that is the text at its new path. */
  after?: string | null;
  /** Whether `before` is proven to be the text at that very moment. */
  isExact: boolean;
  /** A later row of the log has changed `before`, so a shorter log would have given another. */
  isCorrected?: boolean;
  /** The text that the model had last seen, where the agent says that the file has changed since. */
  outdated?: string;
  /** The lines that the model had been shown, where the log tells. */
  shown?: LineRange[] | null;
  /** The path leads to a protected file, through a link. */
  isProtected?: boolean;
}

/** By path, as the actions name it. */
export type CallFiles = Map<string, CallFile>;

type ToolParser = (input: JsonObject) => Result<Action[]> | null;

const PATCH = /^\*\*\* Begin Patch\r?$[\s\S]*^\*\*\* End Patch/m;
const RUNS_APPLY_PATCH = /^\s*(?:cd\s+(?:"([^"]+)"|'([^']+)'|(\S+))\s*&&\s*)?apply_?patch\s/;

const TOOLS: Record<AgentName, Record<string, ToolParser>> = {
  "claude-code": {
    Edit: (input) => replacing(input.file_path, [editOf(input.old_string, input.new_string, input.replace_all)]),
    MultiEdit: (input) =>
      replacing(
        input.file_path,
        listIn(input.edits)
          .map(objectIn)
          .map((edit) => editOf(edit?.old_string, edit?.new_string, edit?.replace_all)),
      ),
    Write: (input) => writing(input.file_path, input.content),
  },
  codex: {
    apply_patch: (input) => patching(input.input ?? input.command),
    Bash: (input) => patchingByShell(input.command),
    shell: (input) => patchingByShell(input.command),
    shell_command: (input) => patchingByShell(input.command),
    exec_command: (input) => patchingByShell(input.cmd),
  },
  "gemini-cli": {
    replace: (input) => {
      const isAll = input.allow_multiple === true || (numberIn(input.expected_replacements) ?? 1) > 1;
      return replacing(input.file_path, [editOf(input.old_string, input.new_string, isAll)]);
    },
    write_file: (input) => writing(input.file_path, input.content),
  },
  opencode: {
    edit: (input) => replacing(input.filePath, [editOf(input.oldString, input.newString, input.replaceAll)]),
    write: (input) => writing(input.filePath, input.content),
    apply_patch: (input) => patching(input.patchText),
    patch: (input) => patching(input.patchText),
  },
  // Its edits stand in the reply's prose.
  aider: {},
};

/** What a tool call asks for, with its paths as the agent wrote them. Null if the call is no edit. */
export function actionsOfCall(agent: AgentName, tool: string, input: unknown): Result<Action[]> | null {
  const parse = Object.hasOwn(TOOLS[agent], tool) ? TOOLS[agent][tool] : undefined;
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

/** A path with forward slashes, taken from `folder` unless it is absolute. It may be of another machine. */
export function pathFrom(folder: string | null, given: string): string {
  const file = slashed(given);
  const isAbsolute = /^(?:[a-z]:)?\//i.test(file);
  return path.posix.join(isAbsolute || folder === null ? "" : slashed(folder), file);
}

/** Windows may put `\\?\` before a long path. */
function slashed(given: string): string {
  return given.replaceAll("\\", "/").replace(/^\/\/\?\/(UNC(?=\/))?/, "");
}

/** The name of a file in a trace. Nothing is written there, so what lies outside `root` just loses its leading part. */
export function relativePath(given: string, root: string): string {
  const prefix = pathFrom(null, `${root}/`);
  const isWindows = /^[a-z]:/i.test(prefix);
  // Git Bash spells `C:\` as `/c/`, and letter case does not count there.
  const whole = pathFrom(null, isWindows ? given.replace(/^\/([a-z])\//i, "$1:/") : given);
  const start = whole.slice(0, prefix.length);
  const isInside = isWindows ? start.toLowerCase() === prefix.toLowerCase() : start === prefix;
  return isInside ? whole.slice(prefix.length) : whole.replace(/^(?:[a-z]:\/|~?\/|\.\.\/)+/i, "");
}

function editOf(before: unknown, after: unknown, isAll: unknown): Edit | null {
  if (typeof before !== "string" || typeof after !== "string") return null;
  return { anchor: "", before, after, ...(isAll === true && { replace_all: true }) };
}

function replacing(file: unknown, given: (Edit | null)[]): Result<Action[]> {
  const path = textIn(file);
  const edits = given.filter((edit) => edit !== null);
  if (path !== null && edits.length === given.length) return succeed([{ kind: "EDIT_FILE", path, edits }]);
  return refuse("ERR_SCHEMA_VALIDATION", "The call lacks its path, its old text or its new text.");
}

function writing(file: unknown, given: unknown): Result<Action[]> {
  const [path, content] = [textIn(file), stringIn(given)];
  if (path !== null && content !== null) return succeed([{ kind: "CREATE_FILE", path, content }]);
  return refuse("ERR_SCHEMA_VALIDATION", "The call lacks its path or its content.");
}

function patching(patch: unknown): Result<Action[]> {
  const text = stringIn(patch) ?? "";
  const parsed = actionsOfPatch(text);
  if (parsed.ok) return parsed;
  // A malformed patch still names its files. The trace shows each part, and keeps none if a file is protected.
  const parts = [...text.matchAll(/^\*\*\* \w+ File: (.+)\r?\n((?:(?!\*\*\* (?:\w+ File:|End Patch)).*\r?\n)*)/gm)];
  const actions = parts.map(([, path = "", patch = ""]): Action => ({ kind: "PATCH_FILE", path: path.trim(), patch }));
  return actions.length > 0 ? succeed(actions) : parsed;
}

/** Codex takes a patch out of `apply_patch <<EOF`, which may follow a `cd`, and never starts a shell for it. */
function patchingByShell(command: unknown): Result<Action[]> | null {
  const words = Array.isArray(command) ? command : [command];
  const script = stringIn(words.at(-1)) ?? "";
  if (words.length === 2 && /^apply_?patch$/.test(String(words[0]))) return patching(script);
  const call = RUNS_APPLY_PATCH.exec(script);
  if (!call) return null;
  const folder = call[1] ?? call[2] ?? call[3] ?? null;
  const parsed = patching(PATCH.exec(script)?.[0] ?? script);
  return parsed.ok ? succeed(withPaths(parsed.value, (file) => pathFrom(folder, file))) : parsed;
}
