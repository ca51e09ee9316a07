import { type Problem, type Result, refuse, succeed } from "../../protocol/result";
import { sha256 } from "../../protocol/sha256";
import { labelsField } from "../../settings/settings";
import { nestsDeeperThan, objectIn } from "../../traces/loose-json";
import { createOriginFinder } from "../../traces/session-history";
import { dataFileExists } from "../../workspace/data-files";
import { countingRepeats } from "../call/call-id";
import { arrivalOf, copyTrace } from "../import/copy-traces";
import { countTrace, type Importing } from "../import/import-report";
import { readLines } from "../log/read-lines";
import { earlierImports } from "./earlier-imports";
import { marksOf, parseForeignEdit } from "./foreign-edit";
import { recordForeignEdit } from "./record-edit";

const MAX_LISTED_REJECTIONS = 10_000;
const MAX_LISTED_FIELDS = 100;
const MAX_NESTING = 100;

/** Makes a trace of each line: an edit, or a trace that we exported. A bad line is reported and loses no other. `file` names it in a folder. */
export async function importEdits(
  job: Importing,
  source: AsyncIterable<Uint8Array>,
  file?: string,
): Promise<Result<void>> {
  const { workspace, settings, report } = job;
  const nextIdOf = countingRepeats();
  const wasImportedEarlier = earlierImports(workspace);
  const withOrigins = createOriginFinder(workspace);
  let line = 0;
  const reject = ({ message, code }: Problem): undefined => {
    report.rejected_count += 1;
    const rejection = { line, reason: message, error_code: code, ...(file && { file }) };
    if (report.rejected.length < MAX_LISTED_REJECTIONS) report.rejected.push(rejection);
  };
  for await (const lines of readLines(source)) {
    for (const text of lines) {
      line += 1;
      await job.pause();
      if (text.ok && text.value.trim() === "") continue;
      const given = text.ok ? parseLine(text.value) : text;
      const fields = (given.ok && objectIn(given.value)) || {};
      if (text.ok && "format" in fields && "trace_id" in fields && !("path" in fields)) {
        const arrival = arrivalOf(Buffer.from(text.value));
        const copied = arrival.ok ? copyTrace(job, arrival.value) : reject(arrival);
        if (copied?.ok === false) return copied;
        continue;
      }
      const edit = given.ok ? parseForeignEdit(given.value) : given;
      if (!edit.ok) {
        reject(edit);
        continue;
      }
      const ignored = new Set([...report.ignored_fields, ...edit.value.ignored]);
      report.ignored_fields = [...ignored].slice(0, MAX_LISTED_FIELDS);

      // Ids come from all that a line says and the labels that it gets, so that only importing it again adds nothing.
      const { labels = {} } = labelsField(settings, marksOf(edit.value).labels);
      const id = nextIdOf(sha256(JSON.stringify([fields, labels], withSortedKeys)));
      if (wasImportedEarlier(edit.value, fields, labels) || dataFileExists(workspace, `traces/${id}.json`)) {
        report.skipped += 1;
        continue;
      }
      const trace = recordForeignEdit(workspace, settings, edit.value, { id, source: "import" }, withOrigins);
      if (!trace.ok) return trace;
      countTrace(report, trace.value);
    }
  }
  return succeed(undefined);
}

function withSortedKeys(_: string, value: unknown): unknown {
  const fields = objectIn(value);
  return fields ? Object.fromEntries(Object.entries(fields).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

function parseLine(text: string): Result<unknown> {
  // The commonest slip is a JSON array, whole or with an edit to a line.
  if (/^\s*\[/.test(text) || text.trimEnd().endsWith("},")) {
    const cure = "Give one object a line, with no commas between them, as `jq -c '.[]'` prints them.";
    return refuse("ERR_JSON_PARSE", `The line belongs to a JSON array. ${cure}`);
  }
  try {
    const value: unknown = JSON.parse(text);
    return nestsDeeperThan(value, MAX_NESTING)
      ? refuse("ERR_JSON_PARSE", "The line is nested too deeply.")
      : succeed(value);
  } catch {
    // The parser's own message would quote the line, which may hold a protected file.
    const cure = "Put each edit on a line of its own, with double quotes, and no NaN, None or comment.";
    return refuse("ERR_JSON_PARSE", `The line is not one JSON value. ${cure}`);
  }
}
