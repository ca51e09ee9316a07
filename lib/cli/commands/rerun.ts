import fs from "node:fs";
import path from "node:path";
import type { Experiment, RunResult } from "../../experiments/experiment";
import { describePlan, type Plan, planExperiment, planResuming } from "../../experiments/plan-experiment";
import {
  commonErrors,
  figureRows,
  gateFaults,
  resultsQuery,
  SCORE_LABELS,
  shownScores,
  testCasesOf,
  WARNING,
} from "../../experiments/report";
import { startExperiment } from "../../experiments/run-experiment";
import { readSummary, type Summary, type VariantSummary } from "../../experiments/summary";
import { variantsOf } from "../../experiments/variants";
import { GOLDENS_FOLDER } from "../../goldens/golden-format";
import { junitReport } from "../../goldens/replay/junit";
import { decodeDocument } from "../../protocol/decode-document";
import type { ProtocolVersion } from "../../protocol/reply";
import { checkPrompt, type NamedPrompt, promptNamed } from "../../settings/named-prompts";
import { tryTo } from "../../system/system-error";
import { type CommandContext, cancellable, type ExitCode, fail, must, placeOf, writeReport } from "../command-context";
import { colors, printAside, printable, printJson, printLine, progressLine, quoted } from "../output";
import { ask } from "../terminal/ask";
import { printTable, shareText } from "../terminal/print-table";
import { chosenTraceIds } from "./replay";

interface Options {
  model?: string[];
  agent?: string[];
  prompt?: string[];
  protocol?: ProtocolVersion[];
  goldens?: string | true;
  repeat?: number;
  judge?: string;
  name?: string;
  concurrency: number;
  yes?: boolean;
  maxFailureRate?: number;
  junit?: string;
}

export async function run(context: CommandContext, words: string[], options: Options): Promise<ExitCode> {
  const plan = await cancellable((signal) =>
    planOf(context, words, options, signal).finally(() => {
      if (signal.aborted) fail("ERR_BAD_INPUT", "Cancelled. Nothing was sent.");
    }),
  );
  const { experiment, estimate } = plan;
  const about = { experiment: experiment.name, cases: experiment.cases.length, skipped: experiment.skipped, estimate };
  // The plan goes to stderr, so that it is seen under `--json` too.
  const names = experiment.variants.map(({ name }) => name).join(", ");
  printAside(colors.bold(printable(`Experiment ${experiment.name}: ${names}`)));
  for (const sentence of describePlan(plan)) printAside(printable(sentence));
  if (experiment.cases.length === 0)
    fail("ERR_NOT_FOUND", "No trace or golden that can be asked again matches.", about);

  if (estimate.runs > estimate.to_judge && !options.yes) {
    if (!process.stdin.isTTY) fail("ERR_BAD_INPUT", "Nothing was sent. Add --yes to go on.", about);
    if (!/^y(es)?$/i.test(await ask("Go on? [y/N] "))) {
      printAside("Nothing was sent.");
      if (context.json) printJson(about);
      return 1;
    }
  }
  const progress = progressLine("Runs");
  const done = await cancellable((signal) => {
    const running = { concurrency: options.concurrency, signal, onProgress: progress.show };
    return must(startExperiment(context, plan, running), about).ended;
  });
  progress.clear();
  must(done, about);
  return report(context, experiment, options);
}

async function planOf(context: CommandContext, words: string[], options: Options, signal: AbortSignal): Promise<Plan> {
  const { model, agent, prompt, protocol, goldens, repeat, judge, name } = options;
  const isNameAlone = words.length === 0 && !(model ?? agent ?? prompt ?? protocol ?? goldens ?? repeat);
  const resumed = name !== undefined && isNameAlone ? await planResuming(context, name, judge, signal) : null;
  if (resumed && (resumed.ok || resumed.code !== "ERR_NOT_FOUND")) return must(resumed);

  const prompts = (prompt ?? []).map((given) => readPrompt(context, given));
  const variants = must(variantsOf(context, { models: model, agents: agent, prompts, protocols: protocol }));
  const query = goldens !== undefined && words.length === 0 ? null : words.join(" ");
  const plan = await planExperiment(context, {
    name: name ?? null,
    query,
    traceIds: query === null ? [] : await chosenTraceIds(context, words),
    goldens: goldens === true ? GOLDENS_FOLDER : goldens === undefined ? null : placeOf(context, goldens),
    cwd: process.cwd(),
    variants,
    repeat: repeat ?? 1,
    judge: judge ?? null,
    signal,
  });
  return must(plan);
}

/** A prompt that is saved under this name, else the file of that name. */
function readPrompt(context: CommandContext, given: string): NamedPrompt {
  const saved = promptNamed(given, context.workspace.home);
  if (saved.ok) return saved.value;
  const file = path.resolve(context.workspace.root, placeOf(context, given));
  const bytes = tryTo(`read the prompt ${given}`, () => fs.readFileSync(file));
  if (!bytes.ok) fail("ERR_BAD_INPUT", `${bytes.message} ${saved.message}`);
  const text = decodeDocument(bytes.value);
  if (!text.ok) fail("ERR_BAD_INPUT", `${given}: ${text.message}`);
  return must(checkPrompt(path.parse(given).name, text.value));
}

function report(context: CommandContext, experiment: Experiment, options: Options): ExitCode {
  const { junit, maxFailureRate: limit = null } = options;
  const { summary, results } = must(readSummary(context.workspace, experiment));
  const faults = limit === null ? [] : gateFaults(summary, limit);
  const whole = { ...summary, max_failure_rate: limit, exceeded: faults.length > 0 };
  if (!context.json) printSummary(summary, results);
  if (junit !== undefined) writeReport(junit, junitReport(experiment.name, testCasesOf(experiment, results)), whole);
  if (context.json) printJson(whole);

  for (const fault of faults) printAside(colors.red(printable(fault)));
  if (summary.missing > 0) {
    const resume = `papayu rerun --name ${quoted(experiment.name)}`;
    printAside(colors.yellow(`Some runs have no score. Go on with \`${resume}\`.`));
  }
  const hasScores = results.some(({ error }) => !error);
  return faults.length === 0 && hasScores && summary.runs === summary.planned_runs ? 0 : 1;
}

function printSummary(summary: Summary, results: RunResult[]): void {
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
