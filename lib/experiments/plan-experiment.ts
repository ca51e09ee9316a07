import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { plural } from "../engine/text/lines";
import { findGoldens } from "../goldens/golden-files";
import { type Result, refuse, succeed } from "../protocol/result";
import { shorten } from "../protocol/unicode";
import type { Host } from "../runner/host";
import { rulesOf } from "../settings/named-prompts";
import { forEachYielding } from "../traces/disk-use";
import { type CaseReader, cachingCaseReader } from "./cases";
import { type CaseOrigin, type Experiment, keyOf, openSlots, runCountOf, type Variant } from "./experiment";
import { experimentFile, listExperiments, readExperiment, readPaidReplies, readResults } from "./experiment-store";
import { firstPromptChars } from "./run-case";
import { costOf, formatCost } from "./summary";

export const MAX_REPEAT = 100;
const MAX_RUNS = 100_000;
const MAX_TITLE_CHARS = 120;
const CHARS_PER_TOKEN = 4;

export interface ExperimentRequest
  extends Pick<Experiment, "cwd" | "query" | "goldens" | "variants" | "repeat" | "judge"> {
  /** Null to have one made. */
  name: string | null;
  /** The traces that match the query. */
  traceIds: string[];
}

/** What the runs that are still open will take, if each needs one call. */
export interface Estimate {
  runs: number;
  calls: number;
  input_tokens: number;
  output_tokens: number;
  /** Null unless every variant has prices. */
  cost: number | null;
}

/** An experiment that has not been started, or has runs left. Making it sends and writes nothing. */
export interface Plan {
  experiment: Experiment;
  estimate: Estimate;
  readCase: CaseReader;
  /** It was stored earlier. */
  isBegun: boolean;
}

/** A new experiment, or the one that the same request began: by its name, or else the latest that was cut short. */
export async function planExperiment(host: Host, request: ExperimentRequest): Promise<Result<Plan>> {
  const { name, traceIds, ...terms } = request;
  // A name made of dots would be no address.
  if (name !== null && !/^(?!\.+$)[^\p{Cc}\p{Cs}]{1,80}$/u.test(name)) {
    return refuse("ERR_BAD_INPUT", "An experiment's name must be one line of up to 80 characters.");
  }
  if (terms.judge !== null && (terms.judge.trim() === "" || terms.judge.includes("\0"))) {
    return refuse("ERR_BAD_INPUT", "The judge's command is empty, or holds a NUL character.");
  }
  const begun = findBegun(host, request);
  if (!begun.ok) return begun;
  const readCase = cachingCaseReader(host.workspace);
  if (begun.value) return planOf(host, begun.value, readCase);

  const goldens = terms.goldens === null ? [] : findGoldens(host.workspace, terms.goldens);
  const origins = [
    ...traceIds.map((id): CaseOrigin => ({ kind: "trace", id })),
    ...goldens.map(({ path }): CaseOrigin => ({ kind: "golden", id: path })),
  ];
  const created_at = new Date().toISOString();
  const id = randomUUID();
  const made = `${created_at.slice(0, 10)}-${id.slice(0, 4)}`;
  const experiment: Experiment = { id, name: name ?? made, created_at, ...terms, cases: [], skipped: [] };
  const requests = new Set<string>();
  await forEachYielding(origins, (origin) => {
    const read = readCase(origin);
    if (read.ok) {
      const { goal, briefing } = read.value;
      const marks = { partial: briefing === null, shares_request: requests.has(goal) };
      experiment.cases.push({ ...origin, title: titleOf(goal), ...marks });
      requests.add(goal);
    } else experiment.skipped.push({ ...origin, reason: read.message });
  });
  if (runCountOf(experiment) <= MAX_RUNS) return planOf(host, experiment, readCase);
  return refuse("ERR_BAD_INPUT", `That makes ${runCountOf(experiment)} runs, and an experiment may have ${MAX_RUNS}.`);
}

export async function planResuming(host: Host, name: string): Promise<Result<Plan>> {
  const stored = readExperiment(host.workspace, name);
  return stored.ok ? planOf(host, stored.value, cachingCaseReader(host.workspace)) : stored;
}

/** What a user is told before they agree. */
export function describePlan({ experiment, estimate, isBegun }: Plan): string[] {
  const { cases, variants, repeat } = experiment;
  const total = runCountOf(experiment);
  const sentences = [
    `${plural(cases.length, "case")} × ${plural(variants.length, "variant")}${repeat > 1 ? ` × ${repeat} repeats` : ""} = ${plural(total, "run")}.`,
    ...describeCases(experiment),
  ];
  if (isBegun) {
    const began = `${experiment.created_at.slice(0, 16).replace("T", " ")} UTC`;
    const scored = `It began at ${began}, and has scores for ${plural(total - estimate.runs, "run")}, which are not made again.`;
    sentences.push(`${scored} To start afresh, give another name.`);
  }
  if (estimate.runs === 0) return sentences;
  const cost = estimate.cost === null ? "" : `, costing about ${formatCost(estimate.cost)} at your prices`;
  const tokens = `${roughly(estimate.input_tokens)} tokens in and ${roughly(estimate.output_tokens)} out`;
  return [
    ...sentences,
    `It will take ${plural(estimate.calls, "call")}, with about ${tokens}${cost}. Each repair or request for context is one more call.`,
  ];
}

/** Which cases were left out, cut down or not independent, and why. */
export function describeCases({ cases, skipped }: Experiment): string[] {
  const reasons = new Map<string, number>();
  for (const { reason } of skipped) reasons.set(reason, (reasons.get(reason) ?? 0) + 1);
  const partial = cases.filter((one) => one.partial).length;
  const sharing = cases.filter((one) => one.shares_request).length;
  const alike = `${plural(sharing, "case")} with the same request as another: each counts in full, so a verdict may be too sure.`;
  return [
    ...(sharing > 0 ? [alike] : []),
    ...(partial > 0 ? [`${plural(partial, "case")} with partial context: only the edited files were stored.`] : []),
    ...[...reasons]
      .sort(([, first], [, second]) => second - first)
      .slice(0, 5)
      .map(([reason, count]) => `${count.toLocaleString("en-US")} skipped: ${reason}`),
  ];
}

function findBegun({ workspace }: Host, request: ExperimentRequest): Result<Experiment | null> {
  const termsOf = ({
    query,
    goldens,
    repeat,
    judge,
    variants,
  }: Omit<ExperimentRequest, "name" | "traceIds">): unknown[] => [
    ...[query, goldens, repeat, judge],
    variants.map((variant) => ({ ...variant, replier: { ...variant.replier, prices: null } })),
  ];
  const isSame = (other: Experiment): boolean => isDeepStrictEqual(termsOf(other), termsOf(request));
  if (request.name === null) {
    const isCutShort = (other: Experiment): boolean => {
      const results = readResults(workspace, other.name);
      // One that can't be read may be cut short too. Planning it then refuses, where starting afresh would pay again.
      return !results.ok || results.value.length < runCountOf(other);
    };
    return succeed(listExperiments(workspace).find((other) => isSame(other) && isCutShort(other)) ?? null);
  }
  const named = readExperiment(workspace, request.name);
  if (!named.ok) return named.code === "ERR_NOT_FOUND" ? succeed(null) : named;
  if (isSame(named.value)) return named;
  return refuse(
    "ERR_BAD_INPUT",
    `An experiment with other cases or variants is called "${request.name}". Choose another name.`,
  );
}

async function planOf(host: Host, experiment: Experiment, readCase: CaseReader): Promise<Result<Plan>> {
  const { workspace } = host;
  const results = readResults(workspace, experiment.name);
  if (!results.ok) return results;
  const paid = readPaidReplies(workspace, experiment.name);
  if (!paid.ok) return paid;
  const open = openSlots(experiment, results.value);
  const unpaid = open.filter((slot) => !paid.value.has(keyOf(slot)));

  // A case's prompts differ only in their rules, so one is built for all of its variants.
  const sizes = new Map<number, { prompt: number; reply: number }>();
  const estimate: Estimate = { runs: open.length, calls: unpaid.length, input_tokens: 0, output_tokens: 0, cost: 0 };
  await forEachYielding(unpaid, (slot) => {
    const [origin, variant] = [experiment.cases[slot.case], experiment.variants[slot.variant]];
    const read = origin && !sizes.has(slot.case) ? readCase(origin) : null;
    if (read?.ok && variant) {
      const prompt = firstPromptChars(host.settings, read.value, variant) - rulesOf(variant.prompt).length;
      sizes.set(slot.case, { prompt, reply: read.value.replyChars });
    }
    const size = sizes.get(slot.case);
    if (size && variant) add(estimate, variant, size.prompt + rulesOf(variant.prompt).length, size.reply);
  });
  return succeed({
    experiment,
    estimate,
    readCase,
    isBegun: fs.existsSync(experimentFile(workspace, experiment.name, "experiment")),
  });
}

function add(estimate: Estimate, variant: Variant, promptChars: number, replyChars: number): void {
  const [input, output] = [Math.ceil(promptChars / CHARS_PER_TOKEN), Math.ceil(replyChars / CHARS_PER_TOKEN)];
  const cost = costOf(variant, input, output);
  estimate.input_tokens += input;
  estimate.output_tokens += output;
  estimate.cost = cost === null || estimate.cost === null ? null : estimate.cost + cost;
}

function titleOf(goal: string): string {
  return shorten(goal.trim().split("\n", 1)[0] ?? "", MAX_TITLE_CHARS);
}

function roughly(amount: number): string {
  return amount.toLocaleString("en-US", { maximumSignificantDigits: 2 });
}
