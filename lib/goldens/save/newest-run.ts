import fs from "node:fs";
import path from "node:path";
import { type Result, refuse, succeed } from "../../protocol/result";
import { isRunOpen, listTraceIds, readTrace } from "../../traces/read-trace";
import type { Workspace } from "../../workspace/workspace";

/** File times are coarser than the clock. */
const CLOCK_SLACK_MS = 2000;

/** The id of the newest run that has ended. It needs no index, and opens only the latest files. */
export function newestEndedRun(workspace: Workspace): Result<string> {
  const writtenAt = (id: string): number =>
    fs.lstatSync(path.join(workspace.dataFolder, "traces", `${id}.json`), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const files = listTraceIds(workspace).map((id) => ({ id, time: writtenAt(id) }));
  let newest: { id: string; time: number } | null = null;
  for (const { id, time } of files.sort((first, second) => second.time - first.time)) {
    // An undo rewrites an old trace, so the latest file may not be the newest run; but none is older than its run.
    if (newest && time + CLOCK_SLACK_MS < newest.time) break;
    const stored = readTrace(workspace, id);
    if (!stored.ok) continue;
    const { trace } = stored.value;
    if (trace.mode === "online" || trace.experiment || isRunOpen(trace)) continue;
    const createdAt = Date.parse(trace.created_at);
    if (!newest || createdAt > newest.time) newest = { id, time: createdAt };
  }
  if (newest) return succeed(newest.id);
  return refuse("ERR_NOT_FOUND", "No run has ended in this workspace yet, so there is nothing to save.");
}
