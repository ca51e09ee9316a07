/** How a run stands, as its trace says and as queries ask for it. */
export const OUTCOMES = [
  "running",
  "planned",
  "previewed",
  "applied",
  "no_changes",
  "failed",
  "rolled_back",
  "discarded",
  "interrupted",
  "unknown",
] as const;
