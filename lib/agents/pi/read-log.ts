import { type JsonObject, numberIn, objectIn, objectsIn, stringIn, textIn, timeIn } from "../../traces/loose-json";
import { eventsOfCall, type Log, type LogEvent, type Reply, type RowReader } from "../log/log-reader";
import { hasFailed, textOfParts, tokensOf } from "../log/rows";

const IDLE_ROW = /^(\w+_change|compaction|branch_summary|custom|custom_message|label|session_info)$/;
/** What pi adds below a read that stops short of the file's end. */
const MORE_LINES = /\n\n(?:\.\.\. \(|\[)(?:\d+ more lines|Showing lines) .*[)\]]$/;

export function readLog(log: Log): RowReader {
  return function* (row) {
    const message = objectIn(row.message) ?? {};
    const at = timeIn(row.timestamp ?? message.timestamp);
    if (row.type === "session") {
      yield { type: "session", id: String(row.id), folder: textIn(row.cwd), commit: at ?? 0 };
    } else if (row.type !== "message") {
      if (!IDLE_ROW.test(String(row.type))) log.count("unknown_rows");
    } else if (message.role === "user") {
      yield { type: "request", text: textOfParts(message.content), at };
    } else if (message.role === "bashExecution") {
      const run = { command: String(message.command), output: stringIn(message.output), isTrimmed: true };
      yield { type: "command", id: String(at), at, ...run, failed: hasFailed(message.exitCode) };
    } else if (message.role === "assistant") {
      const reply = replyOf(message);
      yield { type: "reply", reply };
      for (const { type, id, name, arguments: input } of objectsIn(message.content)) {
        if (type === "toolCall") log.calls.add(id, name, input, { at, reply });
      }
    } else if (message.role === "toolResult") {
      const [call, failed] = [log.calls.take(message.toolCallId), message.isError === true];
      if (call?.tool === "read") yield* failed ? [] : seen(call.input, objectsIn(message.content));
      else if (call) yield* eventsOfCall(log.agent, call, { output: textOfParts(message.content), failed, at });
    }
  };
}

function replyOf({ model, provider, usage }: JsonObject): Reply {
  const { input, output, cacheRead: cached, cacheWrite } = objectIn(usage) ?? {};
  const tokens = usage ? tokensOf([input, cached, cacheWrite], [output], { cached, cacheWrite }) : null;
  return { model: textIn(model), provider: textIn(provider), usage: tokens };
}

/** The first part is the file's text. An extension may add others, and a picture comes with a note. */
function seen(input: JsonObject, parts: JsonObject[]): LogEvent[] {
  const [path, shown, start] = [textIn(input.path), stringIn(parts[0]?.text), numberIn(input.offset) || 1];
  if (path === null || shown === null || parts.some((part) => part.type === "image") || /^\[Line \d+ is /.test(shown))
    return [];
  const text = shown.replace(MORE_LINES, "");
  const reachesEnd = text === shown;
  if (start === 1 && reachesEnd) return [{ type: "text", path, text }];
  const lines = (reachesEnd ? text.replace(/\n$/, "") : text).split(/\r?\n/);
  return [{ type: "lines", path, start, lines, reachesEnd }];
}
