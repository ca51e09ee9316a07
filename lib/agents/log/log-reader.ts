// What a reader is given and what it gives, and how a tool call becomes events.

import type { Action } from "../../protocol/reply";
import type { Result } from "../../protocol/result";
import type { Usage } from "../../protocol/usage";
import { type JsonObject, objectIn, stringIn } from "../../traces/loose-json";
import { NEVER_RAN, wasDiscarded } from "../call/agent-error";
import type { AgentRules } from "../call/agent-rules";
import { actionsOfCall, askedFor, type EditCall, mayWrite, type Passage, withPaths } from "../call/edit-call";
import { pathFrom } from "../call/project-paths";

export type LogReader = (log: Log) => AsyncIterable<LogEvent>;

export interface Log {
  agent: AgentRules;
  opening: string;
  bytes: AsyncIterable<Uint8Array>;
  /** Null for a stream, which has no neighbours to look at. */
  file: string | null;
  /** The workspace's path. */
  root: string;
  /** Whether to read a session that ran in this folder; null if the log does not say where. */
  wants(folder: string | null): boolean;
  /** Counts a row that could not be understood. */
  skipRow(): void;
  /** Counts an edit call that has no result yet. */
  skipEdit(): void;
  /** Where the file is followed: the bytes that are added after `bytes` has ended. Only JSON Lines are read on. */
  later?: AsyncIterable<Uint8Array>;
}

/** What a log says, in its order. Paths are absolute, or relative to the session's folder. */
export type LogEvent =
  /** A session starts. `folder` stands for the workspace, and `parent` is the session that it was forked from. */
  | { type: "session"; id: string; folder: string | null; parent?: string | null }
  /** What the user typed. An aside only names the goal: a subagent's task, or what a fork replays. */
  | { type: "request"; text: string; at: number | null; isAside?: boolean }
  /** Given once for each reply of the model, whether or not it edits. */
  | { type: "reply"; reply: Reply }
  /** From here on, files are as this commit has them, but for the `dirty` ones. A time means the commit of that time. */
  | { type: "commit"; commit: string | { at: number }; dirty?: string[] }
  /** The agent's own git tree of all files at this moment, with paths from `top`. */
  | { type: "snapshot"; tree: string; top: string; objects: string | null }
  /** A whole file, as it is now. */
  | { type: "text"; path: string; text: string }
  | SeenLines
  /** Files may have changed unseen, by a tool or by the user. `command` says which, in a shell's words. */
  | { type: "gap"; command?: string }
  | LoggedCommand
  | LoggedEdit;

/** One reply of the model. Logs often give its tokens after its calls, so a reader may fill them in later. */
export interface Reply {
  model: string | null;
  provider: string | null;
  usage: Usage | null;
  /** The subagent that it belongs to. */
  thread?: string;
}

/** Some of a file's lines, as they are now. */
export interface SeenLines extends Passage {
  type: "lines";
  path: string;
  /** The whole file's length, given where the lines show a change that was made from outside. */
  fileLength?: number;
}

/** A shell command. One that ends later is given again, with the same id. */
export interface LoggedCommand {
  type: "command";
  id: string;
  at: number | null;
  command: string;
  folder: string | null;
  output: string | null;
  /** Null if it never ran, or has not ended. */
  failed: boolean | null;
  /** The agent has taken the white space off the ends of `output`, so it is no file's exact text. */
  isTrimmed?: boolean;
  /** A fork replays it, so it belongs to another session's story. */
  isAside?: boolean;
}

export interface LoggedEdit {
  type: "edit";
  call: Pick<EditCall, "version" | "call_id" | "actions" | "problem" | "error" | "duration_ms">;
  at: number | null;
  reply: Reply;
  /** What the log says of the files, beyond the call itself. */
  evidence?: Evidence[];
  /** The actions as the agent carried them out, where it reports that. */
  applied?: Action[];
}

export interface Evidence {
  path: string;
  /** Null where there was no file. */
  before?: string | null;
  after?: string;
  /** The unified diff of what was done. */
  diff?: string;
  /** Lines that the file has, somewhere. */
  quote?: string;
  /** The agent says that it had not given the file to its model. */
  isUnread?: boolean;
  /** The call's actions don't tell what it did to the file's text, as with a notebook's cell. */
  isOpaque?: boolean;
}

export interface ToolCall {
  id: string;
  tool: string;
  input: JsonObject;
  at: number | null;
  /** Where its relative paths start. Null means the session's folder. */
  folder: string | null;
  version: string | null;
  reply: Reply;
}

export interface ToolResult {
  /** What the model was told. */
  output: string;
  failed: boolean | null;
  at: number | null;
}

/** A finished call as an edit, a shell command, or a gap if its tool may have written files. Reads are a reader's own. */
export function eventsOfCall(agent: AgentRules, call: ToolCall, result: ToolResult): LogEvent[] {
  const parsed = actionsOfCall(agent, call.tool, call.input);
  if (parsed) return [editOfCall(parsed, call, result)];
  const { id, at, folder, input } = call;
  if (typeof input.command !== "string") return mayWrite(call.tool) ? [{ type: "gap" }] : [];
  const isRefused = result.failed && wasDiscarded(result.output);
  const failed = isRefused ? null : result.failed;
  return [{ type: "command", id, at, folder, command: input.command, output: result.output, failed }];
}

export function editOfCall(parsed: Result<Action[]>, call: ToolCall, result: ToolResult): LoggedEdit {
  const { id, at, folder, version, reply } = call;
  const { actions, problem } = askedFor(parsed);
  return {
    type: "edit",
    call: {
      version,
      call_id: id,
      actions: withPaths(actions, (file) => pathFrom(folder, file)),
      problem,
      error: result.failed ? result.output : null,
      duration_ms: at !== null && result.at !== null ? Math.max(0, result.at - at) : null,
    },
    at: at ?? result.at,
    reply,
  };
}

/** An accepted edit, with the whole texts that its log gives of its file. */
export function withTexts(edit: LoggedEdit, isNew: boolean, before: unknown, after?: unknown): LoggedEdit {
  const texts = { before: isNew ? null : (stringIn(before) ?? undefined), after: stringIn(after) ?? undefined };
  return { ...edit, evidence: edit.call.actions.map(({ path }) => ({ path, ...texts })) };
}

/** The calls that wait for their results, oldest first. */
export class OpenCalls<More = unknown> extends Map<unknown, ToolCall & More> {
  private readonly abandoned = new Set<ToolCall>();

  /** Takes a call's fields as the log has them. An input that is no object is a patch's text. */
  add(id: unknown, tool: unknown, input: unknown, known: Omit<ToolCall, "id" | "tool" | "input"> & More): void {
    this.set(id, { ...known, id: String(id), tool: String(tool), input: objectIn(input) ?? { input } });
  }

  take(id: unknown): (ToolCall & More) | undefined {
    const call = this.get(id);
    this.delete(id);
    return call;
  }

  /** The user has spoken again. A subagent may go on meanwhile. */
  abandon(): void {
    for (const call of this.values()) if (!call.reply.thread) this.abandoned.add(call);
  }

  /** At the log's end: an edit that the session has moved past never ran, and any other may still get its result. */
  *leftOver(log: Log): Generator<LoggedEdit> {
    for (const call of this.values()) {
      const parsed = actionsOfCall(log.agent, call.tool, call.input);
      if (!parsed) continue;
      if (this.abandoned.has(call)) yield editOfCall(parsed, call, { output: NEVER_RAN, failed: true, at: null });
      else log.skipEdit();
    }
  }
}
