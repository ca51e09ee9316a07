// The three kinds of file that are no agent's log: lines of edits, the lines of our own export, and a single trace.
import { parseObject } from "../log/rows";

const OWN_TRACE = /^\s*\{\s*"format":\s*\d+,\s*"trace_id":/;
/** Many programs log a `trace_id`, so it takes a second field of papa-yu's too. Its research traces have no id. */
const PAPA_YU_FIELD = /"(validated_json|config_snapshot|protocol_attempts)":|"event":\s*"[A-Z_]+"/;
const PAPA_YU_TOP = /(^\s*\{[^{]*|\n {2}|\n\t)("trace_id":|"event":\s*"ONLINE_RESEARCH")/;

/** Tells the three kinds by the start of a file; null for any other. */
export function ownFormatOf(opening: string): "lines" | "trace" | null {
  const [line = "", next = ""] = opening.trimStart().split("\n", 2);
  const row = parseObject(line);
  // A line that is too long to be seen whole is known by its `file`.
  const isEdit = row
    ? "path" in row && ["file", "before", "old_string", "edits", "patch"].some((key) => key in row)
    : /^\{[^{]*"file"\s*:\s*"/.test(line);
  if (isEdit || OWN_TRACE.test(line)) return "lines";
  if (OWN_TRACE.test(opening)) return "trace";
  // Rows of JSON are some log, whatever they quote.
  if (row && next.trim() !== "") return null;
  return /^\{/.test(line) && PAPA_YU_TOP.test(opening) && PAPA_YU_FIELD.test(opening) ? "trace" : null;
}
