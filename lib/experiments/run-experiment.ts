import fs from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { type Result, refuse, succeed } from "../protocol/result";
import type { Host } from "../runner/host";
import type { ReplySource } from "../runner/reply-source";
import { takeLock } from "../system/lock";
import { removeTree } from "../system/rename-and-remove";
import { reasonOf } from "../system/system-error";
import { forEachYielding } from "../traces/disk-use";
import { removeDataFile } from "../workspace/data-files";
import type { Workspace } from "../workspace/workspace";
import { type Experiment, isScored, keyOf, openSlots, runCountOf, type Slot } from "./experiment";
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
  writeExperiment,
} from "./experiment-store";
import type { Plan } from "./plan-experiment";
import { runCase } from "./run-case";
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
  const { experiment } = plan;
  const sources = options.sources ? succeed(options.sources) : sourcesOf(host, experiment);
  if (!sources.ok) return sources;
  let release: (() => void) | null;
  try {
    release = takeLock(experimentFile(workspace, experiment.name, "lock"), LOCK_WAIT_MS);
  } catch (error) {
    return refuse("ERR_IO", `Could not start the experiment: ${reasonOf(error)}.`);
  }
  if (!release) return refuse("ERR_BUSY", `The experiment "${experiment.name}" is running already.`);
  const stored = storeOnce(workspace, experiment);
  if (!stored.ok) {
    release();
    return stored;
  }
  const ended = runOpenSlots(host, plan, sources.value, options)
    .catch((error: unknown) => refuse("ERR_IO", `The experiment stopped: ${reasonOf(error)}.`))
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

/** Another process may have taken the name since the plan was made. */
function storeOnce(workspace: Workspace, experiment: Experiment): Result<void> {
  const stored = readExperiment(workspace, experiment.name);
  if (!stored.ok) return stored.code === "ERR_NOT_FOUND" ? writeExperiment(workspace, experiment) : stored;
  if (stored.value.id === experiment.id) return succeed(undefined);
  return refuse("ERR_BUSY", `Another experiment has just been called "${experiment.name}". Choose another name.`);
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
  const open = openSlots(experiment, results.value);
  const log = experimentLog(workspace, name);
  const total = runCountOf(experiment);
  let done = total - open.length;
  let isAllScored = true;

  const stopped = new AbortController();
  const watch = setInterval(() => fs.existsSync(cancelFile) && stopped.abort(), LOOK_FOR_CANCEL_MS);
  const queue = open.values();
  const work = async (): Promise<void> => {
    // A signal each, since one signal with many listeners draws a warning.
    const signal = AbortSignal.any([stopped.signal, ...(options.signal ? [options.signal] : [])]);
    for (const slot of queue) {
      const source = sources[slot.variant];
      if (signal.aborted || !source) return;
      const logged = payingOnce(source, slot, paid.value.get(keyOf(slot)) ?? [], log);
      const result = await runCase(host, { experiment, slot, readCase, signal, ...logged });
      if (!result) return;
      log.addResult(result);
      isAllScored &&= isScored(experiment, result);
      options.onProgress?.({ done: ++done, total });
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

/** A source that first gives the replies which an earlier start paid for, and logs each new one as it comes. */
function payingOnce(
  source: ReplySource,
  slot: Slot,
  earlier: PaidReply[],
  log: ExperimentLog,
): { source: ReplySource; earlierMs: number } {
  const unused = [...earlier];
  const reply: ReplySource["reply"] = async (asking) => {
    const paid = unused.shift();
    if (paid) return paid.input;
    const began = Date.now();
    const input = (await source.reply?.(asking)) ?? { type: "discard" };
    if (input.type === "reply") log.addReply(slot, { input, duration_ms: Date.now() - began });
    return input;
  };
  return { source: { ...source, reply }, earlierMs: earlier.reduce((sum, { duration_ms }) => sum + duration_ms, 0) };
}
