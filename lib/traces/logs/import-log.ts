import { type Result, succeed } from "../../protocol/result";
import { dataFileExists } from "../../workspace/data-files";
import { countingRepeats, keyOfCall, traceIdOf } from "../agents/call-id";
import { recordOrRefuse } from "../agents/dry-run";
import type { AgentName } from "../agents/edit-call";
import { traceOfCall } from "../agents/trace-of-call";
import { countTrace, type Importing } from "../import/import-report";
import type { Log, LogReader } from "./log-reader";
import { aider } from "./readers/aider";
import { claudeCode } from "./readers/claude-code";
import { codex } from "./readers/codex";
import { geminiCli } from "./readers/gemini-cli";
import { opencode } from "./readers/opencode";
import type { GitObjects } from "./rebuild/git-objects";
import { rebuildEdits } from "./rebuild/rebuild-edits";

/** In the order in which they are asked. Claude Code's logs have no header, so its test is the widest. */
export const LOG_READERS: Record<AgentName, LogReader> = {
  aider,
  opencode,
  "gemini-cli": geminiCli,
  codex,
  "claude-code": claudeCode,
};

/** Makes a trace of each edit call in a log that has none yet. A session's edits pass here in their order. */
export async function importLog(job: Importing, reader: LogReader, log: Log, git: GitObjects): Promise<Result<void>> {
  const { workspace, settings, report } = job;
  const nextIdOf = countingRepeats();
  for await (const { call, files } of rebuildEdits(workspace, git, reader.read(log))) {
    const { key, canRepeat } = keyOfCall(call);
    const id = canRepeat ? nextIdOf(key) : traceIdOf(key, 0);
    if (dataFileExists(workspace, `traces/${id}.json`)) {
      report.skipped += 1;
    } else {
      const trace = recordOrRefuse(workspace, settings, (keep) => traceOfCall(workspace, id, call, files, keep));
      if (!trace.ok) return trace;
      countTrace(report, trace.value);
    }
    await job.pause();
  }
  return succeed(undefined);
}
