// The sentences of an import's report, for the command and the page alike.
import type { ImportReport } from "./import-report";

const MAX_NAMED = 10;

const count = (amount: number, noun: string): string =>
  `${amount.toLocaleString("en-US")} ${noun}${amount === 1 ? "" : "s"}`;

/** What was read, and what of it was passed over. Rejected lines are told apart from this. */
export function importNotes({ logs, unknown_rows, ignored_fields, unreadable }: ImportReport): string[] {
  const read = Object.entries(logs).map(([agent, amount]) => `${count(amount, "log")} of ${agent}`);
  const notes = [
    read.length > 0 && `Read ${read.join(", ")}.`,
    unknown_rows > 0 && `Skipped ${count(unknown_rows, "row")} that could not be understood.`,
    ignored_fields.length > 0 && `Ignored fields: ${ignored_fields.join(", ")}.`,
    ...unreadable.slice(0, MAX_NAMED).map(({ file, reason }) => `Could not read ${file}: ${reason}.`),
    unreadable.length > MAX_NAMED && `Could not read ${count(unreadable.length - MAX_NAMED, "more file")}.`,
  ];
  return notes.filter((note) => note !== false);
}
