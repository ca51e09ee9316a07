import type { Filter, Term } from "../../query/filter";
import { timeRangeOf } from "../../query/time-range";
import { tokenize } from "../../query/tokenize";
import { listTraceIds, readTrace } from "../../traces/read-trace";
import type { Trace } from "../../traces/trace-format";
import type { Workspace } from "../../workspace/workspace";

// What the index must agree with: every file read, and each query judged on the traces themselves. It shares no code
// with lib/trace-index.

export function scanTraces(ws: Workspace): Trace[] {
  const traces = listTraceIds(ws).flatMap((id) => {
    const read = readTrace(ws, id);
    return read.ok ? read.value.trace : [];
  });
  return traces.map((trace) => ({ ...trace, resolution: resolutionOf(trace, traces) }));
}

/** The invented traces edit one file each, and never write one whole or through a shell. */
function resolutionOf(trace: Trace, all: Trace[]): string | null {
  const [path] = scannedValues(trace, "failed_path");
  if (!trace.session_id || trace.experiment || trace.mode !== "apply" || !path) return null;
  const later = all.filter((each) => each.session_id === trace.session_id && each.created_at >= trace.created_at);
  const landed = later.filter(({ outcome, experiment }) => outcome === "applied" && !experiment);
  return landed.some((each) => scannedValues(each, "path").includes(path)) ? "retried" : "open";
}

export function scanFor(traces: Trace[], filter: Filter, now: number, goldens: string[] = []): Trace[] {
  const { from, to } = timeRangeOf(filter, now);
  const terms = filter.filter(({ key }) => key !== "since" && key !== "until");
  const wantsExperiments = terms.some(({ key, negated }) => ["experiment", "variant"].includes(key) && !negated);
  return traces.filter((trace) => {
    if (trace.experiment && !wantsExperiments) return false;
    const at = Date.parse(trace.created_at);
    return (
      at >= (from ?? at) && at < (to ?? Infinity) && terms.every((term) => meets(trace, term, goldens) !== term.negated)
    );
  });
}

export function scannedValues(trace: Trace, key: Term["key"], goldens: string[] = []): string[] {
  const failures = trace.attempts.flatMap((attempt) => attempt.failures);
  const reply = trace.validated_json as { actions?: { path: string; edits?: { anchor: string }[] }[] } | null;
  const actions = reply?.actions ?? [];
  const paths = [...failures, ...trace.files, ...trace.attempts.flatMap(({ targets }) => targets), ...actions].map(
    ({ path }) => path,
  );
  const derived: Partial<Record<Term["key"], () => unknown[]>> = {
    code: () => [...trace.error_codes, trace.protocol_fallback_reason, ...failures.map(({ code }) => code)],
    origin: () => failures.map(({ origin }) => origin ?? null),
    damage: () => trace.damage?.map(({ kind }) => kind) ?? [],
    cause: () => failures.map(({ cause }) => cause),
    path: () => paths,
    failed_path: () => failures.map(({ path }) => path),
    session: () => [trace.session_id],
    id: () => [trace.trace_id],
    label: () => Object.entries(trace.labels ?? {}).map((pair) => pair.join("=")),
    reviewed: () => [false],
    not_run: () => [false],
    unanswered: () => [false],
    safe_fix: () => [trace.attempts.some((attempt) => attempt.failures[0]?.fix?.safe === true)],
    golden: () => [goldens.includes(trace.input_digest ?? "")],
    replayable: () => [trace.input_log !== null],
    undone: () => [trace.undone_at !== null],
    repair_attempted: () => [trace.protocol_repair_attempt !== null],
    result: () => [resultOf(trace)],
    text: () => [
      trace.goal,
      trace.summary,
      trace.error_message,
      ...paths,
      ...failures.flatMap(({ message, anchor }) => [message, anchor]),
      ...actions.flatMap(({ edits = [] }) => edits.map(({ anchor }) => anchor)),
    ],
  };
  return [...new Set((derived[key]?.() ?? [trace[key]].flat()).filter((value) => value != null).map(String))];
}

function resultOf({ mode, outcome, recovered_by, files }: Trace): string | null {
  if (mode !== "apply" || ["running", "interrupted"].includes(outcome)) return null;
  if (outcome === "discarded" && files.length === 0) return null;
  if (["failed", "rolled_back"].includes(outcome)) return "failed";
  if (["no_changes", "unknown"].includes(outcome)) return outcome;
  return recovered_by === null ? "first_try" : recovered_by === "fallback" ? "fell_back" : "repaired";
}

function meets(trace: Trace, { key, values }: Term, goldens: string[]): boolean {
  return scannedValues(trace, key, goldens).some((own) =>
    values.some(({ text, prefix }) => {
      if (key === "text") return ` ${tokenize(own).join(" ")}`.includes(` ${tokenize(text).join(" ")}`);
      return prefix ? own.toLowerCase().startsWith(text.toLowerCase()) : own.toLowerCase() === text.toLowerCase();
    }),
  );
}
