// Traces that come from elsewhere, ours or papa-yu's, are copied into the workspace as they are.

import { hash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { decodeDocument } from "../../protocol/decode-document";
import { type Result, refuse, succeed } from "../../protocol/result";
import { namesIn } from "../../system/list-folder";
import { readIfRegular } from "../../system/read-regular-file";
import { objectIn, textIn } from "../../traces/loose-json";
import { readObject, writeObject } from "../../traces/objects";
import { parseTrace } from "../../traces/parse-trace";
import { objectsOf } from "../../traces/prune";
import { isTraceId, MAX_TRACE_BYTES, readTrace, traceIdOfFile } from "../../traces/read-trace";
import type { Trace } from "../../traces/trace-format";
import { dataFileExists, writeDataFile } from "../../workspace/data-files";
import { statsAt } from "../../workspace/read/stamp";
import type { Workspace } from "../../workspace/workspace";
import { ownFormatOf } from "../json-lines/own-formats";
import { AGENTS } from "../table";
import { countTrace, type Importing } from "./import-report";

interface Arrival {
  trace: Trace;
  /** The id that it gives itself. */
  ownId: string | null;
  bytes: Uint8Array;
}

const OPENING_BYTES = 64 * 1024;

/**
 * Each `.json` file in a folder of traces is meant to be one. This takes those that an import would pass over as of no
 * known kind, and names each that is broken.
 */
export async function copyTraces(job: Importing, folder: string): Promise<Result<void>> {
  for (const name of namesIn(folder).filter(traceIdOfFile).sort()) {
    await job.pause();
    const file = path.join(folder, name);
    const bytes = readIfRegular(file, MAX_TRACE_BYTES);
    const text = bytes && decodeDocument(bytes);
    const opening = text?.ok ? text.value.slice(0, OPENING_BYTES) : "";
    if (!bytes || ownFormatOf(opening) || AGENTS.some((agent) => agent.recognises(opening))) continue;
    const copied = await importTraceFile(job, [bytes], { file, isFound: true });
    if (!copied.ok) return copied;
  }
  return succeed(undefined);
}

/** Takes a file that is one trace. If it can't be read, the report names it. */
export async function importTraceFile(
  job: Importing,
  source: AsyncIterable<Uint8Array> | Uint8Array[],
  { file, isFound }: { file: string | null; isFound?: boolean },
): Promise<Result<void>> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of source) {
    size += chunk.length;
    chunks.push(chunk);
    if (size > MAX_TRACE_BYTES) break;
  }
  const arrival = arrivalOf(Buffer.concat(chunks), file);
  if (arrival.ok) return copyTrace(job, arrival.value, file, isFound);
  if (file) job.report.unreadable.push({ file, reason: arrival.message.replace(/\.$/, "") });
  else {
    job.report.rejected.push({ line: 1, reason: arrival.message, error_code: arrival.code });
    job.report.rejected_count += 1;
  }
  return succeed(undefined);
}

export function arrivalOf(bytes: Uint8Array, file: string | null): Result<Arrival> {
  if (bytes.length > MAX_TRACE_BYTES) {
    return refuse("ERR_CONTENT_TOO_LARGE", `A trace may have ${MAX_TRACE_BYTES / 2 ** 20} MiB.`);
  }
  const stored = parseTrace(bytes, path.basename(file ?? ""), () => (file && statsAt(file)?.mtime) || new Date());
  // The parser's own message would quote the file.
  if (!stored.ok) return { ...stored, message: stored.message.replace(/(not valid JSON): .*/s, "$1.") };
  const { trace, json } = stored.value;
  const ownId = ownIdIn(json);
  if (ownId === null && trace.mode !== "online") return refuse("ERR_UNREADABLE", "The file is JSON, but not a trace.");
  return succeed({ trace, ownId, bytes });
}

function ownIdIn(json: string): string | null {
  return textIn(objectIn(JSON.parse(json))?.trace_id);
}

/** In a folder a file's name is its id, and elsewhere its own comes first. An id that another trace has is passed over. */
function idOf(workspace: Workspace, { ownId, bytes }: Arrival, file: string | null, isFound: boolean): string {
  const named = file && traceIdOfFile(path.basename(file));
  const isFree = (id: string | null): boolean => {
    if (!id || !isTraceId(id)) return false;
    if (!dataFileExists(workspace, `traces/${id}.json`)) return true;
    const held = readTrace(workspace, id);
    return (
      held.ok &&
      (ownId === null
        ? held.value.json === new TextDecoder().decode(bytes)
        : id === ownId || ownIdIn(held.value.json) === ownId)
    );
  };
  return (isFound ? [named, ownId] : [ownId, named]).find(isFree) ?? hash("sha256", bytes).slice(0, 32);
}

/** The texts that it names come along, if `objects` lies beside the folder of its `file`. */
export function copyTrace(
  { workspace, report }: Importing,
  arrival: Arrival,
  file: string | null,
  isFound = false,
): Result<void> {
  const { trace, bytes } = arrival;
  const beside = file ? { ...workspace, dataFolder: path.dirname(path.dirname(file)) } : null;
  for (const name of beside ? objectsOf(beside, trace) : []) {
    const text = beside && !dataFileExists(workspace, `objects/${name}`) ? readObject(beside, name) : null;
    const kept = text?.ok && writeObject(workspace, text.value);
    if (kept && !kept.ok) return kept;
  }
  const relative = `traces/${idOf(workspace, arrival, file, isFound)}.json`;
  if (dataFileExists(workspace, relative)) {
    report.skipped += 1;
    return succeed(undefined);
  }
  const written = writeDataFile(workspace, relative, bytes);
  if (!written.ok) return written;
  // One of papa-yu's traces may have no time but its file's.
  const time = new Date(trace.created_at);
  fs.utimesSync(path.join(workspace.dataFolder, relative), time, time);
  countTrace(report, trace);
  return succeed(undefined);
}
