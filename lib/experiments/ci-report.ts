// An experiment as a gate in CI.
import type { TestCase } from "../goldens/replay/junit";
import { percentOf } from "../statistics/rates";
import { type Experiment, passes, type RunResult } from "./experiment";
import { endingOf, matrixOf } from "./matrix";
import type { Summary } from "./summary";

/** Why the gate stays shut; nothing if it opens. A run with no score shuts it too, as it could have been a failure. */
export function gateFaults({ variants }: Summary, maxFailurePercent: number): string[] {
  const faults = variants.flatMap(({ name, rates: { failed }, missing }) => [
    // 7 of 100 is not over 7%, though 0.07 * 100 is over 7.
    (failed.count * 100) / failed.of > maxFailurePercent &&
      `${name}: ${failed.count} of ${failed.of} runs failed: ${percentOf(failed.rate)}, over the limit of ${maxFailurePercent}%.`,
    missing > 0 && `${name}: ${missing} of its runs have no score.`,
  ]);
  return faults.filter((fault) => fault !== false);
}

/** One JUnit test for each run. */
export function testCasesOf(experiment: Experiment, results: RunResult[]): TestCase[] {
  return matrixOf(experiment, results).flatMap((row) =>
    row.cells.flat().map((result) => {
      const nth = experiment.repeat > 1 ? ` #${result.repeat + 1}` : "";
      const details = result.trace_id ? `papayu show ${result.trace_id}` : "";
      const why = [endingOf(result), result.applied ? result.judge_said : result.miss].filter(Boolean).join(": ");
      const error = result.error?.message ?? (result.judged === null ? result.judge_said : null);
      return {
        group: `${experiment.name}.${experiment.variants[result.variant]?.name}`,
        name: `${row.case.title} (${row.case.id})${nth}`,
        ...(error !== null && { fault: { kind: "error" as const, message: error, details } }),
        ...(error === null && !passes(result) && { fault: { kind: "failure" as const, message: why, details } }),
      };
    }),
  );
}
