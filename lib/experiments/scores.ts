// Which runs have a score, and what a score comes to: a grade for the verdict, and an ending in the table of cases.

import { type Experiment, keyOf, type RunResult, type Score, type Slot } from "./experiment";

export function isScored({ judge }: Experiment, { error, applied, judged }: Score): boolean {
  return error === null && (judge === null || !applied || judged !== null);
}

/** A run and its result, once it has one. */
export interface PlannedRun {
  slot: Slot;
  result: RunResult | undefined;
}

/** Every run, case by case, so that an experiment that stops early can still be compared. */
export function plannedRuns(experiment: Experiment, results: RunResult[]): PlannedRun[] {
  const { cases, variants, repeat } = experiment;
  const byKey = new Map(results.map((result) => [keyOf(result), result]));
  return cases.flatMap(({ lost }, at) =>
    Array.from({ length: repeat * variants.length }, (_, nth) => {
      const slot = { case: at, variant: nth % variants.length, repeat: Math.floor(nth / variants.length) };
      return { slot, result: byKey.get(keyOf(slot)) };
    }).filter(({ result }) => lost === undefined || result?.error === null),
  );
}

/** The runs that have no score yet. */
export function openRuns(experiment: Experiment, results: RunResult[]): PlannedRun[] {
  return plannedRuns(experiment, results).filter(({ result }) => !result || !isScored(experiment, result));
}

/** A result as it was before any judge saw it. */
export function unjudged(result: RunResult): RunResult {
  return { ...result, judged: null, judge_said: null };
}

/** An error leaves a run out of the rates only if it came before the first try. A miss stays a miss. */
export function isRated({ error, miss, applied }: Score): boolean {
  return error === null || miss !== null || applied;
}

/** The edit applied, did no damage, and was not turned down by a judge. */
export function passes(score: Score): boolean {
  return score.applied && score.no_damage && score.judged !== false;
}

/** A repair costs a call, but matters far less than whether the edit applies at all. */
const REPAIRED = 0.75;

/** What a verdict compares. Until a run has its score, all that is known is the least and the most that it can get. */
export function gradeOf(experiment: Experiment, score: Score | undefined): { least: number; most: number } {
  if (!score || score.error) return { least: 0, most: score?.miss ? REPAIRED : 1 };
  const most = !passes(score) ? 0 : score.first_try ? 1 : REPAIRED;
  return { least: isScored(experiment, score) ? most : 0, most };
}

/** The same, as a result's trace has it: null until it is known. */
export function knownGradeOf(experiment: Experiment, score: Score): number | null {
  const { least, most } = gradeOf(experiment, score);
  return least === most ? most : null;
}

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
