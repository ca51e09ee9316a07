import { setImmediate as nextTurn } from "node:timers/promises";
import { type Result, refuse, succeed } from "../../protocol/result";
import { sha256 } from "../../protocol/sha256";
import type { Settings } from "../../settings/settings";
import { reasonOf } from "../../system/system-error";
import { dataFileExists } from "../../workspace/data-files";
import type { Workspace } from "../../workspace/workspace";
import { type ForeignEdit, parseForeignEdit } from "./foreign-edit";
import { readLines } from "./read-lines";
import { recordForeignEdit } from "./record-edit";

export interface ImportReport {
  /** New traces. */
  imported: number;
  /** Those of them whose edit fails. */
  failed: number;
  /** Lines that an earlier import had brought in. */
  skipped: number;
  /** Lines count from 1. Only the first 10,000 are listed. */
  rejected: { line: number; reason: string }[];
  rejected_count: number;
}

const MAX_LISTED_REJECTIONS = 10_000;
const TURN_MS = 25;

/** Makes a trace of each line of a JSON Lines stream. A bad line is reported and loses no other. It writes no user's file. */
export async function importEdits(
  workspace: Workspace,
  settings: Settings,
  source: AsyncIterable<Uint8Array>,
  onProgress?: (soFar: ImportReport) => void,
): Promise<Result<ImportReport>> {
  if (!settings.trace)
    return refuse("ERR_BAD_SETTING", "Tracing is off, so nothing would be kept. Set PAPAYU_TRACE=1.");
  const report: ImportReport = { imported: 0, failed: 0, skipped: 0, rejected: [], rejected_count: 0 };
  const idOf = createIdMaker();
  let line = 0;
  let turnEndsAt = 0;
  const stopped = (why: string): string =>
    `${why} ${report.imported} edits were imported before that; importing again is safe.`;

  try {
    for await (const text of readLines(source)) {
      line += 1;
      if (performance.now() > turnEndsAt) {
        onProgress?.(report);
        // In the server, pages must be answered meanwhile.
        await nextTurn();
        turnEndsAt = performance.now() + TURN_MS;
      }
      if (text.ok && text.value.trim() === "") continue;
      const edit = text.ok ? parseLine(text.value) : text;
      if (!edit.ok) {
        report.rejected_count += 1;
        if (report.rejected.length < MAX_LISTED_REJECTIONS) report.rejected.push({ line, reason: edit.message });
        continue;
      }
      const id = idOf(edit.value);
      if (dataFileExists(workspace, `traces/${id}.json`)) {
        report.skipped += 1;
        continue;
      }
      const trace = recordForeignEdit(workspace, settings, edit.value, { id, source: "import" });
      if (!trace.ok) return refuse(trace.code, stopped(trace.message));
      report.imported += 1;
      if (trace.value.outcome === "failed") report.failed += 1;
    }
  } catch (error) {
    return refuse("ERR_IO", stopped(`Reading stopped after line ${line}: ${reasonOf(error)}.`));
  }
  return succeed(report);
}

function parseLine(text: string): Result<ForeignEdit> {
  // The commonest slip is a JSON array, whole or with an edit to a line.
  if (/^\s*\[/.test(text) || text.trimEnd().endsWith("},")) {
    const cure = "Give one object a line, with no commas between them, as `jq -c '.[]'` prints them.";
    return refuse("ERR_JSON_PARSE", `The line belongs to a JSON array. ${cure}`);
  }
  try {
    return parseForeignEdit(JSON.parse(text));
  } catch {
    return refuse("ERR_JSON_PARSE", "The line is not one JSON value. Put each edit on a line of its own.");
  }
}

/**
 * Ids come from the content, so that importing again adds nothing. An agent that sends the very same edit again is
 * worth counting, so each repeat within a file gets an id of its own.
 */
function createIdMaker(): (edit: ForeignEdit) => string {
  const repeats = new Map<number, number>();
  return ({ path, file, before, after, anchor, model, session, created_at, prompt, reply }) => {
    const digest = sha256(
      JSON.stringify([path, file, before, after, anchor, model, session, created_at, prompt, reply]),
    );
    // A number takes a fraction of a string's memory, and 52 bits tell the lines of any file apart.
    const key = Number.parseInt(digest.slice(0, 13), 16);
    const repeat = repeats.get(key) ?? 0;
    repeats.set(key, repeat + 1);
    return sha256(`${digest} ${repeat}`).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");
  };
}
