import { type Experiment, isRated, passes, type RunResult, type Score } from "./experiment";

export interface MatrixRow {
  case: Experiment["cases"][number];
  /** By variant, its results in the order of their repeats. */
  cells: RunResult[][];
  /** Two variants that both got replies came to different ends. */
  disagrees: boolean;
}

export type Ending = "first try" | "repaired" | "damage" | "turned down" | "no edit" | "missed" | "error";

export function endingOf(score: Score): Ending {
  if (!isRated(score)) return "error";
  if (passes(score)) return score.first_try ? "first try" : "repaired";
  if (!score.applied) return score.miss === null || score.miss.startsWith("ERR_LLM_") ? "no edit" : "missed";
  return score.no_damage ? "turned down" : "damage";
}

/** A row for each case, with a cell for each variant. */
export function matrixOf({ cases, variants }: Experiment, results: RunResult[]): MatrixRow[] {
  const rows = cases.map((one) => ({ case: one, cells: variants.map((): RunResult[] => []) }));
  for (const result of results.toSorted((first, second) => first.repeat - second.repeat)) {
    rows[result.case]?.cells[result.variant]?.push(result);
  }
  return rows.map((row) => ({ ...row, disagrees: new Set(row.cells.flatMap(signatureOf)).size > 1 }));
}

/** What share of a cell's runs came to each end; nothing for a cell with no reply. */
function signatureOf(cell: RunResult[]): string[] {
  const ends = cell.filter(isRated).map((result) => `${endingOf(result)} ${result.same_bytes}`);
  const shares = [...new Set(ends)]
    .sort()
    .map((end) => [end, ends.filter((each) => each === end).length / ends.length]);
  return ends.length > 0 ? [shares.join()] : [];
}
