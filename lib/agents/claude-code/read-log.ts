import type { Usage } from "../../run/run-state";
import { type JsonObject, listIn, numberIn, objectIn, stringIn, sumIn, textIn, timeIn } from "../../traces/loose-json";
import type { AgentRules } from "../call/agent-rules";
import { actionsOfCall, askedFor, pathFrom, withPaths } from "../call/edit-call";
import { linesOf } from "../call/replay-actions";
import {
  gapOf,
  jsonRows,
  type Log,
  type LogEvent,
  type LoggedEdit,
  numberedRuns,
  textOfParts,
} from "../log/log-reader";

/** Rows that say nothing about files. */
const IDLE_ROW =
  /^(api-|queue-|file-history-|agent-)|^(summary|system|progress|result|last-prompt|atis-latch|tools-used|call-started|cost-state|tag|mode|permission-mode|pr-link|\w+-title)$/;
/** What the program itself puts in the user's mouth. */
const NOT_A_REQUEST = /^\s*(<(local-command|bash-|task-notification)|\[Request interrupted|Caveat:)/;
const ASIDE = /<(system-reminder|ide_\w+|command-message)>[\s\S]*?<\/\1>|<\/?command-\w+>/g;
const GUTTER = /^ *(\d+)[\t→]/;
/** Where a read is cut. */
const [MAX_SHOWN_LINES, MAX_SHOWN_CHARS] = [2000, 2000];

/** One reply of the model. Each of its blocks is a row, and each row repeats the tokens. */
interface Reply {
  id: unknown;
  model: string | null;
  usage: Usage | null;
  isCounted: boolean;
}

interface OpenCall {
  block: JsonObject;
  row: JsonObject;
  reply: Reply;
}

export async function* readLog(log: Log): AsyncGenerator<LogEvent> {
  const open = new Map<unknown, OpenCall>();
  let session: unknown;
  let goal: string | null = null;
  let reply: Reply | undefined;

  for await (const rows of jsonRows(log)) {
    for (const row of rows) {
      if (row.type !== "user" && row.type !== "assistant" && row.type !== "attachment") {
        if (!IDLE_ROW.test(String(row.type))) log.skipRow();
        continue;
      }
      if (session === undefined || (row.sessionId ?? session) !== session) {
        if (!log.wants(textIn(row.cwd))) return;
        session = row.sessionId ?? null;
        yield { type: "session", folder: textIn(row.cwd) };
        yield { type: "commit", commit: { at: timeIn(row.timestamp) ?? 0 } };
      }
      const message = objectIn(row.message) ?? {};
      const blocks = listIn(message.content).map((block) => objectIn(block) ?? {});
      if (row.type === "attachment") {
        yield* attached(objectIn(row.attachment) ?? {});
      } else if (row.type === "assistant") {
        if (!reply || reply.id !== message.id) reply = { id: message.id, model: null, usage: null, isCounted: false };
        reply.model = textIn(message.model);
        reply.usage = usageOf(objectIn(message.usage));
        for (const block of blocks) if (block.type === "tool_use") open.set(block.id, { block, row, reply });
      } else if (blocks.some(({ type }) => type === "tool_result")) {
        for (const result of blocks) {
          const call = open.get(result.tool_use_id);
          open.delete(result.tool_use_id);
          if (call) for (const event of answered(log.agent, call, result, row, goal)) yield event;
        }
      } else {
        const text = textOfParts(message.content);
        const isRequest =
          !row.isMeta && !row.isCompactSummary && !(row.isSidechain && goal) && !NOT_A_REQUEST.test(text);
        if (isRequest) goal = text.replace(ASIDE, "").trim() || goal;
        yield { type: "gap" };
      }
    }
  }
}

function usageOf(usage: JsonObject | null): Usage | null {
  if (!usage) return null;
  const input_tokens = sumIn(usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens);
  return { input_tokens, output_tokens: sumIn(usage.output_tokens) };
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
  const reachesEnd = start - 1 + sumIn(file.numLines) >= (numberIn(file.totalLines) ?? Number.POSITIVE_INFINITY);
  return [
    start <= 1 && reachesEnd
      ? { type: "text", path, text }
      : { type: "lines", path, start, lines: linesOf(text), reachesEnd },
  ];
}

/** A subagent's log may have only what the model was shown. A file's last line break shows there as an empty line. */
function readAsShown(input: JsonObject, shown: string): LogEvent[] {
  const [path, [run]] = [textIn(input.file_path), numberedRuns(shown, GUTTER)];
  if (path === null || !run || run.lines.some((line) => line.length >= MAX_SHOWN_CHARS)) return [];
  const isLastEmpty = run.lines.at(-1) === "";
  const reachesEnd = isLastEmpty && run.lines.length < (numberIn(input.limit) ?? MAX_SHOWN_LINES);
  return [
    { type: "lines", path, start: run.start, lines: isLastEmpty ? run.lines.slice(0, -1) : run.lines, reachesEnd },
  ];
}

function answered(
  agent: AgentRules,
  { block, row, reply }: OpenCall,
  result: JsonObject,
  resultRow: JsonObject,
  goal: string | null,
): LogEvent[] {
  const tool = String(block.name);
  const details = objectIn(resultRow.toolUseResult) ?? {};
  const parsed = actionsOfCall(agent, tool, block.input);
  const input = objectIn(block.input) ?? {};
  if (tool === "Read") return details.file ? readFile(details.file) : readAsShown(input, textOfParts(result.content));
  if (!parsed) return gapOf(tool, input.command);

  const asked = askedFor(parsed);
  const resolve = (file: string): string => pathFrom(textIn(row.cwd), file);
  const [at, end] = [timeIn(row.timestamp), timeIn(resultRow.timestamp)];
  const edit: LoggedEdit = {
    type: "edit",
    call: {
      agent,
      version: textIn(row.version),
      session: textIn(row.sessionId) ?? "",
      call_id: String(block.id),
      ...asked,
      actions: withPaths(asked.actions, resolve),
      error: result.is_error ? textOfParts(result.content) : null,
      goal,
      model: reply.model,
      provider: null,
      usage: reply.isCounted ? null : reply.usage,
      at: at ?? end ?? Date.now(),
      duration_ms: at !== null && end !== null ? Math.max(0, end - at) : null,
    },
  };
  reply.isCounted = true;
  const file = edit.call.actions[0]?.path;
  if (file === undefined || result.is_error) return [edit];
  // The result has the strings that were really used: with the file's own quotes, or as the user changed them.
  const { oldString: old_string, newString: new_string, replaceAll: replace_all, content } = details;
  const used = actionsOfCall(agent, tool, { file_path: file, old_string, new_string, replace_all, content });
  // A large file's `originalFile` is null too, so null proves nothing.
  const before =
    details.type === "create" ? null : (stringIn(details.originalFile ?? details.originalFileContents) ?? undefined);
  return [
    { ...edit, evidence: [{ path: file, before }], ...(used?.ok && tool !== "MultiEdit" && { applied: used.value }) },
  ];
}
