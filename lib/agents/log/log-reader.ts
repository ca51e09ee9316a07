// What a reader is given and what it gives, and how a tool call becomes events.
import type { Action } from "../../protocol/reply";
import type { CommandRun } from "../../story/record-story";
import { type JsonObject, objectIn } from "../../traces/loose-json";
import { NEVER_RAN, wasDiscarded } from "../call/agent-error";
import type { AgentRules, Asked } from "../call/agent-rules";
import { actionsOfCall, type EditCall, mayWrite, type Passage, withPaths } from "../call/edit-call";
import { pathFrom } from "../call/project-paths";

/** A log of JSON Lines is read a row at a time, so it can be followed as it grows. Any other is read whole. */
export type LogReader = (log: Log) => RowReader | AsyncIterable<LogEvent>;
export type RowReader = (row: JsonObject) => Iterable<LogEvent>;

export interface Log {
  agent: AgentRules;
  opening: string;
  bytes: AsyncIterable<Uint8Array>;
  /** Null for a stream, which has no neighbours to look at. */
  file: string | null;
  /** The workspace's path. */
  root: string;
  calls: OpenCalls;
  /** Whether a session that ran in this folder is wanted. Reading ends at the first that is not. */
  wants(folder: string | null): boolean;
  /** Counts a row that could not be understood, or an edit call that has no result yet. */
  count(what: "unknown_rows" | "unanswered"): void;
}

/** What a log says, in its order. Paths are absolute, or relative to the session's folder. */
export type LogEvent =
  | SessionStart
  /** What the user typed. An aside only names the goal: a subagent's task, or what a fork replays. */
  | { type: "request"; text: string; at: number | null; isAside?: boolean }
  /** Given once for each reply of the model, whether or not it edits. */
  | { type: "reply"; reply: Reply }
  /** From here on, files are as this commit has them, but for the `dirty` ones. A time means the commit of that time. */
  | { type: "commit"; commit: string | number; dirty?: string[] }
  /** The agent's own git tree of all files at this moment, with paths from `top`. */
  | { type: "snapshot"; tree: string; top: string; objects: string | null }
  /** A whole file, as it is now. */
  | { type: "text"; path: string; text: string }
  | SeenLines
  /** Files may have changed unseen, by a tool or by the user. `command` says which, in a shell's words. */
  | { type: "gap"; command?: string }
  | LoggedCommand
  | LoggedEdit;

export interface SessionStart {
  type: "session";
  id: string;
  /** What stands for the workspace. Null if the log does not say, and absent if the log lies in its project. */
  folder?: string | null;
  /** The commit that it starts from, or its time. */
  commit?: string | number;
  /** The session that it was forked from. */
  parent?: string | null;
}

/** One reply of the model. Logs often give its tokens after its calls, so a reader may fill them in later. */
export interface Reply extends Pick<EditCall, "model" | "provider" | "usage" | "version"> {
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

export interface LoggedCommand extends CommandRun {
  at: number | null;
  folder?: string | null;
  /** The agent has taken the white space off the ends of `output`, so it is no file's exact text. */
  isTrimmed?: boolean;
  /** A fork replays it, so it belongs to another session's story. */
  isAside?: boolean;
}

export interface LoggedEdit extends Pick<EditCall, "call_id" | "actions" | "problem" | "error" | "duration_ms"> {
  type: "edit";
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
  /** Where its relative paths start, if not in the session's folder. */
  folder?: string | null;
  reply: Reply;
}

export interface ToolResult {
  /** What the model was told. */
  output: string;
  failed: boolean | null;
  at?: number | null;
  /** In case the call is a command: what is known better of it. */
  asCommand?: Partial<LoggedCommand>;
  /** In case it is an edit that was accepted: what the log says of its file, and the input that was really used. */
  evidence?: Omit<Evidence, "path">;
  used?: JsonObject | null;
}

/** A finished call as an edit, a shell command, or a gap if its tool may have written files. Reads are a reader's own. */
export function eventsOfCall(agent: AgentRules, call: ToolCall, result: ToolResult): LogEvent[] {
  const { id, tool, input, at, folder } = call;
  const { output, failed } = result;
  const asked = actionsOfCall(agent, tool, input);
  if (asked) {
    const edit = editOfCall(asked, call, failed ? output : null, result.at);
    if (failed) return [edit];
    const used = result.used && actionsOfCall(agent, tool, result.used);
    const evidence = edit.actions.map(({ path }) => ({ path, ...result.evidence }));
    return [{ ...edit, evidence, applied: used && !used.problem ? editOfCall(used, call, null).actions : undefined }];
  }
  const { command } = input;
  if (typeof command !== "string") return mayWrite(tool) ? [{ type: "gap" }] : [];
  const isRefused = failed && wasDiscarded(output);
  return [{ type: "command", id, at, folder, command, output, failed: isRefused ? null : failed, ...result.asCommand }];
}

export function editOfCall(asked: Asked, call: ToolCall, error: string | null, end: number | null = null): LoggedEdit {
  const { id, at, folder, reply } = call;
  const actions = withPaths(asked.actions, (file) => pathFrom(folder, file));
  const duration_ms = at !== null && end !== null ? Math.max(0, end - at) : null;
  return { type: "edit", call_id: id, ...asked, actions, error, duration_ms, at: at ?? end, reply };
}

export interface OpenCall extends ToolCall {
  /** The rows that tell what happened while it ran, in a log that has such. */
  items: JsonObject[];
  isAbandoned?: boolean;
}

/** The calls that wait for their results, oldest first. */
export class OpenCalls extends Map<unknown, OpenCall> {
  /** Takes a call's fields as the log has them. An input that is no object is a patch's text. */
  add(id: unknown, tool: unknown, input: unknown, known: Pick<ToolCall, "at" | "folder" | "reply">): void {
    this.set(id, { ...known, id: String(id), tool: String(tool), input: objectIn(input) ?? { input }, items: [] });
  }

  take(id: unknown): OpenCall | undefined {
    const call = this.get(id);
    this.delete(id);
    return call;
  }

  /** The user has spoken again. A subagent may go on meanwhile. */
  abandon(): void {
    for (const call of this.values()) call.isAbandoned = !call.reply.thread;
  }

  /** At the log's end: an edit that the session has moved past never ran, and any other may still get its result. */
  *leftOver(log: Log): Generator<LoggedEdit> {
    for (const call of this.values()) {
      const asked = actionsOfCall(log.agent, call.tool, call.input);
      if (asked && call.isAbandoned) yield editOfCall(asked, call, NEVER_RAN);
      else if (asked) log.count("unanswered");
    }
  }
}
