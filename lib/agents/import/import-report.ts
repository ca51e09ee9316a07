import type { ErrorCode } from "../../protocol/error-codes";
import type { Problem } from "../../protocol/result";
import type { Trace } from "../../traces/trace-format";

const MAX_LISTED_REJECTIONS = 10_000;

export interface ImportReport {
  /** New traces. */
  imported: number;
  /** Those of them whose edit fails. */
  failed: number;
  /** Those of them whose edit matched, and did damage. */
  damaged: number;
  /** Edits that an earlier import had brought in. */
  skipped: number;
  /** Those of them whose traces were judged anew, on more of the log or by a newer release. */
  updated: number;
  /** Edit calls that have no result in their log yet, and so no trace. */
  unanswered: number;
  /** Lines of our own format, counted from 1. Only the first 10,000 are listed. `file` is given within a folder. */
  rejected: { line: number; reason: string; error_code: ErrorCode; file?: string }[];
  rejected_count: number;
  /** Fields of our own format that were of no use. Only the first 100 are listed. */
  ignored_fields: string[];
  /** The number of logs that were read, by agent. */
  logs: Record<string, number>;
  /** Rows of those logs that were not understood. */
  unknown_rows: number;
  /** Files in a folder that could not be read to their end. The others still are. */
  unreadable: { file: string; reason: string }[];
}

export function emptyReport(): ImportReport {
  const counts = { imported: 0, failed: 0, damaged: 0, skipped: 0, updated: 0, unanswered: 0 };
  return { ...counts, rejected: [], rejected_count: 0, ignored_fields: [], logs: {}, unknown_rows: 0, unreadable: [] };
}

/** Two reports as one. */
export function addReports(first: ImportReport, second: ImportReport): ImportReport {
  const logs = { ...first.logs };
  for (const agent of Object.keys(second.logs)) logs[agent] = (logs[agent] ?? 0) + (second.logs[agent] ?? 0);
  return {
    imported: first.imported + second.imported,
    failed: first.failed + second.failed,
    damaged: first.damaged + second.damaged,
    skipped: first.skipped + second.skipped,
    updated: first.updated + second.updated,
    unanswered: first.unanswered + second.unanswered,
    rejected: [...first.rejected, ...second.rejected],
    rejected_count: first.rejected_count + second.rejected_count,
    ignored_fields: [...new Set([...first.ignored_fields, ...second.ignored_fields])],
    logs,
    unknown_rows: first.unknown_rows + second.unknown_rows,
    unreadable: [...first.unreadable, ...second.unreadable],
  };
}

export function rejectLine(report: ImportReport, line: number, { code, message }: Problem, file?: string): void {
  report.rejected_count += 1;
  const rejection = { line, reason: message, error_code: code, ...(file && { file }) };
  if (report.rejected.length < MAX_LISTED_REJECTIONS) report.rejected.push(rejection);
}

export function countTrace(report: ImportReport, { outcome, damage }: Pick<Trace, "outcome" | "damage">): void {
  report.imported += 1;
  if (outcome === "failed") report.failed += 1;
  if (damage?.length) report.damaged += 1;
}
