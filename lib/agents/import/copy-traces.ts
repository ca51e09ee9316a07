// Traces that come from elsewhere, ours or papa-yu's, are copied into the workspace as they are.

import fs from "node:fs";
import path from "node:path";
import { type Result, refuse, succeed } from "../../protocol/result";
import { sha256 } from "../../protocol/sha256";
import { objectIn, textIn } from "../../traces/loose-json";
import { readObject, writeObject } from "../../traces/objects";
import { parseTrace } from "../../traces/parse-trace";
import { objectsOf } from "../../traces/prune";
import { isTraceId, MAX_TRACE_BYTES, readTrace, traceIdOfFile } from "../../traces/read-trace";
import type { Trace } from "../../traces/trace-format";
import { dataFileExists, writeDataFile } from "../../workspace/data-files";
import type { Workspace } from "../../workspace/workspace";
import { countTrace, type Importing } from "./import-report";

/** Where a stream comes from. */
export interface Origin {
  file: string | null;
  /** What its sender calls it. This is never opened. */
  name?: string;
  /** Nobody named it, so it is passed over unless it is a log, a trace or edits. */
  isFound?: boolean;
  changedAt?: number;
}

interface Arrival {
  trace: Trace;
  /** The id that it gives itself. */
  ownId: string | null;
  bytes: Uint8Array;
}

/** Takes a file that is one trace. If it can't be read, the report names it. */
export async function importTraceFile(
  job: Importing,
  source: AsyncIterable<Uint8Array>,
  from: Origin,
): Promise<Result<void>> {
  const arrival = arrivalOf(await bytesOf(source), from.changedAt);
  if (arrival.ok) return copyTrace(job, arrival.value, from);
  const file = from.file ?? from.name;
  if (file) job.report.unreadable.push({ file, reason: arrival.message.replace(/\.$/, "") });
  else {
    job.report.rejected.push({ line: 1, reason: arrival.message, error_code: arrival.code });
    job.report.rejected_count += 1;
  }
  return succeed(undefined);
}

/** Takes one of the texts that traces name, which a browser sends by itself. Its file's name is its hash. */
export async function importObject(
  { workspace, report }: Importing,
  source: AsyncIterable<Uint8Array>,
  name: string,
): Promise<Result<void>> {
  const text = (await bytesOf(source)).toString("utf8");
  if (sha256(text) === path.basename(name)) {
    const written = writeObject(workspace, text);
    if (!written.ok) return written;
  } else report.unreadable.push({ file: name, reason: "It is too large, or does not match its hash" });
  return succeed(undefined);
}

/** Stops just past the size of the largest trace. */
async function bytesOf(source: AsyncIterable<Uint8Array>): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of source) {
    size += chunk.length;
    chunks.push(chunk);
    if (size > MAX_TRACE_BYTES) break;
  }
  return Buffer.concat(chunks);
}

export function arrivalOf(bytes: Uint8Array, changedAt = Date.now()): Result<Arrival> {
  if (bytes.length > MAX_TRACE_BYTES) {
    return refuse("ERR_CONTENT_TOO_LARGE", `A trace may have ${MAX_TRACE_BYTES / 2 ** 20} MiB.`);
  }
  const stored = parseTrace(bytes, "", () => new Date(changedAt));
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
function idOf(workspace: Workspace, { ownId, bytes }: Arrival, { file, name, isFound }: Origin): string {
  const named = traceIdOfFile(path.basename(file ?? name ?? ""));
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
  return (isFound ? [named, ownId] : [ownId, named]).find(isFree) ?? sha256(bytes).slice(0, 32);
}

/** The texts that it names come along, if `objects` lies beside the folder of its `file`. */
export function copyTrace(
  { workspace, report }: Importing,
  arrival: Arrival,
  from: Origin = { file: null },
): Result<void> {
  const { file } = from;
  const { trace, bytes } = arrival;
  const beside = file ? { ...workspace, dataFolder: path.dirname(path.dirname(file)) } : null;
  for (const name of beside ? objectsOf(beside, trace) : []) {
    const text = beside && !dataFileExists(workspace, `objects/${name}`) ? readObject(beside, name) : null;
    const kept = text?.ok && writeObject(workspace, text.value);
    if (kept && !kept.ok) return kept;
  }
  const relative = `traces/${idOf(workspace, arrival, from)}.json`;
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
