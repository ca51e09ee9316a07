import { type Result, succeed } from "../../protocol/result";
import { sha256 } from "../../protocol/sha256";
import { dataFileExists } from "../../workspace/data-files";
import { countingRepeats, keyOfCall, traceIdOf } from "../agents/call-id";
import { recordOrRefuse } from "../agents/dry-run";
import type { AgentName, CallFiles } from "../agents/edit-call";
import { traceOfCall } from "../agents/trace-of-call";
import { countTrace, type Importing } from "../import/import-report";
import { readTrace } from "../read-trace";
import { createOriginFinder, type TraceBuilder } from "../session-history";
import type { Trace } from "../trace-format";
import { withDamageAhead } from "./damage-ahead";
import type { Log, LogReader } from "./log-reader";
import { aider } from "./readers/aider";
import { claudeCode } from "./readers/claude-code";
import { codex } from "./readers/codex";
import { geminiCli } from "./readers/gemini-cli";
import { opencode } from "./readers/opencode";
import type { GitObjects } from "./rebuild/git-objects";
import { type RebuiltEdit, rebuildEdits } from "./rebuild/rebuild-edits";

const MAX_KEPT_CHARS = 4_000_000;
const MAX_KEPT_TEXTS = 3000;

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
  const withOrigins = createOriginFinder(workspace);
  const exists = (id: string): boolean => dataFileExists(workspace, `traces/${id}.json`);
  // What one edit leaves is what the next one meets, and need not be written again.
  const kept = new Map<string, string>();
  let keptChars = 0;
  const edits = withIds(rebuildEdits(workspace, git, reader.read(log)));
  for await (const [{ id, call, files }, judge] of withDamageAhead(edits, (edit) => !exists(edit.id))) {
    const build: TraceBuilder = (keep) => traceOfCall(workspace, id, call, files, keep, judge);
    for (const { before, after } of files.values()) keptChars += after?.length ?? before?.length ?? 0;
    if (kept.size > MAX_KEPT_TEXTS || keptChars > MAX_KEPT_CHARS) {
      kept.clear();
      keptChars = 0;
    }
    if (exists(id)) {
      const completed = updateTrace(job, id, build, files);
      if (!completed.ok) return completed;
      report.skipped += 1;
    } else {
      const trace = recordOrRefuse(workspace, settings, withOrigins(build), kept);
      if (!trace.ok) return trace;
      countTrace(report, trace.value);
    }
    await job.pause();
  }
  return succeed(undefined);
}

async function* withIds(edits: AsyncIterable<RebuiltEdit>): AsyncGenerator<RebuiltEdit & { id: string }> {
  const nextIdOf = countingRepeats();
  for await (const edit of edits) {
    const { key, canRepeat } = keyOfCall(edit.call);
    yield { ...edit, id: canRepeat ? nextIdOf(key) : traceIdOf(key, 0) };
  }
}

/** Gives a trace that is there already what the log now adds to it. */
function updateTrace(job: Importing, id: string, build: TraceBuilder, files: CallFiles): Result<unknown> {
  const { workspace, settings } = job;
  const stored = readTrace(workspace, id);
  if (!stored.ok) return succeed(undefined);
  const { trace } = stored.value;
  if (trace.config_snapshot.seen_by === "hook") return completeHookTrace(job, trace, build);

  // A log that has grown may bear out the file of a miss, or show that it was another.
  const hasNews = [...files.values()].some(({ isExact, isCorrected }) => isExact || isCorrected);
  if (trace.outcome !== "failed" || trace.file_text === "exact" || !hasNews) return succeed(undefined);
  const basisOf = ({ file_text, attempts }: Trace): string =>
    [file_text, attempts[0]?.targets.map((target) => target.sha256)].join();
  if (basisOf(build(settings.trace_raw ? sha256 : () => null)) === basisOf(trace)) return succeed(undefined);
  const rebuilt: TraceBuilder = (keep) => ({ ...build(keep), ...(trace.labels && { labels: trace.labels }) });
  return recordOrRefuse(workspace, settings, createOriginFinder(workspace)(rebuilt));
}

/** A hook had the real file, and the log has the request, the model, the tokens and the agent's last word. */
function completeHookTrace({ workspace, settings }: Importing, hooked: Trace, build: TraceBuilder): Result<unknown> {
  const { goal, model, provider, usage, duration_ms, agent, outcome } = build(() => null);
  const config_snapshot = { ...hooked.config_snapshot, seen_by: "hook and log" };
  const attempts = hooked.attempts.map((attempt) => ({ ...attempt, usage }));
  const completed = { ...hooked, goal, model, provider, usage, duration_ms, agent, attempts, config_snapshot };
  return recordOrRefuse(workspace, settings, outcome === hooked.outcome ? () => completed : build);
}
