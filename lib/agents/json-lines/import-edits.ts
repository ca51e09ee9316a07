import { type Result, refuse, succeed } from "../../protocol/result";
import { sha256 } from "../../protocol/sha256";
import { type JsonObject, objectIn } from "../../traces/loose-json";
import { readTrace } from "../../traces/read-trace";
import { createOriginFinder } from "../../traces/session-history";
import { dataFileExists } from "../../workspace/data-files";
import type { Workspace } from "../../workspace/workspace";
import { countingRepeats } from "../call/call-id";
import { countTrace, type Importing } from "../import/import-report";
import { readLines } from "../log/read-lines";
import { type ParsedEdit, parseForeignEdit } from "./foreign-edit";
import { recordForeignEdit } from "./record-edit";

const MAX_LISTED_REJECTIONS = 10_000;
const MAX_LISTED_FIELDS = 100;

/** Makes a trace of each line of our own format. A bad line is reported and loses no other. `file` names it in a folder. */
export async function importEdits(
  job: Importing,
  source: AsyncIterable<Uint8Array>,
  file?: string,
): Promise<Result<void>> {
  const { workspace, settings, report } = job;
  const [nextIdOf, nextPlainIdOf] = [countingRepeats(), countingRepeats()];
  const withOrigins = createOriginFinder(workspace);
  let line = 0;
  for await (const lines of readLines(source)) {
    for (const text of lines) {
      line += 1;
      await job.pause();
      if (text.ok && text.value.trim() === "") continue;
      const given = text.ok ? parseLine(text.value) : text;
      const edit = given.ok ? parseForeignEdit(given.value) : given;
      if (!edit.ok) {
        report.rejected_count += 1;
        const rejection = { line, reason: edit.message, error_code: edit.code, ...(file && { file }) };
        if (report.rejected.length < MAX_LISTED_REJECTIONS) report.rejected.push(rejection);
        continue;
      }
      report.ignored_fields = [...new Set([...report.ignored_fields, ...edit.value.ignored])].slice(
        0,
        MAX_LISTED_FIELDS,
      );

      const { key, plainKey } = keysOf(edit.value, (given.ok && objectIn(given.value)) || {});
      const [id, plainId] = [nextIdOf(key), nextPlainIdOf(plainKey)];
      if (dataFileExists(workspace, `traces/${id}.json`) || (id !== plainId && isOfFirstRelease(workspace, plainId))) {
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

function parseLine(text: string): Result<unknown> {
  // The commonest slip is a JSON array, whole or with an edit to a line.
  if (/^\s*\[/.test(text) || text.trimEnd().endsWith("},")) {
    const cure = "Give one object a line, with no commas between them, as `jq -c '.[]'` prints them.";
    return refuse("ERR_JSON_PARSE", `The line belongs to a JSON array. ${cure}`);
  }
  try {
    return succeed(JSON.parse(text));
  } catch {
    // The parser's own message would quote the line, which may hold a protected file.
    const cure = "Put each edit on a line of its own, with double quotes, and no NaN, None or comment.";
    return refuse("ERR_JSON_PARSE", `The line is not one JSON value. ${cure}`);
  }
}

/**
 * Ids come from the content, so that importing again adds nothing. `plainKey` is the one that version 0.1.0 gave the
 * line: it knew fewer fields, and read a time with no zone as local.
 */
function keysOf(edit: ParsedEdit, given: JsonObject): { key: string; plainKey: string } {
  const { path, file, model, session, created_at, prompt, reply, id, timestamp, action } = edit;
  const texts = [given.before ?? given.old_string, given.after ?? given.new_string, given.anchor];
  const localTime = typeof given.created_at === "string" ? new Date(given.created_at).toJSON() : created_at;
  const keyAt = (time: unknown): string =>
    sha256(JSON.stringify([path, file, ...texts, model, session, time, prompt, reply]));
  const base = keyAt(created_at);
  const isPlain = texts[0] !== undefined && !given.occurrence && !given.replace_all && !id && !timestamp;
  return {
    key: isPlain ? base : sha256(JSON.stringify([base, action, id, timestamp])),
    plainKey: localTime === created_at ? base : keyAt(localTime),
  };
}

/** Version 0.1.0 gave a trace no `file_text`. One that has it stands for a plain line, and not for one with more fields. */
function isOfFirstRelease(workspace: Workspace, id: string): boolean {
  const stored = dataFileExists(workspace, `traces/${id}.json`) ? readTrace(workspace, id) : null;
  return stored?.ok === true && stored.value.trace.file_text === undefined;
}
