import { explainCode } from "../protocol/error-codes";
import { type Problem, type Result, refuse, succeed } from "../protocol/result";
import { escapeHiddenControls } from "../protocol/unicode";
import { explainValue } from "../query/explain-value";
import type { RunEvent } from "../run/run-state";
import { labelsField, type Settings } from "../settings/settings";
import { writeDataFile } from "../workspace/data-files";
import type { Workspace } from "../workspace/workspace";
import { writeObject } from "./objects";
import { noteInSession } from "./session-list";
import type { KeepText } from "./stored-input-log";
import type { Trace } from "./trace-format";
import { briefFailure } from "./trace-of-run";

/** Makes a trace, given a way to keep its texts, and stores it. Returns the trace as the settings allow it. */
export type Recorder = (build: TraceBuilder) => Trace;
export type TraceBuilder = (keep: KeepText) => Trace;

/** A recorder for one run. Nothing that it fails to write can fail the run: the first such problem is reported. */
export function createRecorder(
  workspace: Workspace,
  settings: Settings,
  onProblem: (problem: Problem) => void = warn,
): Recorder {
  /** The hashes of the texts that are stored already. */
  const kept = new Map<string, string>();
  let hasReported = false;
  let isNoted = false;
  const report = (problem: Problem): null => {
    if (!hasReported) onProblem(problem);
    hasReported = true;
    return null;
  };

  const keep: KeepText = (text) => {
    if (!settings.trace || !settings.trace_raw) return null;
    const known = kept.get(text);
    if (known) return known;
    const written = writeObject(workspace, text);
    if (!written.ok) return report(written);
    kept.set(text, written.value);
    return written.value;
  };

  return (build) => {
    const built = build(keep);
    const whole = { ...built, ...labelsField(settings, built.labels) };
    const trace = settings.trace_raw ? whole : withoutRawText(whole);
    const written = settings.trace ? writeTrace(workspace, trace) : null;
    if (written && !written.ok) report(written);
    if (written?.ok && !isNoted) noteInSession(workspace, trace);
    isNoted = true;
    return trace;
  };
}

/** Stores a trace that is the whole point of the work, so that one which can't be written is a refusal. */
export function recordOrRefuse(workspace: Workspace, settings: Settings, build: TraceBuilder): Result<Trace> {
  const problems: Problem[] = [];
  const record = createRecorder(workspace, settings, (problem) => problems.push(problem));
  const trace = record((keep) => ({
    ...build(keep),
    ...(!settings.trace_raw && { config_snapshot: { trace_raw: false } }),
  }));
  const [problem] = problems;
  return problem ? refuse(problem.code, problem.message) : succeed(trace);
}

export function writeTrace(workspace: Workspace, trace: Trace): Result<void> {
  return writeDataFile(workspace, `traces/${trace.trace_id}.json`, `${JSON.stringify(trace, null, 2)}\n`);
}

const meaningOf = (code: string): string => explainCode(code)?.meaning ?? "";

/** For PAPAYU_TRACE_RAW=0: the same trace with no text of a file, a prompt or a reply. Diagnoses quote them too. */
function withoutRawText(trace: Trace): Trace {
  return {
    ...trace,
    goal: "",
    summary: "",
    error_message: trace.error_code && meaningOf(trace.error_code),
    validated_json: null,
    attempts: trace.attempts.map((attempt) => ({
      ...attempt,
      failures: attempt.failures.map((failure) => ({ ...briefFailure(failure), message: meaningOf(failure.code) })),
    })),
    files: trace.files.map((file) => ({ ...file, diff: null, notes: [], warnings: [] })),
    ...(trace.damage && {
      damage: trace.damage.map((each) => ({ ...each, message: explainValue("damage", each.kind) })),
    }),
    ...(trace.agent && { agent: { ...trace.agent, error: null } }),
    ...(trace.check && { check: { ...trace.check, output: "" } }),
    ...(trace.research && { research: { ...trace.research, query: "", answer_md: null } }),
  };
}

function warn({ code, message }: Problem): void {
  process.stderr.write(`The trace could not be saved (${code}): ${message}\n`);
}

let printsEvents = true;

/** For work that the user did not ask for, such as preparing the sample project. Its traces still hold the events. */
export async function withoutPrintedEvents<T>(work: () => Promise<T>): Promise<T> {
  printsEvents = false;
  try {
    return await work();
  } finally {
    printsEvents = true;
  }
}

/** Writes an event to stderr as `[id] EVENT key=value …`. */
export function printEvent(traceId: string, { event, fields }: RunEvent): void {
  if (!printsEvents) return;
  const pairs = Object.entries(fields).map(([key, value]) => {
    const text = String(value);
    return ` ${key}=${/^[^\s"\p{Cc}]+$/u.test(text) ? text : JSON.stringify(text)}`;
  });
  process.stderr.write(escapeHiddenControls(`[${traceId}] ${event}${pairs.join("")}\n`));
}
