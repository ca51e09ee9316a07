import { linesOf } from "../../engine/text/lines";
import type { Usage } from "../../protocol/usage";
import { type JsonObject, listIn, numberIn, objectIn, objectsIn, textIn, timeIn } from "../../traces/loose-json";
import { eventsOfCall, type Log, type LogEvent, type RowReader, type ToolCall } from "../log/log-reader";
import { numberedRuns, tokensOf } from "../log/rows";

const HOOK_NOTE = /\n\nTool "\w+" succeeded\. Additional guidance[\s\S]*/;
const EXITED = /\n?<[^<\n]*(?:exited with|completed with) exit code (-?\d+)>\s*$/;
const GUTTER = /^(\d+)\. ?/;

export function readLog(log: Log): RowReader {
  let version: string | null = null;
  let model: string | null = null;
  // Newer versions count a reply's tokens just before it. Older ones give only its output.
  let usageAhead: Usage | null = null;

  return function* (row) {
    const data = objectIn(row.data) ?? {};
    const at = timeIn(row.timestamp);
    const thread = textIn(data.parentToolCallId ?? row.agentId) ?? undefined;
    model = textIn(data.selectedModel ?? data.newModel) ?? model;
    const speaker = { model: textIn(data.model) ?? model, version, thread };
    if (row.type === "session.start") {
      const { cwd, headCommit } = objectIn(data.context) ?? {};
      version = textIn(data.copilotVersion);
      yield { type: "session", id: String(data.sessionId), folder: textIn(cwd), commit: textIn(headCommit) ?? at ?? 0 };
    } else if (row.type === "user.message" && !thread) {
      yield { type: "request", text: textIn(data.content) ?? "", at };
    } else if (row.type === "session.usage_record") {
      usageAhead = usageIn(objectIn(data.usage) ?? {});
    } else if (row.type === "assistant.message") {
      const reply = { ...speaker, usage: usageAhead ?? (data.outputTokens === undefined ? null : usageIn(data)) };
      usageAhead = null;
      yield { type: "reply", reply };
      for (const { toolCallId, name, arguments: input } of objectsIn(data.toolRequests)) {
        log.calls.add(toolCallId, name, input, { at, reply });
      }
    } else if (row.type === "tool.execution_start" && !log.calls.has(data.toolCallId)) {
      log.calls.add(data.toolCallId, data.toolName, data.arguments, { at, reply: speaker });
    } else if (row.type === "tool.execution_complete") {
      const call = log.calls.take(data.toolCallId);
      if (call) yield* answered(log, call, data, at);
    } else if (!row.data) {
      log.count("unknown_rows");
    }
  };
}

function usageIn({ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens }: JsonObject): Usage {
  return tokensOf([inputTokens], [outputTokens], { cached: cacheReadTokens, cacheWrite: cacheWriteTokens });
}

function answered(log: Log, call: ToolCall, { success, result, error }: JsonObject, at: number | null): LogEvent[] {
  const { message, code } = objectIn(error) ?? {};
  const told = (textIn(objectIn(result)?.content ?? message) ?? "").replace(HOOK_NOTE, "");
  if (call.tool === "view") return success ? seen(call.input, told) : [];
  const output = code === "denied" || code === "rejected" ? `The call was denied. ${told}` : told;
  const exit = EXITED.exec(output)?.[1];
  const ended = { output: output.replace(EXITED, ""), failed: exit ? exit !== "0" : null, isTrimmed: true };
  return eventsOfCall(log.agent, call, { output, failed: success !== true, at, asCommand: success ? ended : {} });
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
