// Traces that come from elsewhere, ours or papa-yu's, are copied into the workspace as they are.
import fs from "node:fs";
import path from "node:path";
import { type Result, refuse, succeed } from "../../protocol/result";
import { sha256 } from "../../protocol/sha256";
import { parseObject, textIn } from "../../traces/loose-json";
import { objectText, writeObject } from "../../traces/objects";
import { parseTrace } from "../../traces/parse-trace";
import { objectsOf } from "../../traces/prune";
import { hasTrace, isTraceId, MAX_TRACE_BYTES, readTrace, traceIdOfFile } from "../../traces/read-trace";
import { dataFileExists, writeDataFile } from "../../workspace/data-files";
import type { Workspace } from "../../workspace/workspace";
import type { ImportJob, Origin } from "./import-job";
import { countTrace, rejectLine } from "./import-report";

/** Takes a file that is one trace. If it can't be read, the report names it. */
export async function importTraceFile(job: ImportJob, source: AsyncIterable<Uint8Array>, from: Origin): Promise<void> {
  const copied = copyTrace(job, await bytesOf(source), from);
  if (copied.ok) return;
  const file = from.file ?? from.name;
  if (file) job.report.unreadable.push({ file, reason: copied.message.replace(/\.$/, "") });
  else rejectLine(job.report, 1, copied);
}

/** Takes one of the texts that traces name, which a browser sends by itself. Its file's name is its hash. */
export async function importObject(job: ImportJob, source: AsyncIterable<Uint8Array>, name: string): Promise<void> {
  const text = (await bytesOf(source)).toString("utf8");
  if (sha256(text) === path.basename(name)) job.must(writeObject(job.workspace, text));
  else job.report.unreadable.push({ file: name, reason: "It is too large, or does not match its hash" });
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

/** Refuses what is no trace. The texts that it names come along, if `objects` lies beside the folder of its file. */
export function copyTrace(job: ImportJob, bytes: Uint8Array, from: Origin = {}): Result<void> {
  const { workspace, report } = job;
  if (bytes.length > MAX_TRACE_BYTES) {
    return refuse("ERR_CONTENT_TOO_LARGE", `A trace may have ${MAX_TRACE_BYTES / 2 ** 20} MiB.`);
  }
  const stored = parseTrace(bytes, "", () => new Date(from.changedAt ?? Date.now()));
  // The parser's own message would quote the file.
  if (!stored.ok) return { ...stored, message: stored.message.replace(/(not valid JSON): .*/s, "$1.") };
  const { trace, json } = stored.value;
  if (!ownIdIn(json) && trace.mode !== "online") return refuse("ERR_UNREADABLE", "The file is JSON, but not a trace.");

  const beside = from.file && { ...workspace, dataFolder: path.dirname(path.dirname(from.file)) };
  for (const name of beside ? objectsOf(beside, trace) : []) {
    const text = beside && !dataFileExists(workspace, `objects/${name}`) ? objectText(beside, name) : undefined;
    if (text !== undefined) job.must(writeObject(workspace, text));
  }
  const id = idOf(workspace, json, sha256(bytes).slice(0, 32), from);
  if (hasTrace(workspace, id)) {
    report.skipped += 1;
  } else {
    job.must(writeDataFile(workspace, `traces/${id}.json`, bytes));
    // One of papa-yu's traces may have no time but its file's.
    const time = new Date(trace.created_at);
    fs.utimesSync(path.join(workspace.dataFolder, "traces", `${id}.json`), time, time);
    countTrace(report, trace);
  }
  return succeed(undefined);
}

function ownIdIn(json: string): string | null {
  return textIn(parseObject(json)?.trace_id);
}

/**
 * In a folder a file's name is its id, and elsewhere its own comes first. An id that another trace has is passed over.
 * With none left, it is known by its hash, as it is if it came in that way before.
 */
function idOf(workspace: Workspace, json: string, hash: string, { file, name, isFound }: Origin): string {
  if (hasTrace(workspace, hash)) return hash;
  const [ownId, named] = [ownIdIn(json), traceIdOfFile(path.basename(file ?? name ?? ""))];
  const isFree = (id: string | null): boolean => {
    if (!id || !isTraceId(id)) return false;
    if (!hasTrace(workspace, id)) return true;
    const held = readTrace(workspace, id);
    return held.ok && (ownId === null ? held.value.json === json : id === ownId || ownIdIn(held.value.json) === ownId);
  };
  return (isFound ? [named, ownId] : [ownId, named]).find(isFree) ?? hash;
}
