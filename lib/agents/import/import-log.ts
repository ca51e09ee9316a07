import { type Result, succeed } from "../../protocol/result";
import { sha256 } from "../../protocol/sha256";
import { readTrace } from "../../traces/read-trace";
import { createOriginFinder, type TraceBuilder } from "../../traces/session-history";
import type { Trace } from "../../traces/trace-format";
import { dataFileExists } from "../../workspace/data-files";
import type { Agent } from "../agent";
import { countingRepeats, keyOfCall, traceIdOf } from "../call/call-id";
import { recordOrRefuse } from "../call/dry-run";
import type { CallFiles } from "../call/edit-call";
import { traceOfCall } from "../call/trace-of-call";
import type { Log } from "../log/log-reader";
import type { GitObjects } from "../rebuild/git-objects";
import { type RebuiltEdit, rebuildEdits } from "../rebuild/rebuild-edits";
import { countTrace, type Importing } from "./import-report";

const MAX_KEPT_CHARS = 4_000_000;
const MAX_KEPT_TEXTS = 3000;

/** Makes a trace of each edit call in a log that has none yet. A session's edits pass here in their order. */
export async function importLog(job: Importing, agent: Agent, log: Log, git: GitObjects): Promise<Result<void>> {
  const { workspace, settings, report } = job;
  const withOrigins = createOriginFinder(workspace);
  const exists = (id: string): boolean => dataFileExists(workspace, `traces/${id}.json`);
  // What one edit leaves is what the next one meets, and need not be written again.
  const kept = new Map<string, string>();
  let keptChars = 0;
  const { readLog } = await agent.loadReader();
  const edits = withIds(rebuildEdits(workspace, git, readLog(log)));
  for await (const { id, call, files } of edits) {
    const build: TraceBuilder = (keep) => traceOfCall(workspace, id, call, files, keep);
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
