import fs from "node:fs";
import path from "node:path";
import { sha256 } from "../../protocol/sha256";
import { usageOf } from "../../protocol/usage";
import { type JsonObject, listIn, objectIn, objectsIn, stringIn, sumIn, textIn, timeIn } from "../../traces/loose-json";
import { linesOf } from "../call/replay-actions";
import { eventsOfCall, type Log, type LogEvent, type Reply, withTexts } from "../log/log-reader";
import { jsonParts, jsonRows, parseObject, textOfParts } from "../log/rows";

const HEADER = /^\{[^{]*"projectHash":.*/m;
const PART_OF_FILE =
  /^\s*IMPORTANT: The file content has been truncated[\s\S]*?lines (\d+)-(\d+) of (\d+)[\s\S]*?^--- FILE CONTENT.*\n/m;
const NOT_THE_FILE =
  /^\s*(<tool_output_masked>|Output too large|Cannot display content|Binary content)|\.\.\. \[truncated\]$/m;
const HOOK_NOTE = /\n\n<hook_context>[\s\S]*<\/hook_context>$/;
const REFERENCED_FILES = /\n--- Content from referenced files/;
/** The model is shown files in a form that is not read here, so no later miss may be put down to its not seeing them. */
const SHOWS_FILES: LogEvent = { type: "gap", command: "cat *" };
const FINISHED = new Set<unknown>(["success", "error", "cancelled"]);

export async function* readLog(log: Log): AsyncGenerator<LogEvent> {
  const field = (name: string): string => new RegExp(`"${name}":\\s*"([^"]*)"`).exec(log.opening)?.[1] ?? "";
  const [session, projectHash, startedAt] = [field("sessionId"), field("projectHash"), timeIn(field("startTime")) ?? 0];
  const folder = folderOf(log, projectHash);
  if (!log.wants(folder)) return;
  yield { type: "session", id: session, folder };
  yield { type: "commit", commit: { at: startedAt } };

  // A message is written again whenever it changes.
  const done = new Set<unknown>();
  const replies = new Map<unknown, Reply>();
  for await (const message of messagesOf(log)) {
    const at = timeIn(message.timestamp);
    // Rewinding may put files back.
    if (message.$rewindTo !== undefined) yield { type: "gap" };
    if (message.type === "user") {
      const text = textOfParts(message.displayContent ?? message.content)
        .split(REFERENCED_FILES)[0]
        ?.trim();
      if (!text || text.startsWith("<session_context>") || done.has(message.id)) continue;
      done.add(message.id);
      if (REFERENCED_FILES.test(textOfParts(message.content))) yield SHOWS_FILES;
      yield text.startsWith("/") ? { type: "gap" } : { type: "request", text, at };
      continue;
    }
    const reply = replies.get(message.id) ?? { model: null, provider: null, usage: null };
    if (!replies.has(message.id)) yield { type: "reply", reply };
    replies.set(message.id, reply);
    reply.model = textIn(message.model) ?? reply.model;
    const tokens = objectIn(message.tokens);
    const parts = { cached: sumIn(tokens?.cached), reasoning: sumIn(tokens?.thoughts) };
    if (tokens) reply.usage = usageOf(sumIn(tokens.input), sumIn(tokens.output, tokens.thoughts), parts);
    for (const call of objectsIn(message.toolCalls)) {
      if (!FINISHED.has(call.status) || done.has(`${message.id} ${call.id}`)) continue;
      done.add(`${message.id} ${call.id}`);
      yield* eventsOf(log, call, reply, timeIn(call.timestamp) ?? at ?? startedAt);
    }
  }
}

/** Older versions wrote one JSON value. */
async function* messagesOf(log: Log): AsyncGenerator<JsonObject> {
  const header = parseObject(HEADER.exec(log.opening)?.[0]);
  if (!header || "messages" in header) {
    for await (const { value } of jsonParts(log, ["$.messages.*"])) yield objectIn(value) ?? {};
    return;
  }
  for await (const rows of jsonRows(log)) {
    for (const row of rows) {
      if (row.id !== undefined || row.$rewindTo !== undefined) yield row;
      else if (!row.$set && !row.projectHash) log.skipRow();
      yield* objectsIn(objectIn(row.$set)?.messages);
    }
  }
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
  const response = objectIn(objectIn(objectIn(listIn(call.result)[0])?.functionResponse)?.response) ?? {};
  const hasFailed = call.status !== "success" || response.error !== undefined;
  const told = stringIn(response.output)?.replace(HOOK_NOTE, "") ?? null;
  const file = textIn(input.file_path ?? input.absolute_path);
  if (tool === "read_many_files") return [SHOWS_FILES];
  if (tool === "read_file") return file && told !== null && !hasFailed ? seen(file, told) : [];

  const error = textIn(response.error) ?? textIn(call.resultDisplay) ?? String(call.status);
  const output = call.status === "cancelled" ? `Operation cancelled. ${error}` : hasFailed ? error : (told ?? "");
  const folder = textIn(input.dir_path ?? input.directory);
  const asked = { id: String(call.id), tool, input, at, folder, version: null, reply };
  return eventsOfCall(agent, asked, { output, failed: hasFailed, at: null }).map((event) => {
    if (event.type === "command" && !hasFailed) {
      const printed =
        /^(?:Output|Stdout): ([\s\S]*?)(?=\n(?:Error|Stderr|Exit Code|Process Group PGID): |$(?![\s\S]))/m.exec(
          output,
        )?.[1];
      return { ...event, output: printed ?? output, failed: /^Exit Code: [1-9]/m.test(output), isTrimmed: true };
    }
    if (event.type !== "edit" || hasFailed) return event;
    const shown = objectIn(call.resultDisplay) ?? {};
    const isNew = shown.isNewFile === true || shown.originalContent === null;
    return withTexts(event, isNew, shown.originalContent, shown.newContent);
  });
}

function seen(path: string, output: string): LogEvent[] {
  if (NOT_THE_FILE.test(output)) return [];
  const banner = PART_OF_FILE.exec(output);
  if (!banner) return [{ type: "text", path, text: output }];
  const lines = linesOf(output.slice(banner[0].length));
  return [{ type: "lines", path, start: Number(banner[1]), lines, reachesEnd: banner[2] === banner[3] }];
}
