import fs from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Progress } from "../model/question";
import { type Result, refuse, succeed } from "../protocol/result";
import { estimateUsage, mergeUsage, promptChars } from "../protocol/usage";
import type { Host } from "../runner/host";
import type { ReplySource } from "../runner/reply-source";
import { takeLock } from "../system/lock";
import { removeTree } from "../system/rename-and-remove";
import { reasonOf } from "../system/system-error";
import { forEachYielding } from "../traces/disk-use";
import { removeDataFile } from "../workspace/data-files";
import type { Workspace } from "../workspace/workspace";
import { keepGoldens } from "./cases";
import {
  type Experiment,
  isScored,
  keyOf,
  openRuns,
  type PlannedRun,
  plannedRuns,
  type RunResult,
  type Slot,
} from "./experiment";
import {
  type ExperimentLog,
  experimentFile,
  experimentLog,
  forgetExperiment,
  isRunning,
  type PaidReply,
  readExperiment,
  readPaidReplies,
  readResults,
  runningExperiments,
  writeExperiment,
} from "./experiment-store";
import { storedChange } from "./judge";
import { type Plan, unjudged } from "./plan-experiment";
import { judgeAgain, runCase } from "./run-case";
import { sourceOf } from "./variants";

export const DEFAULT_CONCURRENCY = 4;
/** A page that looks whether the experiment runs holds its lock for a moment. */
const LOCK_WAIT_MS = 200;
const LOOK_FOR_CANCEL_MS = 200;

export interface RunOptions {
  concurrency?: number;
  signal?: AbortSignal;
  onProgress?: (progress: { done: number; total: number }) => void;
  /** By variant, in place of the sources that the variants name. */
  sources?: ReplySource[];
}

/** Stores the experiment and starts its open runs. `ended` settles once they are done, or cancelled. */
export function startExperiment(
  host: Host,
  plan: Plan,
  options: RunOptions = {},
): Result<{ ended: Promise<Result<void>> }> {
  const { workspace } = host;
  const { experiment, estimate } = plan;
  const sources = options.sources ? succeed(options.sources) : sourcesOf(host, experiment);
  // Judging again needs no model, which may be gone by then.
  if (!sources.ok && estimate.runs > estimate.to_judge) return sources;
  let release: (() => void) | null;
  try {
    release = takeLock(experimentFile(workspace, experiment.name, "lock"), LOCK_WAIT_MS);
  } catch (error) {
    return refuse("ERR_IO", `Could not start the experiment: ${reasonOf(error)}.`);
  }
  if (!release) return refuse("ERR_BUSY", `The experiment "${experiment.name}" is running already.`);
  const stored = store(workspace, plan);
  if (!stored.ok) {
    release();
    return stored;
  }
  const entry = { workspace, name: experiment.name };
  runningExperiments().add(entry);
  const ended = runOpenSlots(host, plan, sources.ok ? sources.value : [], options)
    .catch((error: unknown) => refuse("ERR_IO", `The experiment stopped: ${reasonOf(error)}.`))
    .finally(() => runningExperiments().delete(entry))
    .finally(release);
  return succeed({ ended });
}

/** Removes an experiment with its traces. Pruning later frees the objects that only they used. */
export async function removeExperiment(workspace: Workspace, name: string): Promise<Result<void>> {
  if (isRunning(workspace, name)) return refuse("ERR_BUSY", `The experiment "${name}" is running. Cancel it first.`);
  const results = readResults(workspace, name);
  if (!results.ok) return results;
  let removed: Result<void> = succeed(undefined);
  await forEachYielding(results.value, ({ trace_id }) => {
    if (removed.ok && trace_id) removed = removeDataFile(workspace, `traces/${trace_id}.json`);
  });
  return removed.ok ? forgetExperiment(workspace, name) : removed;
}

function sourcesOf(host: Host, { variants, cwd }: Experiment): Result<ReplySource[]> {
  const sources: ReplySource[] = [];
  for (const variant of variants) {
    const source = sourceOf(host, variant, cwd);
    if (!source.ok) return source;
    sources.push(source.value);
  }
  return succeed(sources);
}

function store(workspace: Workspace, { experiment, judgesAgain }: Plan): Result<void> {
  const { id, name } = experiment;
  const stored = readExperiment(workspace, name);
  if (!stored.ok && stored.code !== "ERR_NOT_FOUND") return stored;
  // Another process may have taken the name since the plan was made.
  if (stored.ok && stored.value.id !== id) {
    return refuse("ERR_BUSY", `Another experiment has just been called "${name}". Choose another name.`);
  }
  try {
    keepGoldens(workspace, experiment);
    // The old verdicts go first, so that a kill can't leave them standing under the new judge's name.
    const results = judgesAgain ? readResults(workspace, name) : succeed([]);
    if (!results.ok) return results;
    results.value.map(unjudged).forEach(experimentLog(workspace, name).addResult);
  } catch (error) {
    return refuse("ERR_IO", `Could not start the experiment: ${reasonOf(error)}.`);
  }
  return writeExperiment(workspace, experiment);
}

async function runOpenSlots(
  host: Host,
  { experiment, readCase }: Plan,
  sources: ReplySource[],
  options: RunOptions,
): Promise<Result<void>> {
  const { workspace } = host;
  const { name } = experiment;
  const cancelFile = experimentFile(workspace, name, "cancel");
  removeTree(cancelFile);
  const results = readResults(workspace, name);
  if (!results.ok) return results;
  const paid = readPaidReplies(workspace, name);
  if (!paid.ok) return paid;
  const open = openRuns(experiment, results.value);
  const log = experimentLog(workspace, name);
  const total = plannedRuns(experiment, results.value).length;
  let done = total - open.length;
  // The calls of a case that is lost count only while their log is there.
  let isAllScored = experiment.cases.every(({ lost }) => lost === undefined);

  const stopped = new AbortController();
  const watch = setInterval(() => fs.existsSync(cancelFile) && stopped.abort(), LOOK_FOR_CANCEL_MS);
  const finish = async ({ slot, result }: PlannedRun, signal: AbortSignal): Promise<RunResult | null> => {
    const [source, calls] = [sources[slot.variant], paid.value.get(keyOf(slot))];
    // Where its trace has no texts, a run is made again from the replies that it got.
    if (result?.error === null && (!source || !calls || storedChange(workspace, result))) {
      return judgeAgain(host, experiment, result, signal);
    }
    if (!source) return null;
    const logged = payingOnce(source, slot, calls ?? [], log);
    return runCase(host, { experiment, slot, readCase, signal, ...logged });
  };
  const queue = open.values();
  const work = async (): Promise<void> => {
    // A signal each, since one signal with many listeners draws a warning.
    const signal = AbortSignal.any([stopped.signal, ...(options.signal ? [options.signal] : [])]);
    for (const run of queue) {
      const result = signal.aborted ? null : await finish(run, signal);
      if (!result) return;
      log.addResult(result);
      isAllScored &&= isScored(experiment, result);
      done += 1;
      options.onProgress?.({ done, total });
      // Replies that are at hand would otherwise keep a server, or Ctrl+C, waiting.
      await nextTurn();
    }
  };
  const stopAll = (error: unknown): never => {
    stopped.abort();
    throw error;
  };
  const workers = Array.from({ length: options.concurrency ?? DEFAULT_CONCURRENCY }, () => work().catch(stopAll));
  await Promise.allSettled(workers);
  clearInterval(watch);
  await Promise.all(workers);
  if (isAllScored && done === total) removeTree(experimentFile(workspace, name, "replies"));
  return succeed(undefined);
}

/** The model had its say in this call, so asking again would pay twice and give it a second chance. */
function isSettled({ input }: PaidReply): boolean {
  return input.type === "reply" || (input.type === "no_reply" && input.by_model === true);
}

/** A source that first gives the replies which an earlier start paid for. It adds each new call to the log and to `calls`. */
function payingOnce(
  source: ReplySource,
  slot: Slot,
  earlier: PaidReply[],
  log: ExperimentLog,
): { source: ReplySource; calls: PaidReply[]; earlierMs: number } {
  const [calls, unused] = [[...earlier], earlier.filter(isSettled)];
  const earlierMs = unused.reduce((sum, { duration_ms }) => sum + duration_ms, 0);
  const isModel = source.credits.model !== null && !source.credits.scripted;
  const reply: ReplySource["reply"] = async (asking) => {
    const paid = unused.shift();
    if (paid) return paid.input;
    const began = Date.now();
    let written = 0;
    const onProgress = ({ text, reasoning_chars }: Progress): void => {
      written = text.length + reasoning_chars;
    };
    const input = (await source.reply?.({ ...asking, onProgress })) ?? { type: "discard" };
    const call: PaidReply = { input, duration_ms: Date.now() - began };
    // A reply that is not streamed shows no progress.
    if (input.type === "reply" && isModel) written ||= input.text.length;
    const counted = ("usage" in input && input.usage) || null;
    // Servers count the output at its end, if at all, and also bill what was written before either side broke off.
    if (written > 0 && (!counted || (input.type !== "reply" && counted.output_tokens <= 1))) {
      const usage = mergeUsage(counted, estimateUsage(counted ? 0 : promptChars(asking.prompt), written));
      call.input =
        input.type === "reply" || input.type === "no_reply" ? { ...input, usage } : { type: "discard", usage };
      call.estimated = true;
    }
    if (isSettled(call) || counted || call.estimated) {
      log.addReply(slot, call);
      calls.push(call);
    }
    return input;
  };
  return { source: { ...source, reply }, calls, earlierMs };
}
