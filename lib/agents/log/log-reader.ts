// What a reader is given and what it gives, with the helpers that all readers share.

import { JSONParser } from "@streamparser/json";
import type { Action } from "../../protocol/reply";
import { type JsonObject, objectIn } from "../../traces/loose-json";
import type { AgentRules } from "../call/agent-rules";
import { type EditCall, mayWrite } from "../call/edit-call";
import { readLines } from "./read-lines";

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
}

/** What a log says, in its order. Paths are absolute, or relative to the session's folder. */
export type LogEvent =
  /** A session starts. `folder` stands for the workspace. */
  | { type: "session"; folder: string | null }
  /** From here on, files are as this commit has them, but for the `dirty` ones. A time means the commit of that time. */
  | { type: "commit"; commit: string | { at: number }; dirty?: string[] }
  /** The agent's own git tree of all files at this moment, with paths from `top`. */
  | { type: "snapshot"; tree: string; top: string; objects: string | null }
  /** A whole file, as it is now. */
  | { type: "text"; path: string; text: string }
  | SeenLines
  /** Files may have changed unseen: by a shell command, or else by a tool or by the user between two requests. */
  | { type: "gap"; command?: string }
  | LoggedEdit;

/** Some of a file's lines, as they are now. */
export interface SeenLines {
  type: "lines";
  path: string;
  /** From 1. */
  start: number;
  lines: string[];
  /** Nothing follows them. */
  reachesEnd?: boolean;
  /** The whole file's length, given where the lines show a change that was made from outside. */
  fileLength?: number;
}

export interface LoggedEdit {
  type: "edit";
  call: EditCall;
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
}

/** What a call that is no edit means for the files. */
export function gapOf(tool: string, command: unknown): LogEvent[] {
  if (typeof command === "string") return [{ type: "gap", command }];
  return mayWrite(tool) ? [{ type: "gap" }] : [];
}

/** The objects of a JSON Lines log, a batch at a time, since waiting for each costs as much as parsing it. */
export async function* jsonRows(log: Log): AsyncGenerator<JsonObject[]> {
  for await (const lines of readLines(log.bytes)) {
    const rows: JsonObject[] = [];
    for (const line of lines) {
      const row = line.ok ? parseObject(line.value) : null;
      if (row) rows.push(row);
      else if (!line.ok || line.value.trim() !== "") log.skipRow();
    }
    yield rows;
  }
}

/** The named parts of a log that is one JSON value, such as `$.messages.*`. An element of a list has a number as its key. */
export async function* jsonParts(log: Log, paths: string[]): AsyncGenerator<{ key: unknown; value: unknown }> {
  const parser = new JSONParser({ paths, keepStack: false, stringBufferSize: 64 * 1024 });
  const parts: { key: unknown; value: unknown }[] = [];
  let isBroken = false;
  parser.onValue = ({ key, value }) => parts.push({ key, value });
  parser.onError = () => {
    isBroken = true;
  };
  for await (const chunk of log.bytes) {
    parser.write(chunk);
    yield* parts.splice(0);
    if (isBroken) break;
  }
  if (!parser.isEnded || isBroken) log.skipRow();
}

export function parseObject(json: unknown): JsonObject | null {
  try {
    return typeof json === "string" ? objectIn(JSON.parse(json)) : null;
  } catch {
    return null;
  }
}

/** A message's text, whether it is a string or a list of parts. */
export function textOfParts(content: unknown, separator = "\n"): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.flatMap((part) => objectIn(part)?.text ?? []).join(separator);
}

/** Lines behind a gutter that `pattern` matches, with the number in its first group, in runs of numbers that follow on. */
export function numberedRuns(text: string, pattern: RegExp): { start: number; lines: string[] }[] {
  const runs: { start: number; lines: string[] }[] = [];
  for (const row of text.split("\n")) {
    const gutter = pattern.exec(row);
    if (!gutter) continue;
    const [run, number, line] = [runs.at(-1), Number(gutter[1]), row.slice(gutter[0].length)];
    if (run && run.start + run.lines.length === number) run.lines.push(line);
    else runs.push({ start: number, lines: [line] });
  }
  return runs;
}
