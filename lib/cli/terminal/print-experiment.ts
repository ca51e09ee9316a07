import type { RunResult } from "../../experiments/experiment";
import { describePlan, type Plan } from "../../experiments/plan-experiment";
import {
  commonErrors,
  figureRows,
  resultsQuery,
  SCORE_LABELS,
  type Summary,
  shownScores,
  type VariantSummary,
  WARNING,
} from "../../experiments/summary";
import { colors, printAside, printable, printLine, quoted } from "../command-context";
import { printTable, shareText } from "./print-table";

/** It goes to stderr, so that it is seen under `--json` too. */
export function printPlan(plan: Plan): void {
  const { name, variants } = plan.experiment;
  printAside(colors.bold(printable(`Experiment ${name}: ${variants.map((variant) => variant.name).join(", ")}`)));
  for (const sentence of describePlan(plan)) printAside(printable(sentence));
}

export function printSummary(summary: Summary, results: RunResult[]): void {
  const { variants } = summary;
  const row = (label: string, cell: (variant: VariantSummary) => string): string[] => [label, ...variants.map(cell)];
  printLine();
  printTable([
    row(summary.scripted ? "(scripted)" : "", ({ name }) => name),
    ...shownScores(summary).map((score) => row(SCORE_LABELS[score], ({ rates }) => shareText(rates[score]))),
    ...figureRows(summary),
  ]);
  printLine();
  for (const error of commonErrors(summary, results)) printLine(colors.yellow(printable(error)));
  for (const { sentence } of variants) if (sentence) printLine(colors.bold(printable(sentence)));
  printLine(colors.dim(`In brackets: where the true rate lies, 95 times in 100. ${WARNING}`));
  printLine(colors.dim(`List the results with \`papayu traces ${quoted(resultsQuery(summary.experiment))}\`.`));
}
