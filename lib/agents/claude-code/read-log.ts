// A session's log, a subagent's, and the output of `claude -p --output-format stream-json` have the same messages.
import { linesOf } from "../../engine/text/lines";
import { mergeUsage, parseUsage } from "../../protocol/usage";
import { type JsonObject, numberIn, objectIn, objectsIn, stringIn, textIn, timeIn } from "../../traces/loose-json";
import { eventsOfCall, type Log, type LogEvent, type Reply, type RowReader, type ToolCall } from "../log/log-reader";
import { numberedRuns, textOfParts, textsOf } from "../log/rows";

/** Rows that say nothing about files. */
const IDLE_ROW =
  /^(api-|queue-|file-history-|agent-)|^(summary|system|progress|result|last-prompt|atis-latch|tools-used|call-started|cost-state|tag|mode|permission-mode|pr-link|worktree-state|stream_event|rate_limit_event|tool_progress|\w+-title)$/;
/** What the program itself puts in the user's mouth. */
const NOT_A_REQUEST = /^\s*(<(local-command|bash-|task-notification)|\[Request interrupted|Caveat:)/;
const ASIDE = /<(system-reminder|ide_\w+|command-message)>[\s\S]*?<\/\1>|<\/?command-\w+>/g;
const GUTTER = /^ *(\d+)[\t→]/;
/** Where a read is cut. */
const [MAX_SHOWN_LINES, MAX_SHOWN_CHARS] = [2000, 2000];

export function readLog(log: Log): RowReader {
  // Each block of a reply is a row, and only the last has all of its tokens.
  const replies = new Map<unknown, Reply>();
  let session: string | null = null;
  let folder: string | null = null;
  let version: string | null = null;

  return function* (outer) {
    // A subagent's rows may be wrapped in its parent's.
    const data = outer.type === "progress" ? objectIn(outer.data) : null;
    const inner = objectIn(data?.message);
    const row = inner?.message ? { ...outer, ...inner, agentId: data?.agentId } : outer;
    folder = textIn(row.cwd) ?? folder;
    version = textIn(row.version ?? row.claude_code_version) ?? version;
    if (row.type !== "user" && row.type !== "assistant" && row.type !== "attachment") {
      if (!IDLE_ROW.test(String(row.type))) log.count("unknown_rows");
      return;
    }
    const at = timeIn(row.timestamp);
    const id = textIn(row.sessionId ?? row.session_id) ?? session ?? "";
    if (id !== session) yield { type: "session", id, folder, commit: at ?? 0 };
    session = id;

    const thread = textIn(row.agentId ?? row.parent_tool_use_id) ?? (row.isSidechain ? "subagent" : undefined);
    const message = objectIn(row.message) ?? {};
    const blocks = objectsIn(message.content);
    if (row.type === "attachment") {
      yield* attached(objectIn(row.attachment) ?? {});
    } else if (row.type === "assistant") {
      const reply = replies.get(message.id) ?? { model: textIn(message.model), version, thread };
      if (!replies.has(message.id)) yield { type: "reply", reply };
      if (message.id) replies.set(message.id, reply);
      reply.usage = mergeUsage(reply.usage ?? null, parseUsage(message.usage));
      for (const { type, id: callId, name, input } of blocks) {
        if (type === "tool_use") log.calls.add(callId, name, input, { at, folder, reply });
      }
    } else if (blocks.some(({ type }) => type === "tool_result")) {
      for (const result of blocks) {
        const call = log.calls.take(result.tool_use_id);
        if (call) yield* answered(log, call, result, objectIn(row.toolUseResult ?? row.tool_use_result) ?? {}, at);
      }
    } else {
      const given = textOfParts(message.content);
      const text =
        row.isMeta || row.isCompactSummary || NOT_A_REQUEST.test(given) ? "" : given.replace(ASIDE, "").trim();
      // In a log of its own, a subagent's task is the only goal that there is.
      yield text && (!thread || replies.size === 0)
        ? { type: "request", text, at, isAside: !!thread }
        : { type: "gap" };
    }
  };
}

function attached(attachment: JsonObject): LogEvent[] {
  const file = textIn(attachment.filename);
  if (attachment.type === "file") return readFile(objectIn(attachment.content)?.file);
  if (attachment.type === "edited_text_file" && file) {
    const fileLength = numberIn(objectIn(attachment.rereadEntry)?.contentLength) ?? undefined;
    const runs = numberedRuns(stringIn(attachment.snippet) ?? "", GUTTER);
    return [{ type: "gap" }, ...runs.map((run): LogEvent => ({ type: "lines", path: file, ...run, fileLength }))];
  }
  const status = textIn(objectIn(attachment.context)?.gitStatus) ?? "";
  const commit = /^Recent commits:\n([0-9a-f]{7,})/m.exec(status)?.[1];
  const dirty = [...status.matchAll(/^[ MADRCU?]{1,2} (?:.* -> )?"?(.+?)"?$/gm)].map(([, name = ""]) => name);
  return commit ? [{ type: "commit", commit, dirty }] : [];
}

function readFile(given: unknown): LogEvent[] {
  const file = objectIn(given) ?? {};
  const [path, text, start] = [textIn(file.filePath), stringIn(file.content), numberIn(file.startLine) ?? 1];
  if (path === null || text === null) return [];
  const reachesEnd = start - 1 + (numberIn(file.numLines) ?? 0) >= (numberIn(file.totalLines) ?? Infinity);
  if (start <= 1 && reachesEnd) return [{ type: "text", path, text }];
  return [{ type: "lines", path, start, lines: linesOf(text), reachesEnd }];
}

/** A subagent's log may have only what the model was shown. A file's last line break shows there as an empty line. */
function readAsShown(input: JsonObject, shown: string): LogEvent[] {
  const [path, [run]] = [textIn(input.file_path), numberedRuns(shown, GUTTER)];
  if (path === null || !run || run.lines.some((line) => line.length >= MAX_SHOWN_CHARS)) return [];
  const isLastEmpty = run.lines.at(-1) === "";
  const reachesEnd = isLastEmpty && run.lines.length < (numberIn(input.limit) ?? MAX_SHOWN_LINES);
  const lines = isLastEmpty ? run.lines.slice(0, -1) : run.lines;
  return [{ type: "lines", path, start: run.start, lines, reachesEnd }];
}

function answered(log: Log, call: ToolCall, result: JsonObject, details: JsonObject, at: number | null): LogEvent[] {
  const { tool, input } = call;
  const output = textOfParts(result.content);
  if (tool === "Read") return details.file ? readFile(details.file) : readAsShown(input, output);
  const isRunning = input.run_in_background === true || details.backgroundTaskId !== undefined;
  const told = { output, failed: isRunning ? null : result.is_error === true, at, asCommand: { isTrimmed: true } };
  if (tool === "NotebookEdit") {
    const [before, after] = [textIn(details.original_file) ?? undefined, textIn(details.updated_file) ?? undefined];
    return eventsOfCall(log.agent, call, { ...told, evidence: { before, after, isOpaque: true } });
  }
  // The result has the strings that were really used: with the file's own quotes, or as the user changed them.
  const { oldString: old_string, newString: new_string, replaceAll: replace_all, content } = details;
  const used = tool === "MultiEdit" ? null : { ...input, old_string, new_string, replace_all, content };
  const evidence = textsOf(details.type === "create", details.originalFile ?? details.originalFileContents);
  return eventsOfCall(log.agent, call, { ...told, evidence, used });
}
