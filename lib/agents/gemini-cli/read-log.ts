import fs from "node:fs";
import path from "node:path";
import { sha256 } from "../../protocol/sha256";
import { type JsonObject, listIn, objectIn, stringIn, sumIn, textIn, timeIn } from "../../traces/loose-json";
import { actionsOfCall, askedFor, type EditCall } from "../call/edit-call";
import { linesOf } from "../call/replay-actions";
import { gapOf, jsonParts, jsonRows, type Log, type LogEvent, parseObject, textOfParts } from "../log/log-reader";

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
  yield { type: "session", folder };
  yield { type: "commit", commit: { at: startedAt } };

  const done = new Set<unknown>();
  let goal: string | null = null;
  for await (const message of messagesOf(log)) {
    if (message.type === "user") {
      const text = textOfParts(message.displayContent ?? message.content)
        .split(REFERENCED_FILES)[0]
        ?.trim();
      if (!text || text.startsWith("<session_context>") || done.has(message.id)) continue;
      done.add(message.id);
      if (!text.startsWith("/")) goal = text;
      if (REFERENCED_FILES.test(textOfParts(message.content))) yield SHOWS_FILES;
      yield { type: "gap" };
    }
    for (const call of listIn(message.toolCalls).map((each) => objectIn(each) ?? {})) {
      if (!FINISHED.has(call.status) || done.has(`${message.id} ${call.id}`)) continue;
      done.add(`${message.id} ${call.id}`);
      const tokens = done.has(message.id) ? null : objectIn(message.tokens);
      const usage = tokens && {
        input_tokens: sumIn(tokens.input),
        output_tokens: sumIn(tokens.output, tokens.thoughts),
      };
      const at = timeIn(call.timestamp) ?? timeIn(message.timestamp) ?? startedAt;
      for (const event of eventsOf(call, {
        agent: log.agent,
        session,
        goal,
        model: textIn(message.model),
        usage,
        at,
      })) {
        if (event.type === "edit") done.add(message.id);
        yield event;
      }
    }
  }
}

/** A message is written again whenever it changes, and the last of a run of rows wins. Older versions wrote one JSON value. */
async function* messagesOf(log: Log): AsyncGenerator<JsonObject> {
  const header = parseObject(HEADER.exec(log.opening)?.[0]);
  if (!header || "messages" in header) {
    for await (const { value } of jsonParts(log, ["$.messages.*"])) yield objectIn(value) ?? {};
    return;
  }
  let held: JsonObject | null = null;
  for await (const rows of jsonRows(log)) {
    for (const row of rows) {
      if (row.$rewindTo !== undefined) {
        if (held) yield held;
        // Rewinding may put files back.
        held = { toolCalls: [{ id: row.$rewindTo, name: "rewind", status: "success" }] };
      } else if (row.id === undefined && !row.$set && !row.projectHash) {
        log.skipRow();
      }
      for (const message of row.id === undefined ? listIn(objectIn(row.$set)?.messages).map(objectIn) : [row]) {
        if (held && held.id !== message?.id) yield held;
        held = message;
      }
    }
  }
  if (held) yield held;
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

function eventsOf(
  call: JsonObject,
  known: Pick<EditCall, "agent" | "session" | "goal" | "model" | "usage" | "at">,
): LogEvent[] {
  const [tool, args] = [String(call.name), objectIn(call.args) ?? {}];
  const response = objectIn(objectIn(objectIn(listIn(call.result)[0])?.functionResponse)?.response) ?? {};
  const hasFailed = call.status !== "success" || response.error !== undefined;
  const parsed = actionsOfCall(known.agent, tool, args);
  if (tool === "read_many_files") return [SHOWS_FILES];
  if (!parsed) {
    const [file, output] = [
      textIn(args.file_path ?? args.absolute_path),
      stringIn(response.output)?.replace(HOOK_NOTE, "") ?? null,
    ];
    return tool === "read_file" && file && output !== null && !hasFailed
      ? seen(file, output)
      : gapOf(tool, args.command);
  }

  const asked = askedFor(parsed);
  const error = hasFailed ? (textIn(response.error) ?? textIn(call.resultDisplay) ?? String(call.status)) : null;
  const own = {
    version: null,
    provider: null,
    duration_ms: null,
    call_id: String(call.id),
  } as const;
  const shown = objectIn(call.resultDisplay) ?? {};
  const isNew = shown.isNewFile === true || shown.originalContent === null;
  const texts = {
    before: isNew ? null : (stringIn(shown.originalContent) ?? undefined),
    after: stringIn(shown.newContent) ?? undefined,
  };
  const evidence = hasFailed ? [] : asked.actions.map(({ path }) => ({ path, ...texts }));
  return [{ type: "edit", call: { ...own, ...known, ...asked, error }, evidence }];
}

function seen(path: string, output: string): LogEvent[] {
  if (NOT_THE_FILE.test(output)) return [];
  const banner = PART_OF_FILE.exec(output);
  if (!banner) return [{ type: "text", path, text: output }];
  const lines = linesOf(output.slice(banner[0].length));
  return [{ type: "lines", path, start: Number(banner[1]), lines, reachesEnd: banner[2] === banner[3] }];
}
