// The sentences of an import's report, for the command and the page alike.
import { plural } from "../../engine/text/lines";
import type { ImportReport } from "./import-report";

const MAX_NAMED = 10;

/** What was read, and what of it was passed over. Rejected lines are told apart from this. */
export function importNotes({ logs, unknown_rows, ignored_fields, unreadable }: ImportReport): string[] {
  const read = Object.entries(logs).map(([agent, amount]) => `${plural(amount, "log")} of ${agent}`);
  const notes = [
    read.length > 0 && `Read ${read.join(", ")}.`,
    unknown_rows > 0 && `Skipped ${plural(unknown_rows, "row")} that could not be understood.`,
    ignored_fields.length > 0 && `Ignored fields: ${ignored_fields.join(", ")}.`,
    ...unreadable.slice(0, MAX_NAMED).map(({ file, reason }) => `Could not read ${file}: ${reason}.`),
    unreadable.length > MAX_NAMED && `Could not read ${plural(unreadable.length - MAX_NAMED, "more file")}.`,
  ];
  return notes.filter((note) => note !== false);
}
