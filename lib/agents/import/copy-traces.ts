import fs from "node:fs";
import path from "node:path";
import { type Result, succeed } from "../../protocol/result";
import { traceAt, traceFilesIn } from "../../traces/misplaced-traces";
import { readObject, writeObject } from "../../traces/objects";
import { objectsOf } from "../../traces/prune";
import { MAX_TRACE_BYTES } from "../../traces/read-trace";
import { dataFileExists, writeDataFile } from "../../workspace/data-files";
import { countTrace, type Importing } from "./import-report";

/** Copies a folder's traces into the workspace as they are, with the texts that they name if `objects` lies beside it. */
export async function copyTraces({ workspace, report, pause }: Importing, folder: string): Promise<Result<void>> {
  const beside = { ...workspace, dataFolder: path.dirname(folder) };
  for (const name of traceFilesIn(folder)) {
    await pause();
    const found = traceAt(folder, name, MAX_TRACE_BYTES);
    if (!found) continue;
    if (dataFileExists(workspace, `traces/${name}`)) {
      report.skipped += 1;
      continue;
    }
    for (const hash of objectsOf(beside, found.trace)) {
      const text = readObject(beside, hash);
      const kept = text.ok && writeObject(workspace, text.value);
      if (kept && !kept.ok) return kept;
    }
    const written = writeDataFile(workspace, `traces/${name}`, found.bytes);
    if (!written.ok) return written;
    // One of papa-yu's traces may have no time but its file's.
    const time = new Date(found.trace.created_at);
    fs.utimesSync(path.join(workspace.dataFolder, "traces", name), time, time);
    countTrace(report, found.trace);
  }
  return succeed(undefined);
}
