import { type Usage, usageOf } from "../../protocol/usage";
import {
  type JsonObject,
  listIn,
  numberIn,
  objectIn,
  objectsIn,
  stringIn,
  sumIn,
  textIn,
  timeIn,
} from "../../traces/loose-json";
import { linesOf } from "../call/replay-actions";
import { eventsOfCall, type Log, type LogEvent, OpenCalls, type Reply, type ToolCall } from "../log/log-reader";
import { jsonRows, numberedRuns } from "../log/rows";

const HOOK_NOTE = /\n\nTool "\w+" succeeded\. Additional guidance[\s\S]*/;
const EXITED = /\n?<[^<\n]*(?:exited with|completed with) exit code (-?\d+)>\s*$/;
const GUTTER = /^(\d+)\. ?/;

export async function* readLog(log: Log): AsyncGenerator<LogEvent> {
  const open = new OpenCalls();
  let version: string | null = null;
  let model: string | null = null;
  // Newer versions count a reply's tokens just before it. Older ones give only its output.
  let usageAhead: Usage | null = null;

  for await (const rows of jsonRows(log)) {
    for (const row of rows) {
      const data = objectIn(row.data) ?? {};
      const at = timeIn(row.timestamp);
      const thread = textIn(data.parentToolCallId ?? row.agentId) ?? undefined;
      model = textIn(data.selectedModel ?? data.newModel) ?? model;
      if (row.type === "session.start") {
        const { cwd, headCommit } = objectIn(data.context) ?? {};
        if (!log.wants(textIn(cwd))) return;
        version = textIn(data.copilotVersion);
        yield { type: "session", id: String(data.sessionId), folder: textIn(cwd) };
        yield { type: "commit", commit: textIn(headCommit) ?? { at: at ?? 0 } };
      } else if (row.type === "user.message" && !thread) {
        open.abandon();
        yield { type: "request", text: stringIn(data.content) ?? "", at };
      } else if (row.type === "session.usage_record") {
        usageAhead = usageIn(objectIn(data.usage) ?? {});
      } else if (row.type === "assistant.message") {
        const usage = usageAhead ?? (data.outputTokens === undefined ? null : usageIn(data));
        const reply: Reply = { model: textIn(data.model) ?? model, provider: null, usage, thread };
        usageAhead = null;
        yield { type: "reply", reply };
        for (const { toolCallId: id, name, arguments: given } of objectsIn(data.toolRequests)) {
          open.add(id, name, given, { at, folder: null, version, reply });
        }
      } else if (row.type === "tool.execution_start" && !open.has(data.toolCallId)) {
        const reply = { model: textIn(data.model) ?? model, provider: null, usage: null, thread };
        open.add(data.toolCallId, data.toolName, data.arguments, { at, folder: null, version, reply });
      } else if (row.type === "tool.execution_complete") {
        const call = open.take(data.toolCallId);
        if (call) yield* answered(log, call, data, at);
      } else if (!row.data) {
        log.skipRow();
      }
    }
  }
  yield* open.leftOver(log);
}

function usageIn({ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens }: JsonObject): Usage {
  return usageOf(sumIn(inputTokens), sumIn(outputTokens), {
    cached: sumIn(cacheReadTokens),
    cacheWrite: sumIn(cacheWriteTokens),
  });
}

function answered(
  { agent }: Log,
  call: ToolCall,
  { success, result, error }: JsonObject,
  at: number | null,
): LogEvent[] {
  const { message, code } = objectIn(error) ?? {};
  const told = (stringIn(objectIn(result)?.content ?? message) ?? "").replace(HOOK_NOTE, "");
  if (call.tool === "view") return success ? seen(call.input, told) : [];
  const output = code === "denied" || code === "rejected" ? `The call was denied. ${told}` : told;
  return eventsOfCall(agent, call, { output, failed: success !== true, at }).map((event) => {
    const exit = EXITED.exec(output)?.[1];
    if (event.type !== "command" || !success) return event;
    return {
      ...event,
      output: output.replace(EXITED, ""),
      failed: exit === undefined ? null : exit !== "0",
      isTrimmed: true,
    };
  });
}

/** Older versions number the lines. */
function seen(input: JsonObject, shown: string): LogEvent[] {
  const path = textIn(input.path);
  if (path === null || /^(File too large|\[Output truncated)/m.test(shown)) return [];
  const [start, rows] = [numberIn(listIn(input.view_range)[0]) ?? 1, linesOf(shown)];
  const [run] = numberedRuns(shown, GUTTER);
  const lines = run?.start === start && run.lines.length === rows.length ? run.lines : null;
  if (input.view_range) return [{ type: "lines", path, start, lines: lines ?? rows }];
  return [{ type: "text", path, text: lines?.join("\n") ?? shown }];
}
