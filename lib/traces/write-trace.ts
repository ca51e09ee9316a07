import type { Result } from "../protocol/result";
import { writeDataFile } from "../workspace/data-files";
import type { Workspace } from "../workspace/workspace";
import type { Trace } from "./trace-format";

export function writeTrace(workspace: Workspace, trace: Trace): Result<void> {
  return writeDataFile(workspace, `traces/${trace.trace_id}.json`, `${JSON.stringify(trace, null, 2)}\n`);
}
