import { type Result, refuse, succeed } from "../../protocol/result";
import { digestOfJson } from "../../protocol/sha256";
import { labelsField } from "../../settings/settings";
import { nestsDeeperThan, objectIn } from "../../traces/loose-json";
import { hasTrace } from "../../traces/read-trace";
import { createOriginFinder } from "../../traces/session-history";
import { countingRepeats } from "../call/call-id";
import { copyTrace } from "../import/copy-traces";
import type { ImportJob, Origin } from "../import/import-job";
import { countTrace, rejectLine } from "../import/import-report";
import { readLines } from "../log/rows";
import { earlierImports } from "./earlier-imports";
import { marksOf, parseForeignEdit } from "./foreign-edit";
import { recordForeignEdit } from "./record-edit";

const MAX_LISTED_FIELDS = 100;
const MAX_NESTING = 100;

/** Makes a trace of each line: an edit, or a trace that we exported. A bad line is reported and loses no other. */
export async function importEdits(job: ImportJob, source: AsyncIterable<Uint8Array>, from: Origin): Promise<void> {
  const { workspace, settings, report } = job;
  const nextIdOf = countingRepeats();
  const wasImportedEarlier = earlierImports(workspace);
  const withOrigins = createOriginFinder(workspace);

  const importLine = (text: string): Result<unknown> => {
    const given = text.trim() === "" ? null : parseLine(text);
    if (!given?.ok) return given ?? succeed(undefined);
    const fields = objectIn(given.value) ?? {};
    if ("format" in fields && "trace_id" in fields && !("path" in fields)) return copyTrace(job, Buffer.from(text));
    const edit = parseForeignEdit(given.value);
    if (!edit.ok) return edit;
    report.ignored_fields = [...new Set([...report.ignored_fields, ...edit.value.ignored])].slice(0, MAX_LISTED_FIELDS);
    // Ids come from all that a line says and the labels that it gets, so that only importing it again adds nothing.
    const { labels = {} } = labelsField(settings, marksOf(edit.value).labels);
    const id = nextIdOf(digestOfJson([fields, labels]));
    const made = { id, source: "import" } as const;
    if (wasImportedEarlier(edit.value, fields, labels) || hasTrace(workspace, id)) report.skipped += 1;
    else countTrace(report, job.must(recordForeignEdit(workspace, settings, edit.value, made, withOrigins)));
    return edit;
  };

  let line = 0;
  for await (const text of readLines(source)) {
    line += 1;
    await job.pause();
    const taken = text.ok ? importLine(text.value) : text;
    if (!taken.ok) rejectLine(report, line, taken, from.isFound ? (from.file ?? from.name) : undefined);
  }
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
