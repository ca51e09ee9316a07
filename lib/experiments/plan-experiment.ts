import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { plural } from "../engine/text/lines";
import { findGoldens } from "../goldens/golden-files";
import { type Result, refuse, succeed } from "../protocol/result";
import { shorten } from "../protocol/unicode";
import { estimateUsage } from "../protocol/usage";
import type { Host } from "../runner/host";
import { rulesOf } from "../settings/named-prompts";
import { costOf, formatCost } from "../settings/prices";
import { groupBy, numberRequests } from "../statistics/verdict";
import { forEachYielding } from "../traces/disk-use";
import { type CaseReader, cachingCaseReader } from "./cases";
import { type CaseOrigin, type Experiment, keyOf, type RunResult } from "./experiment";
import { experimentFile, type Logs, listExperiments, readExperiment, readLogs, readResults } from "./experiment-store";
import { NOT_KEPT, storedChange, tryJudge } from "./judge";
import { firstPromptChars } from "./run-case";
import { openRuns, unjudged } from "./scores";
import { commandOf, isSameVariant, withTodaysPrices } from "./variants";

export const MAX_REPEAT = 100;
const MAX_RUNS = 100_000;
const MAX_TITLE_CHARS = 120;

export interface ExperimentRequest
  extends Pick<Experiment, "cwd" | "query" | "goldens" | "variants" | "repeat" | "judge"> {
  /** Null to have one made. */
  name: string | null;
  /** The traces that match the query. */
  traceIds: string[];
  /** Ends the trial of the judge. */
  signal?: AbortSignal;
}

/** What the runs that are still open will take, if each needs one call. */
export interface Estimate {
  runs: number;
  /** Those of them that lack only the judge's verdict. */
  to_judge: number;
  calls: number;
  input_tokens: number;
  output_tokens: number;
  /** Null unless every variant has prices. */
  cost: number | null;
}

/** An experiment that has not been started, or has runs left. Making it tries the judge, and sends and writes nothing. */
export interface Plan {
  experiment: Experiment;
  estimate: Estimate;
  readCase: CaseReader;
  /** It was stored earlier. */
  isBegun: boolean;
  /** What its judge has said so far is dropped. */
  judgesAgain: boolean;
  /** What came of trying the judge. */
  trial: string | null;
}

/** A new experiment, or the one that the same request began: by its name, or else the latest that is not finished. */
export async function planExperiment(host: Host, request: ExperimentRequest): Promise<Result<Plan>> {
  const { name, traceIds, signal, ...terms } = request;
  // A name made of dots would be no address.
  if (name !== null && !/^(?!\.+$)[^\p{Cc}\p{Cs}]{1,80}$/u.test(name)) {
    return refuse("ERR_BAD_INPUT", "An experiment's name must be one line of up to 80 characters.");
  }
  const begun = findBegun(host, request);
  if (!begun.ok) return begun;
  const newJudge = terms.judge === begun.value?.judge ? null : terms.judge;
  if (begun.value) return planOf(host, begun.value, { judge: newJudge, signal });

  const goldens = terms.goldens === null ? [] : findGoldens(host.workspace, terms.goldens);
  const origins = [
    ...traceIds.map((id): CaseOrigin => ({ kind: "trace", id })),
    ...goldens.map(({ path }): CaseOrigin => ({ kind: "golden", id: path })),
  ];
  const created_at = new Date().toISOString();
  const id = randomUUID();
  const made = `${created_at.slice(0, 10)}-${id.slice(0, 4)}`;
  const experiment: Experiment = { id, name: name ?? made, created_at, ...terms, cases: [], skipped: [] };
  const readCase = cachingCaseReader(host.workspace, experiment.name);
  const usable: (CaseOrigin & { goal: string; partial: boolean })[] = [];
  await forEachYielding(origins, (origin) => {
    const read = readCase(origin);
    if (read.ok) usable.push({ ...origin, goal: read.value.goal, partial: read.value.briefing === null });
    else experiment.skipped.push({ ...origin, reason: read.message });
  });
  const titleOf = (goal: string): string => shorten(goal.trim().split("\n", 1)[0] ?? "", MAX_TITLE_CHARS);
  const requests = numberRequests(usable.map(({ goal }) => goal));
  experiment.cases = usable.map(({ goal, ...one }, at) => ({
    ...one,
    title: titleOf(goal),
    request: requests[at] ?? at,
  }));
  const runs = experiment.cases.length * terms.variants.length * terms.repeat;
  if (runs <= MAX_RUNS) return planOf(host, experiment, { signal }, readCase);
  return refuse("ERR_BAD_INPUT", `That makes ${runs} runs, and an experiment may have ${MAX_RUNS}.`);
}

/** Goes on with a stored experiment. With a `judge`, every change that it has made is judged again, by that one. */
export async function planResuming(
  host: Host,
  name: string,
  judge?: string,
  signal?: AbortSignal,
): Promise<Result<Plan>> {
  const stored = readExperiment(host.workspace, name);
  return stored.ok ? planOf(host, stored.value, { judge, signal }) : stored;
}

/** What a user is told before they agree. */
export function describePlan({ experiment, estimate, isBegun, trial }: Plan): string[] {
  const { cases, variants, repeat } = experiment;
  const total = cases.length * variants.length * repeat;
  const sentences = [
    `${plural(cases.length, "case")} × ${plural(variants.length, "variant")}${repeat > 1 ? ` × ${repeat} repeats` : ""} = ${plural(total, "run")}.`,
    ...describeCases(experiment),
    ...variants.flatMap(({ name, replier }) => {
      const { temperature, effort } = replier.type === "model" ? replier : {};
      const set = Object.entries({ temperature, effort }).filter(([, value]) => value != null);
      return set.length > 0 ? `${name} is asked with ${set.map((pair) => pair.join(" ")).join(" and ")}.` : [];
    }),
    ...(trial ? [trial] : []),
  ];
  if (isBegun) {
    const began = `${experiment.created_at.slice(0, 16).replace("T", " ")} UTC`;
    const scored = `It began at ${began}, and has ${plural(estimate.runs, "run")} with no score. No reply is paid for twice.`;
    sentences.push(`${scored} To start afresh, give another name.`);
  }
  if (estimate.to_judge > 0)
    sentences.push(`${plural(estimate.to_judge, "change")} will be judged again, with no new call.`);
  if (estimate.runs === estimate.to_judge) return sentences;
  const cost = estimate.cost === null ? "" : `, costing about ${formatCost(estimate.cost)} at your prices`;
  const tokens = `${roughly(estimate.input_tokens)} tokens in and ${roughly(estimate.output_tokens)} out`;
  const calls = `It will take ${plural(estimate.calls, "call")}, with about ${tokens}${cost}.`;
  return [...sentences, `${calls} Each repair or request for context is one more call.`];
}

/** Which cases were left out, cut down or counted as one, and why. */
export function describeCases({ cases, skipped }: Experiment): string[] {
  const partial = cases.filter((one) => one.partial).length;
  const requests = new Set(cases.map(({ request }) => request)).size;
  const lost = cases.flatMap((one) => one.lost ?? []);
  const reasons = [...groupBy(skipped, ({ reason }) => reason)].sort(([, a], [, b]) => b.length - a.length);
  return [
    requests < cases.length && `The cases come from ${plural(requests, "request")}, and each request counts once.`,
    lost.length > 0 && `${plural(lost.length, "case")} can no longer be read, and will not be run: ${lost[0]}`,
    partial > 0 && `${plural(partial, "case")} with partial context: only the edited files were stored.`,
    ...reasons.slice(0, 5).map(([reason, { length }]) => `${length.toLocaleString("en-US")} skipped: ${reason}`),
  ].filter((sentence) => sentence !== false);
}

function findBegun({ workspace }: Host, request: ExperimentRequest): Result<Experiment | null> {
  const isSame = ({ query, goldens, repeat, judge, variants }: Experiment): boolean =>
    query === request.query &&
    goldens === request.goldens &&
    repeat === request.repeat &&
    (judge === null || request.judge !== null) &&
    variants.length === request.variants.length &&
    variants.every((variant, at) => isSameVariant(variant, request.variants[at]));
  if (request.name === null) {
    const isUnfinished = (other: Experiment): boolean => {
      const results = readResults(workspace, other.name);
      // One that can't be read may be unfinished too. Planning it then refuses, where starting afresh would pay again.
      return !results.ok || openRuns(other, results.value).length > 0;
    };
    return succeed(listExperiments(workspace).find((other) => isSame(other) && isUnfinished(other)) ?? null);
  }
  const named = readExperiment(workspace, request.name);
  if (!named.ok) return named.code === "ERR_NOT_FOUND" ? succeed(null) : named;
  if (isSame(named.value)) return named;
  const taken = `An experiment with other cases or variants is called "${request.name}".`;
  return refuse("ERR_BAD_INPUT", `${taken} Choose another name.`);
}

async function planOf(
  host: Host,
  begun: Experiment,
  { judge: newJudge, signal }: { judge?: string | null; signal?: AbortSignal },
  readCase: CaseReader = cachingCaseReader(host.workspace, begun.name),
): Promise<Result<Plan>> {
  const { workspace } = host;
  const experiment = { ...begun, judge: newJudge ?? begun.judge };
  const { name, cases, judge } = experiment;
  if (judge !== null && (judge.trim() === "" || judge.includes("\0"))) {
    return refuse("ERR_BAD_INPUT", "The judge's command is empty, or holds a NUL character.");
  }
  const logs = readLogs(workspace, name);
  if (!logs.ok) return logs;
  const { results, paid } = logs.value;
  const judgesAgain = typeof newJudge === "string";
  const isGone = (result: RunResult): boolean =>
    result.applied && !paid.has(keyOf(result)) && !storedChange(workspace, result);
  if (judgesAgain && results.some(isGone)) return refuse("ERR_NOT_FOUND", NOT_KEPT);
  const standing = { paid, results: judgesAgain ? results.map(unjudged) : results };
  const estimate = await estimateRuns(host, experiment, readCase, standing);
  const isBegun = fs.existsSync(experimentFile(workspace, name, "experiment"));
  const plan = { experiment, estimate, readCase, isBegun, judgesAgain, trial: null };
  if (judge === null || estimate.runs === 0) return succeed(plan);

  for (const origin of cases) {
    const sample = readCase(origin);
    if (!sample.ok) continue;
    const trial = await tryJudge(commandOf(judge, host, experiment.cwd, signal), sample.value);
    return trial.ok ? succeed({ ...plan, trial: trial.value }) : trial;
  }
  return succeed(plan);
}

/** It reads the cases that are still to be asked, and marks as `lost` each that can no longer be read. */
async function estimateRuns(host: Host, experiment: Experiment, readCase: CaseReader, logs: Logs): Promise<Estimate> {
  const { cases, variants } = withTodaysPrices(experiment, host.workspace.home);
  const estimate: Estimate = { runs: 0, to_judge: 0, calls: 0, input_tokens: 0, output_tokens: 0, cost: 0 };
  // A case's prompts differ only in their rules, so one is built for all of its variants.
  const promptSizes: number[] = [];
  // A case that was lost may be back, as after a change of branch.
  for (const one of cases) delete one.lost;
  await forEachYielding(openRuns(experiment, logs.results), ({ slot, result }) => {
    const [origin, variant] = [cases[slot.case], variants[slot.variant]];
    if (result?.error === null) estimate.to_judge += 1;
    if (result?.error === null || !origin || !variant) return;
    const read = readCase(origin);
    if (!read.ok) origin.lost = read.message;
    if (!read.ok || (!result && logs.paid.has(keyOf(slot)))) return;
    const rules = rulesOf(variant.prompt).length;
    const size = promptSizes[slot.case] ?? firstPromptChars(host.settings, read.value, variant) - rules;
    promptSizes[slot.case] = size;
    const usage = estimateUsage(size + rules, read.value.replyChars);
    const prices = variant.replier.type === "model" ? variant.replier.prices : null;
    estimate.calls += 1;
    estimate.input_tokens += usage.input_tokens;
    estimate.output_tokens += usage.output_tokens;
    estimate.cost = prices && estimate.cost !== null ? estimate.cost + costOf(usage, prices) : null;
  });
  return { ...estimate, runs: openRuns(experiment, logs.results).length };
}

function roughly(amount: number): string {
  return amount.toLocaleString("en-US", { maximumSignificantDigits: 2 });
}
