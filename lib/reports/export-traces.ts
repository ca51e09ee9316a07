import { stringify } from "csv-stringify/sync";
import { shorten } from "../protocol/unicode";
import type { Filter } from "../query/filter";
import { failureWith, MAX_VALUE_CHARS } from "../trace-index/facts";
import { streamRows } from "../trace-index/query/search-traces";
import type { TraceRow } from "../trace-index/query/trace-rows";
import { readTrace } from "../traces/read-trace";
import { type TraceGates, traceGates } from "../traces/trace-gate";
import type { Workspace } from "../workspace/workspace";

export type ExportFormat = "jsonl" | "json" | "csv";

/** `cause`, `message` and `path` are of the error that ended the run or, in a run that recovered, of the first. */
interface CsvRow extends Omit<TraceRow, "labels"> {
  first_code: string | null;
  first_cause: string | null;
  first_message: string | null;
  /** A JSON object. */
  labels: string | null;
}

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
  "first_code",
  "first_cause",
  "first_message",
  "labels",
  "experiment",
  "variant",
  "reviewed",
  "note",
  "resolution",
  "resolved_by",
  "mended",
] as const satisfies (keyof CsvRow)[];

/** Excel's cells hold 32,767. */
const MAX_CELL_CHARS = 32_000;

/** The traces that match, newest first, as pieces of text to write one after another. Throws if the index fails. */
export async function* exportTraces(ws: Workspace, filter: Filter, format: ExportFormat): AsyncGenerator<string> {
  const gateOf = traceGates(ws);
  if (format === "csv") {
    yield csvLine([...CSV_COLUMNS]);
    for await (const listed of streamRows(ws, filter)) {
      const row = csvRowOf(ws, listed, gateOf);
      yield csvLine(CSV_COLUMNS.map((column) => cellOf(row[column])));
    }
    return;
  }
  let separator = "";
  if (format === "json") yield "[";
  for await (const { trace_id, resolution, resolved_by, mended } of streamRows(ws, filter)) {
    const stored = readTrace(ws, trace_id);
    // Its file has gone since it was indexed.
    if (!stored.ok) continue;
    const sequel = resolution === null && mended === null ? {} : { resolution, resolved_by, mended };
    const text = JSON.stringify({ ...gateOf(stored.value.trace).trace, ...sequel });
    yield format === "json" ? `${separator}\n${text}` : `${text}\n`;
    separator = ",";
  }
  if (format === "json") yield "\n]\n";
}

/** The index has the first error alone, and only the starts of texts. Where more is needed, or a message may quote a file, the trace is opened. */
function csvRowOf(ws: Workspace, listed: TraceRow, gateOf: TraceGates): CsvRow {
  const { error_code, error_codes, cause, message, goal, labels } = listed;
  const row = {
    ...listed,
    first_code: error_codes[0] ?? null,
    first_cause: cause,
    first_message: message,
    labels: Object.keys(labels).length > 0 ? JSON.stringify(labels) : null,
  };
  const mayBeCut = [goal, message, ...Object.values(labels)].some((text) => (text?.length ?? 0) >= MAX_VALUE_CHARS / 2);
  const stored = error_codes.length > 0 || error_code !== null || mayBeCut ? readTrace(ws, listed.trace_id) : null;
  if (!stored?.ok) return gateOf.plain.json(row);
  const { trace } = gateOf(stored.value.trace);
  const first = failureWith(trace.attempts, row.first_code);
  const ending = trace.attempts.findLast((attempt) => failureWith([attempt], error_code));
  const shown = error_code === null ? first : ending && failureWith([ending], error_code);
  return {
    ...row,
    cause: shown?.cause ?? null,
    message: shown?.message ?? trace.error_message,
    path: shown?.path ?? row.path,
    first_message: first?.message ?? (message && trace.error_message),
    goal: trace.goal || trace.summary,
    labels: row.labels && JSON.stringify(trace.labels),
  };
}

function csvLine(cells: string[]): string {
  // Quoting also keeps a cell whole in spreadsheets that split at semicolons or tabs, where its tail could be a formula.
  return stringify([cells], { record_delimiter: "windows", quoted_match: /[\r\n\t;]/ });
}

/** An apostrophe keeps a cell that starts like a formula as text. Spreadsheets look past leading white space. */
function cellOf(value: CsvRow[keyof CsvRow]): string {
  const text = shorten(Array.isArray(value) ? value.join(" ") : String(value ?? ""), MAX_CELL_CHARS);
  return /^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(text) ? `'${text}` : text;
}
