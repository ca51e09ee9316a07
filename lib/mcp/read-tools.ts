import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { viewOf } from "../engine/text/file-text";
import { splitLines } from "../engine/text/lines";
import { parseQuery } from "../query/parse-query";
import { readForPrompt } from "../session/context/read-for-prompt";
import { readTrace, resolveTraceId } from "../traces/read-trace";
import { traceGates } from "../traces/trace-gate";
import type { Workspace } from "../workspace/workspace";
import { answer, MAX_RESULT_CHARS, refusal } from "./tool-result";

/** The text is measured as JSON, and the other fields need a little room. */
const MAX_TEXT_CHARS = MAX_RESULT_CHARS - 2000;

export const readFileInput = z.object({
  path: z.string().describe("Relative to the workspace."),
  start_line: z.int().min(1).optional(),
  end_line: z.int().min(1).optional(),
});

export const searchInput = z.object({
  query: z.string().default("").describe('Such as "code:ERR_EDIT_AMBIGUOUS since:7d", or words.'),
  limit: z.int().min(1).max(100).default(20),
});

export const showInput = z.object({ trace_id: z.string().describe("A trace's id, or the start of one.") });

export function readFile(workspace: Workspace, input: z.infer<typeof readFileInput>): CallToolResult {
  const file = readForPrompt({ workspace }, { path: input.path, origin: "requested", ranges: [] });
  if (!("text" in file)) return refusal({ code: file.code, message: `${input.path} can't be read: ${file.reason}.` });

  const lines = splitLines(viewOf(file.text));
  const start_line = input.start_line ?? 1;
  let size = 0;
  const shown = lines.slice(start_line - 1, input.end_line).filter((line, index) => {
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

export async function searchTraces(workspace: Workspace, input: z.infer<typeof searchInput>): Promise<CallToolResult> {
  const filter = parseQuery(input.query);
  if (!filter.ok) return refusal(filter);
  // Editing never waits for the database to load.
  const [{ syncIndex }, { listTraces }] = await Promise.all([
    import("../trace-index/indexer/sync-index"),
    import("../trace-index/query/search-traces"),
  ]);
  const synced = await syncIndex(workspace);
  const page = synced.ok ? await listTraces(workspace, filter.value, { limit: input.limit }) : synced;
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

export function showTrace(workspace: Workspace, input: z.infer<typeof showInput>): CallToolResult {
  const id = resolveTraceId(workspace, input.trace_id);
  const stored = id.ok ? readTrace(workspace, id.value) : id;
  return stored.ok ? answer(traceGates(workspace)(stored.value.trace).trace) : refusal(stored);
}
