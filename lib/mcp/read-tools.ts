import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { viewOf } from "../engine/text/file-text";
import { splitLines } from "../engine/text/lines";
import { parseQuery } from "../query/parse-query";
import { readForPrompt } from "../session/context/read-for-prompt";
import { readTrace, resolveTraceId } from "../traces/read-trace";
import { traceGates } from "../traces/trace-gate";
import type { Workspace } from "../workspace/workspace";
import { answer, MAX_RESULT_CHARS, READS, refusal, reportingProgress } from "./tool-result";

/** The text is measured as JSON, and the other fields need a little room. */
const MAX_TEXT_CHARS = MAX_RESULT_CHARS - 2000;

/** Remembers a call for the trace of the next preview, and gives its result back. */
type Note = (tool: string, result: CallToolResult, more?: Record<string, string>) => CallToolResult;

export function addReadTools(server: McpServer, workspace: Workspace, note: Note): void {
  const line = z.int().min(1).optional();
  server.registerTool(
    "read_file",
    {
      description: "A text file, or some of its lines, with the sha256 that an edit needs.",
      inputSchema: { path: z.string().describe("Relative to the workspace."), start_line: line, end_line: line },
      annotations: READS,
    },
    ({ path, start_line, end_line }) =>
      note("read_file", readFile(workspace, path, start_line, end_line), { path: path.slice(0, 300) }),
  );
  server.registerTool(
    "search_traces",
    {
      description: "Lists the traces of earlier edits that match a query, newest first.",
      inputSchema: {
        query: z.string().default("").describe('Such as "code:ERR_EDIT_AMBIGUOUS since:7d", or words.'),
        limit: z.int().min(1).max(100).default(20),
      },
      annotations: READS,
    },
    async ({ query, limit }, request) =>
      note("search_traces", await reportingProgress(request, searchTraces(workspace, query, limit))),
  );
  server.registerTool(
    "show_trace",
    {
      description: "One trace: its attempts, failures and diffs.",
      inputSchema: { trace_id: z.string().describe("A trace's id, or the start of one.") },
      annotations: READS,
    },
    ({ trace_id }) => note("show_trace", showTrace(workspace, trace_id)),
  );
}

function readFile(workspace: Workspace, path: string, start_line = 1, end_line?: number): CallToolResult {
  const file = readForPrompt({ workspace }, { path, origin: "requested", ranges: [] });
  if (!("text" in file)) return refusal({ code: file.code, message: `${path} can't be read: ${file.reason}.` });

  const lines = splitLines(viewOf(file.text));
  let size = 0;
  const shown = lines.slice(start_line - 1, end_line).filter((line, index) => {
    size += JSON.stringify(line).length - 2;
    return size <= MAX_TEXT_CHARS || index === 0;
  });
  return answer({
    path: file.path,
    sha256: file.sha256,
    total_lines: lines.length,
    start_line,
    end_line: start_line + shown.length - 1,
    truncated: size > MAX_TEXT_CHARS,
    text: shown.join(""),
  });
}

async function searchTraces(workspace: Workspace, query: string, limit: number): Promise<CallToolResult> {
  const filter = parseQuery(query);
  if (!filter.ok) return refusal(filter);
  // Editing never waits for the database to load.
  const [{ syncIndex }, { listTraces }] = await Promise.all([
    import("../trace-index/indexer/sync-index"),
    import("../trace-index/query/search-traces"),
  ]);
  const synced = await syncIndex(workspace);
  const page = synced.ok ? await listTraces(workspace, filter.value, { limit }) : synced;
  if (!page.ok) return refusal(page);
  const gateOf = traceGates(workspace);
  // A row's message is the start of a diagnosis, which quotes a file.
  const traces = page.value.rows.map((row) => {
    const stored = row.message === null ? null : readTrace(workspace, row.trace_id);
    const { attempts = [], error_message = null } = stored?.ok ? gateOf(stored.value.trace).trace : {};
    const message = attempts.flatMap(({ failures }) => failures)[0]?.message ?? error_message;
    return { ...gateOf.plain.json(row), message };
  });
  return answer({ total: page.value.total, traces });
}

function showTrace(workspace: Workspace, idStart: string): CallToolResult {
  const id = resolveTraceId(workspace, idStart);
  const stored = id.ok ? readTrace(workspace, id.value) : id;
  return stored.ok ? answer(traceGates(workspace)(stored.value.trace).trace) : refusal(stored);
}
