import fs from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { allOf, type Result, refuse, succeed } from "../protocol/result";
import type { Host } from "../runner/host";
import type { ReplySource } from "../runner/reply-source";
import { takeLock } from "../system/lock";
import { removeTree } from "../system/rename-and-remove";
import { reasonOf, tryTo } from "../system/system-error";
import { keyOf } from "./experiment";
import { addToLog, experimentFile, readLogs, runningExperiments, storeExperiment } from "./experiment-store";
import type { Plan } from "./plan-experiment";
import { finishRun } from "./run-case";
import { isScored, openRuns, plannedRuns } from "./scores";
import { sourceOf } from "./variants";

const DEFAULT_CONCURRENCY = 4;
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
  const { name, variants, cwd } = plan.experiment;
  const sources = options.sources ? succeed(options.sources) : allOf(variants.map((one) => sourceOf(host, one, cwd)));
  // Judging again needs no model, which may be gone by then.
  if (!sources.ok && plan.estimate.runs > plan.estimate.to_judge) return sources;
  const lock = tryTo("start the experiment", () => takeLock(experimentFile(workspace, name, "lock"), LOCK_WAIT_MS));
  if (!lock.ok) return lock;
  const release = lock.value;
  if (!release) return refuse("ERR_BUSY", `The experiment "${name}" is running already.`);
  const tried = tryTo("start the experiment", () => storeExperiment(workspace, plan.experiment, plan.judgesAgain));
  const stored = tried.ok ? tried.value : tried;
  if (!stored.ok) {
    release();
    return stored;
  }
  const entry = { workspace, name };
  runningExperiments.add(entry);
  const ended = runOpenSlots(host, plan, { ...options, sources: sources.ok ? sources.value : [] })
    .catch((error: unknown) => refuse("ERR_IO", `The experiment stopped: ${reasonOf(error)}.`))
    .finally(() => runningExperiments.delete(entry))
    .finally(release);
  return succeed({ ended });
}

async function runOpenSlots(host: Host, { experiment, readCase }: Plan, options: RunOptions): Promise<Result<void>> {
  const { workspace } = host;
  const { name } = experiment;
  const cancelFile = experimentFile(workspace, name, "cancel");
  removeTree(cancelFile);
  const logs = readLogs(workspace, name);
  if (!logs.ok) return logs;
  const { results, paid } = logs.value;
  const open = openRuns(experiment, results);
  const total = plannedRuns(experiment, results).length;
  let done = total - open.length;
  // The calls of a case that is lost count only while their log is there.
  let isAllScored = experiment.cases.every(({ lost }) => lost === undefined);

  const stopped = new AbortController();
  const watch = setInterval(() => fs.existsSync(cancelFile) && stopped.abort(), LOOK_FOR_CANCEL_MS);
  const queue = open.values();
  const work = async (): Promise<void> => {
    // A signal each, since one signal with many listeners draws a warning.
    const signal = AbortSignal.any([stopped.signal, ...(options.signal ? [options.signal] : [])]);
    for (const { slot, result: earlier } of queue) {
      const [source, calls] = [options.sources?.[slot.variant], paid.get(keyOf(slot)) ?? []];
      const run = { ...host, experiment, readCase, slot, calls, signal };
      const result = signal.aborted ? null : await finishRun(run, source, earlier);
      if (!result) return;
      addToLog(workspace, name, result);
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
