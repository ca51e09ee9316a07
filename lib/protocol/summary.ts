/** A reply's summary without the protocol's markers, which are meant for the program. */
export function summaryForPeople(summary: string): string {
  return summary
    .replace(/^\s*NO_CHANGES:\s*/, "")
    .replace(/^\s*NEEDS_ONLINE_RESEARCH:\s*/, "The model asks for online research: ");
}
