import { stringify } from "csv-stringify/sync";
import type { Filter } from "../query/filter";
import { streamRows, streamTraceIds } from "../search/query/search-traces";
import type { TraceRow } from "../search/query/trace-rows";
import { readTrace } from "../traces/read-trace";
import type { Trace } from "../traces/trace-format";
import type { Workspace } from "../workspace/workspace";

export const EXPORT_FORMATS = {
  jsonl: { contentType: "application/x-ndjson; charset=utf-8", lines: jsonLines },
  csv: { contentType: "text/csv; charset=utf-8", lines: csvLines },
} as const;

export type ExportFormat = keyof typeof EXPORT_FORMATS;

const CSV_COLUMNS = [
  "trace_id",
  "created_at",
  "outcome",
  "error_code",
  "error_codes",
  "cause",
  "message",
  "path",
  "path_count",
  "recovered_by",
  "protocol_attempts",
  "repair_injected_sha256",
  "online_context_injected",
  "mode",
  "model",
  "tokens",
  "duration_ms",
  "goal",
  "session_id",
  "source",
  "scripted",
  "undone",
  "replayable",
  "golden",
] as const satisfies (keyof TraceRow)[];

const CHUNK_CHARS = 64 * 1024;

/** The traces that match, newest first, as pieces of text to write one after another. Throws if the index fails. */
export async function* exportTraces(ws: Workspace, filter: Filter, format: ExportFormat): AsyncGenerator<string> {
  let chunk = "";
  for await (const line of EXPORT_FORMATS[format].lines(ws, filter)) {
    chunk += line;
    if (chunk.length < CHUNK_CHARS) continue;
    yield chunk;
    chunk = "";
  }
  if (chunk !== "") yield chunk;
}

/** Each whole trace that matches, newest first. One whose file has gone since it was indexed is left out. */
export async function* streamTraces(ws: Workspace, filter: Filter): AsyncGenerator<Trace> {
  for await (const id of streamTraceIds(ws, filter)) {
    const stored = readTrace(ws, id);
    if (stored.ok) yield stored.value.trace;
  }
}

async function* jsonLines(ws: Workspace, filter: Filter): AsyncGenerator<string> {
  for await (const trace of streamTraces(ws, filter)) yield `${JSON.stringify(trace)}\n`;
}

async function* csvLines(ws: Workspace, filter: Filter): AsyncGenerator<string> {
  yield csvLine([...CSV_COLUMNS]);
  for await (const row of streamRows(ws, filter)) yield csvLine(CSV_COLUMNS.map((column) => cellOf(row[column])));
}

function csvLine(cells: string[]): string {
  // Quoting also keeps a cell whole in spreadsheets that split at semicolons or tabs, where its tail could be a formula.
  return stringify([cells], { record_delimiter: "windows", quoted_match: /[\r\n\t;]/ });
}

/** An apostrophe keeps a cell that starts like a formula as text. Spreadsheets look past leading white space. */
function cellOf(value: TraceRow[keyof TraceRow]): string {
  const text = Array.isArray(value) ? value.join(" ") : String(value ?? "");
  return /^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(text) ? `'${text}` : text;
}
