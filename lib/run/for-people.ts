// What a terminal and a page say alike of a run.

interface Ended {
  events: readonly { event: string }[];
  check?: { cancelled?: boolean } | null;
}

/** What became of the files, for the few runs or traces whose outcome alone would mislead; else null. */
export function endingOf({ events, check }: Ended): string | null {
  const has = (name: string): boolean => events.some(({ event }) => event === name);
  if (has("WRITE_UNFINISHED")) return "Failed, and some files may still hold the change.";
  if (has("WRITE_INTERRUPTED")) {
    return "Interrupted while writing or checking, so the change does not count. Whatever it wrote is rolled back by the next start or write.";
  }
  if (has("APPLY_ROLLBACK") && check?.cancelled) {
    return "The check was cancelled, so the change was rolled back. That says nothing against the change.";
  }
  return null;
}

/** A reply's summary without the protocol's markers, which are meant for the program. */
export function summaryForPeople(summary: string): string {
  return summary
    .replace(/^\s*NO_CHANGES:\s*/, "")
    .replace(/^\s*NEEDS_ONLINE_RESEARCH:\s*/, "The model asks for online research: ");
}
