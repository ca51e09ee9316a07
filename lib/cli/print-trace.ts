import { labelOf } from "../engine/change";
import { missingAdvice } from "../protocol/error-codes";
import { endingOf, summaryForPeople } from "../run/for-people";
import type { Outcome, Trace, TraceFailure, TraceFile } from "../traces/trace-format";
import type { ExitCode } from "./command-context";
import { colors, printable, printLine } from "./output";
import { formatFailure, type Remedies } from "./print-miss";

const MAX_FAILURES = 20;

const VERDICTS: Record<Outcome, string> = {
  running: "Still running.",
  planned: "Planned. Nothing was written.",
  previewed: "Previewed. Nothing was written.",
  applied: "Applied.",
  no_changes: "No changes.",
  failed: "Failed. Nothing was written.",
  rolled_back: "The check did not pass, so the change was rolled back.",
  discarded: "Discarded. Nothing was written.",
  interrupted: "Interrupted: its process ended before it did.",
  unknown: "The trace does not say how it ended.",
};

export function exitCodeOf(outcome: Outcome): ExitCode {
  return ["planned", "previewed", "applied", "no_changes"].includes(outcome) ? 0 : 1;
}

export function printFailures(failures: TraceFailure[], remedies: Remedies = {}): void {
  for (const failure of failures.slice(0, MAX_FAILURES)) printLine(`${formatFailure(failure, remedies)}\n`);
  if (failures.length > MAX_FAILURES) printLine(`And ${failures.length - MAX_FAILURES} more; --json lists them all.\n`);
}

export function printFiles(files: TraceFile[]): void {
  for (const { path, to, kind, bytes_before, bytes_after, diff, notes, warnings } of files) {
    const sizes =
      bytes_before === null && bytes_after === null ? "" : `, ${bytes_before ?? 0} → ${bytes_after ?? 0} bytes`;
    printLine(`${colors.bold(printable(labelOf({ path, to })))} ${colors.dim(`(${printable(kind)}${sizes})`)}`);
    for (const note of notes) printLine(`${colors.cyan("note:")} ${printable(note)}`);
    for (const warning of warnings) printLine(`${colors.yellow("warning:")} ${printable(warning)}`);
    const isOnlyMoved = to !== undefined && !diff?.includes("\n@@");
    const hunks = isOnlyMoved ? "" : diff?.slice(Math.max(0, diff.search(/^@@/m))).replace(/\n$/, "");
    printLine(hunks ? `${printable(hunks).split("\n").map(paintDiffLine).join("\n")}\n` : "");
  }
}

export function paintDiffLine(line: string): string {
  const paint = { "+": colors.green, "-": colors.red, "@": colors.cyan }[line.charAt(0)];
  return paint ? paint(line) : line;
}

export function printVerdict(outcome: Outcome, traceId: string | null, ending: string | null = null): void {
  const paint = exitCodeOf(outcome) === 0 ? colors.green : colors.red;
  printLine(`${paint(ending ?? VERDICTS[outcome])}${traceId ? colors.dim(` Trace ${traceId}`) : ""}`);
}

/** A whole trace, for people. */
export function printTrace(trace: Trace): void {
  const facts = {
    goal: trace.goal,
    summary: summaryForPeople(trace.summary),
    time: trace.created_at,
    agent: trace.agent && `${trace.source} ${trace.agent.version ?? ""}`.trim(),
    text: trace.file_text,
    mode: trace.mode,
    model: trace.scripted ? "scripted replies" : trace.model,
    protocol: trace.protocol_attempts.join(" → "),
    "recovered by": trace.recovered_by,
    "fallback reason": trace.protocol_fallback_reason,
    "hash injected": trace.repair_injected_paths.join(", "),
    research: trace.research?.answer_md ?? trace.online_trace_id,
    check:
      trace.check &&
      `${trace.check.command} (${trace.check.passed ? "passed" : trace.check.cancelled ? "cancelled" : "failed"})`,
    undone: trace.undone_at,
  };
  for (const [label, value] of Object.entries(facts)) {
    if (value) printLine(`${colors.dim(label.padEnd(16))}${printable(value)}`);
  }
  printLine();

  trace.attempts.forEach(({ kind, protocol, failures }, index) => {
    if (failures.length === 0) return;
    printLine(
      colors.bold(`Attempt ${index + 1}: ${printable(kind).replace("_", " ")}${protocol > 0 ? `, v${protocol}` : ""}`),
    );
    printFailures(failures, { isAgents: trace.agent !== undefined });
  });
  printFiles(trace.files);
  if (trace.check && !trace.check.passed) printLine(`${printable(trace.check.output).trimEnd()}\n`);
  if (trace.error_code && !trace.attempts.some(({ failures }) => failures.length > 0)) {
    const problem = { code: trace.error_code, message: trace.error_message ?? "" };
    printLine(printable([`${problem.code}:`, problem.message, missingAdvice(problem)].filter(Boolean).join(" ")));
  }
  printVerdict(trace.outcome, trace.trace_id, endingOf(trace));
}
