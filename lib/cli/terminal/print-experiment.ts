import type { RunResult } from "../../experiments/experiment";
import { describePlan, type Plan } from "../../experiments/plan-experiment";
import {
  commonErrors,
  formatCost,
  resultsQuery,
  SCORE_LABELS,
  type Summary,
  shownScores,
  type VariantSummary,
  WARNING,
} from "../../experiments/summary";
import { colors, printAside, printable, printLine, quoted } from "../command-context";
import { printTable, shareText } from "./print-table";

const count = (amount: number): string => Math.round(amount).toLocaleString("en-US");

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
    row("Errors, in no rate", ({ errors }) => count(errors)),
    row("Calls", ({ calls }) => count(calls)),
    row("Tokens in, out", ({ tokens }) => (tokens ? `${count(tokens.input)}, ${count(tokens.output)}` : "–")),
    row("Cost", ({ cost }) => (cost === null ? "–" : formatCost(cost))),
    row("Seconds a run", ({ duration_ms, runs }) => (runs === 0 ? "–" : (duration_ms / runs / 1000).toFixed(1))),
  ]);
  printLine();
  for (const error of commonErrors(summary, results)) printLine(colors.yellow(printable(error)));
  for (const { sentence } of variants) if (sentence) printLine(colors.bold(printable(sentence)));
  printLine(colors.dim(`In brackets: where the true rate lies, 95 times in 100. ${WARNING}`));
  printLine(colors.dim(`List the results with \`papayu traces ${quoted(resultsQuery(summary.experiment))}\`.`));
}
