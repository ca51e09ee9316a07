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
import { allOf, type Result, refuse, succeed } from "../../protocol/result";
import { checkPrompt, type NamedPrompt, promptNamed } from "../../settings/named-prompts";
import { reasonOf } from "../../system/system-error";
import {
  type CommandContext,
  colors,
  type ExitCode,
  fail,
  printAside,
  printable,
  printJson,
  printLine,
  quoted,
} from "../command-context";
import { percentageOf, placeOf, writeReport } from "../command-options";
import { cancellingOnSignal } from "../interruption";
import { progressLine } from "../progress-line";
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
  maxFailureRate?: string;
  junit?: string;
}

export async function run(context: CommandContext, words: string[], options: Options): Promise<ExitCode> {
  const limit = percentageOf(options.maxFailureRate);
  if (!limit.ok) return fail(context, limit);
  const cancelled = new AbortController();
  const { signal } = cancelled;
  const cancel = (): void => cancelled.abort();
  const plan = await cancellingOnSignal(cancel, () => planOf(context, words, options, signal));
  if (signal.aborted) return fail(context, refuse("ERR_BAD_INPUT", "Cancelled. Nothing was sent."));
  if (!plan.ok) return fail(context, plan);
  const { experiment, estimate } = plan.value;
  const about = { experiment: experiment.name, cases: experiment.cases.length, skipped: experiment.skipped, estimate };
  // The plan goes to stderr, so that it is seen under `--json` too.
  const names = experiment.variants.map(({ name }) => name).join(", ");
  printAside(colors.bold(printable(`Experiment ${experiment.name}: ${names}`)));
  for (const sentence of describePlan(plan.value)) printAside(printable(sentence));
  if (experiment.cases.length === 0) {
    return fail(context, refuse("ERR_NOT_FOUND", "No trace or golden that can be asked again matches."), about);
  }

  if (estimate.runs > estimate.to_judge && !options.yes) {
    if (!process.stdin.isTTY)
      return fail(context, refuse("ERR_BAD_INPUT", "Nothing was sent. Add --yes to go on."), about);
    if (!/^y(es)?$/i.test(await ask("Go on? [y/N] "))) {
      printAside("Nothing was sent.");
      if (context.json) printJson(about);
      return 1;
    }
  }
  const progress = progressLine("Runs");
  const done = await cancellingOnSignal(cancel, async () => {
    const started = startExperiment(context, plan.value, {
      concurrency: options.concurrency,
      signal,
      onProgress: progress.show,
    });
    return started.ok ? started.value.ended : started;
  });
  progress.clear();
  return done.ok ? report(context, experiment, options, limit.value) : fail(context, done, about);
}

async function planOf(
  context: CommandContext,
  words: string[],
  options: Options,
  signal: AbortSignal,
): Promise<Result<Plan>> {
  const { model, agent, prompt, protocol, goldens, repeat, judge, name } = options;
  const isNameAlone = words.length === 0 && !(model ?? agent ?? prompt ?? protocol ?? goldens ?? repeat);
  const resumed = name !== undefined && isNameAlone ? await planResuming(context, name, judge, signal) : null;
  if (resumed && (resumed.ok || resumed.code !== "ERR_NOT_FOUND")) return resumed;

  const prompts = allOf((prompt ?? []).map((given) => readPrompt(context, given)));
  if (!prompts.ok) return prompts;
  const variants = variantsOf(context, { models: model, agents: agent, prompts: prompts.value, protocols: protocol });
  if (!variants.ok) return variants;
  const query = goldens !== undefined && words.length === 0 ? null : words.join(" ");
  const ids = query === null ? succeed([]) : await chosenTraceIds(context, words);
  if (!ids.ok) return ids;
  return planExperiment(context, {
    name: name ?? null,
    query,
    traceIds: ids.value,
    goldens: goldens === true ? GOLDENS_FOLDER : goldens === undefined ? null : placeOf(context, goldens),
    cwd: process.cwd(),
    variants: variants.value,
    repeat: repeat ?? 1,
    judge: judge ?? null,
    signal,
  });
}

/** A prompt that is saved under this name, else the file of that name. */
function readPrompt(context: CommandContext, given: string): Result<NamedPrompt> {
  const saved = promptNamed(given, context.workspace.home);
  if (saved.ok) return saved;
  try {
    const text = decodeDocument(fs.readFileSync(path.resolve(context.workspace.root, placeOf(context, given))));
    return text.ok
      ? checkPrompt(path.parse(given).name, text.value)
      : refuse("ERR_BAD_INPUT", `${given}: ${text.message}`);
  } catch (error) {
    return refuse("ERR_BAD_INPUT", `Could not read the prompt ${given}: ${reasonOf(error)}. ${saved.message}`);
  }
}

function report(context: CommandContext, experiment: Experiment, { junit }: Options, limit: number | null): ExitCode {
  const stored = readSummary(context.workspace, experiment);
  if (!stored.ok) return fail(context, stored);
  const { summary, results } = stored.value;
  const faults = limit === null ? [] : gateFaults(summary, limit);
  const whole = { ...summary, max_failure_rate: limit, exceeded: faults.length > 0 };
  if (!context.json) printSummary(summary, results);
  const unwritten =
    junit === undefined ? null : writeReport(junit, junitReport(experiment.name, testCasesOf(experiment, results)));
  if (unwritten) return fail(context, unwritten, whole);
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
