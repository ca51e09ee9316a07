import fs from "node:fs";
import path from "node:path";
import { linesOf } from "../../engine/text/lines";
import { sha256 } from "../../protocol/sha256";
import { type JsonObject, objectIn, objectsIn, parseObject, stringIn, textIn, timeIn } from "../../traces/loose-json";
import { eventsOfCall, type Log, type LogEvent, type Reply, type RowReader } from "../log/log-reader";
import { jsonParts, textOfParts, textsOf, tokensOf } from "../log/rows";

const HEADER = /^\{[^{]*"projectHash":.*/m;
const PART_OF_FILE =
  /^\s*IMPORTANT: The file content has been truncated[\s\S]*?lines (\d+)-(\d+) of (\d+)[\s\S]*?^--- FILE CONTENT.*\n/m;
const NOT_THE_FILE =
  /^\s*(<tool_output_masked>|Output too large|Cannot display content|Binary content)|\.\.\. \[truncated\]$/m;
const HOOK_NOTE = /\n\n<hook_context>[\s\S]*<\/hook_context>$/;
const REFERENCED_FILES = /\n--- Content from referenced files/;
/** The model is shown files in a form that is not read here, so no later miss may be put down to its not seeing them. */
const SHOWS_FILES: LogEvent = { type: "gap", command: "cat *" };
const PRINTED = /^(?:Output|Stdout): ([\s\S]*?)(?=\n(?:Error|Stderr|Exit Code|Process Group PGID): |$(?![\s\S]))/m;
const FINISHED = new Set<unknown>(["success", "error", "cancelled"]);

export function readLog(log: Log): RowReader | AsyncIterable<LogEvent> {
  const readMessage = messageReader(log);
  const header = parseObject(HEADER.exec(log.opening)?.[0]);
  // Older versions wrote one JSON value.
  if (!header || "messages" in header) return readWhole(log, readMessage);
  return function* (row) {
    if (row.id !== undefined || row.$rewindTo !== undefined) yield* readMessage(row);
    else if (!row.$set && !row.projectHash) log.count("unknown_rows");
    for (const message of objectsIn(objectIn(row.$set)?.messages)) yield* readMessage(message);
  };
}

async function* readWhole(log: Log, readMessage: RowReader): AsyncGenerator<LogEvent> {
  for await (const { value } of jsonParts(log, ["$.messages.*"])) yield* readMessage(value);
}

function messageReader(log: Log): RowReader {
  const field = (name: string): string => new RegExp(`"${name}":\\s*"([^"]*)"`).exec(log.opening)?.[1] ?? "";
  const [id, startedAt] = [field("sessionId"), timeIn(field("startTime")) ?? 0];
  const start: LogEvent[] = [{ type: "session", id, folder: folderOf(log, field("projectHash")), commit: startedAt }];
  // A message is written again whenever it changes.
  const done = new Set<unknown>();
  const replies = new Map<unknown, Reply>();
  return function* (message) {
    yield* start.splice(0);
    const at = timeIn(message.timestamp);
    // Rewinding may put files back.
    if (message.$rewindTo !== undefined) yield { type: "gap" };
    if (message.type === "user") {
      const text = textOfParts(message.displayContent ?? message.content)
        .split(REFERENCED_FILES)[0]
        ?.trim();
      if (!text || text.startsWith("<session_context>") || done.has(message.id)) return;
      done.add(message.id);
      if (REFERENCED_FILES.test(textOfParts(message.content))) yield SHOWS_FILES;
      yield text.startsWith("/") ? { type: "gap" } : { type: "request", text, at };
      return;
    }
    const reply = replies.get(message.id) ?? {};
    if (!replies.has(message.id)) yield { type: "reply", reply };
    replies.set(message.id, reply);
    reply.model = textIn(message.model) ?? reply.model;
    const { input, output, cached, thoughts: reasoning } = objectIn(message.tokens) ?? {};
    if (message.tokens) reply.usage = tokensOf([input], [output, reasoning], { cached, reasoning });
    for (const call of objectsIn(message.toolCalls)) {
      if (!FINISHED.has(call.status) || done.has(`${message.id} ${call.id}`)) continue;
      done.add(`${message.id} ${call.id}`);
      yield* eventsOf(log, call, reply, timeIn(call.timestamp) ?? at ?? startedAt);
    }
  };
}

/** The log only has a hash of its folder. The folder is named beside it, or is the one of a path in it that has that hash. */
function folderOf({ file, root, opening }: Log, hash: string): string | null {
  if (sha256(root) === hash) return root;
  for (const up of file === null ? [] : ["../..", "../../.."]) {
    const marker = path.join(file ?? "", up, ".project_root");
    if (fs.statSync(marker, { throwIfNoEntry: false })?.isFile()) return fs.readFileSync(marker, "utf8").trim();
  }
  for (const [escaped] of opening.matchAll(/(?:[a-z]:\\\\|\/)(?:[^"\\\n]|\\\\){1,300}/gi)) {
    const named = escaped.replaceAll("\\\\", "\\");
    for (const { index } of `${named}/`.matchAll(/[/\\]/g)) {
      if (sha256(named.slice(0, index)) === hash) return named.slice(0, index);
    }
  }
  return null;
}

function eventsOf({ agent }: Log, call: JsonObject, reply: Reply, at: number): LogEvent[] {
  const [tool, input] = [String(call.name), objectIn(call.args) ?? {}];
  const response = objectIn(objectIn(objectsIn(call.result)[0]?.functionResponse)?.response) ?? {};
  const hasFailed = call.status !== "success" || response.error !== undefined;
  const told = stringIn(response.output)?.replace(HOOK_NOTE, "") ?? null;
  const file = textIn(input.file_path ?? input.absolute_path);
  if (tool === "read_many_files") return [SHOWS_FILES];
  if (tool === "read_file") return file && told !== null && !hasFailed ? seen(file, told) : [];

  const error = textIn(response.error) ?? textIn(call.resultDisplay) ?? String(call.status);
  const output = call.status === "cancelled" ? `Operation cancelled. ${error}` : hasFailed ? error : (told ?? "");
  const folder = textIn(input.dir_path ?? input.directory);
  const printed = PRINTED.exec(output)?.[1] ?? output;
  const asCommand = hasFailed ? {} : { output: printed, failed: /^Exit Code: [1-9]/m.test(output), isTrimmed: true };
  const { isNewFile, originalContent, newContent } = objectIn(call.resultDisplay) ?? {};
  const evidence = textsOf(isNewFile === true || originalContent === null, originalContent, newContent);
  const asked = { id: String(call.id), tool, input, at, folder, reply };
  return eventsOfCall(agent, asked, { output, failed: hasFailed, asCommand, evidence });
}

function seen(path: string, output: string): LogEvent[] {
  if (NOT_THE_FILE.test(output)) return [];
  const banner = PART_OF_FILE.exec(output);
  if (!banner) return [{ type: "text", path, text: output }];
  const lines = linesOf(output.slice(banner[0].length));
  return [{ type: "lines", path, start: Number(banner[1]), lines, reachesEnd: banner[2] === banner[3] }];
}
