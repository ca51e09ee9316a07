// The sentences of an import's report, for the command and the page alike.
import { formatCount, plural } from "../../engine/text/lines";
import type { ImportReport } from "./import-report";

/** The most files, reasons or line numbers that are named. */
const MAX_NAMED = 10;

/** What was read, and what of it was passed over. Rejected lines are told apart from this. */
export function importNotes(report: ImportReport): string[] {
  const { logs, updated, unanswered, unknown_rows, ignored_fields, unreadable } = report;
  const read = Object.entries(logs).map(([agent, amount]) => `${plural(amount, "log")} of ${agent}`);
  const notes = [
    read.length > 0 && `Read ${read.join(", ")}.`,
    updated > 0 && `Brought ${plural(updated, "earlier trace")} up to date.`,
    unanswered > 0 && `Left out ${plural(unanswered, "edit")} with no result in the log yet.`,
    unknown_rows > 0 && `Skipped ${plural(unknown_rows, "row")} that could not be understood.`,
    ignored_fields.length > 0 && `Ignored fields: ${ignored_fields.join(", ")}.`,
    ...unreadable.slice(0, MAX_NAMED).map(({ file, reason }) => `Could not read ${file}: ${reason}.`),
    unreadable.length > MAX_NAMED && `Could not read ${plural(unreadable.length - MAX_NAMED, "more file")}.`,
  ];
  return notes.filter((note) => note !== false);
}

/** The bad lines of an import, in a sentence for each reason. */
export function describeRejected({ rejected, rejected_count }: ImportReport): string[] {
  const linesByReason = new Map<string, number[]>();
  for (const { line, reason: why, file } of rejected) {
    const reason = file ? `${why} (${file})` : why;
    const lines = linesByReason.get(reason) ?? [];
    lines.push(line);
    linesByReason.set(reason, lines);
  }
  const shown = [...linesByReason].slice(0, MAX_NAMED);
  const sentences = shown.map(([reason, lines]) => `${nameLines(lines)}: ${reason}`);
  const left = shown.reduce((count, [, lines]) => count - lines.length, rejected_count);
  return left > 0 ? [...sentences, `And ${formatCount(left)} more.`] : sentences;
}

function nameLines(lines: number[]): string {
  const more = lines.length > MAX_NAMED ? ` and ${formatCount(lines.length - MAX_NAMED)} more` : "";
  return `${lines.length === 1 ? "Line" : "Lines"} ${lines.slice(0, MAX_NAMED).join(", ")}${more}`;
}
