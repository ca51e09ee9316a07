// An experiment names commands that resuming runs, so it is kept under the home folder, where no clone can plant one.

import fs from "node:fs";
import path from "node:path";
import type * as z from "zod";
import { type GoldenFile, locate } from "../goldens/golden-files";
import { MAX_GOLDEN_BYTES } from "../goldens/golden-format";
import { processWide } from "../protocol/process-wide";
import { type Result, refuse, succeed } from "../protocol/result";
import { sha256 } from "../protocol/sha256";
import { foldCase } from "../query/filter";
import { groupBy } from "../statistics/verdict";
import { namesIn } from "../system/list-folder";
import { takeLock } from "../system/lock";
import { readIfRegular } from "../system/read-regular-file";
import { removeTree } from "../system/rename-and-remove";
import { readStoredJson, storedFormat, writeStoredJson } from "../system/stored-json";
import { isMissing, tryTo } from "../system/system-error";
import { formatAfter, type Upgrade, upgradeDocument } from "../system/upgrades";
import { writeAtomically } from "../system/write-atomically";
import { experimentsFolder, forEachYielding } from "../traces/disk-use";
import { parseObject } from "../traces/loose-json";
import { removeDataFile } from "../workspace/data-files";
import { statsAt } from "../workspace/read/stamp";
import type { Workspace } from "../workspace/workspace";
import {
  type Experiment,
  experimentSchema,
  keyOf,
  type PaidReply,
  paidReplySchema,
  type RunResult,
  resultSchema,
} from "./experiment";
import { unjudged } from "./scores";

/** Format 1 only marked a case whose request an earlier one had. That one has the same title. */
const numberRequests: Upgrade = (experiment) => {
  const byTitle = new Map<string, number>();
  const cases = (experiment.cases as { title: string; shares_request?: boolean }[]).map(
    ({ shares_request, ...one }, at) => {
      const request = (shares_request ? byTitle.get(one.title) : undefined) ?? at;
      byTitle.set(one.title, request);
      return { ...one, request };
    },
  );
  return { ...experiment, cases };
};

/** How format 1's messages began where the fault was the model's. */
const BY_MODEL =
  /^The (reply (was cut|passed|ended with "(?!error))|model (spent|declined|gave|reasoned|wrote white)|server declined)/;

/** Format 1 took a reply that was cut off, empty or a refusal for an error. */
const blameModel: Upgrade = (result) => {
  const error = result.error as { code: string; message: string } | null;
  return error && BY_MODEL.test(error.message) ? { ...result, error: null, miss: error.code } : result;
};

const EXPERIMENT_FORMAT = storedFormat({ upgrades: [numberRequests], schema: () => experimentSchema });

const FILES = {
  experiment: "experiment.json",
  results: "results.jsonl",
  /** Each answered call as it ends, so that it counts and is not paid for again. It goes once all is scored. */
  replies: "replies.jsonl",
  /** A copy of each golden that is a case, since people rename and delete those. */
  goldens: "goldens",
  /** Held by the process that is at work on it. */
  lock: "lock",
  /** Asks that process to stop. */
  cancel: "cancel",
};

/** Each line has its own `format`, since one release may go on with a log that another began. */
const LOG_UPGRADES = { results: [blameModel], replies: [] };

/** One of an experiment's files, or else its folder. Queries ignore letter case, so names do too. */
export function experimentFile(workspace: Workspace, name: string, file?: keyof typeof FILES): string {
  return path.join(experimentsFolder(workspace), sha256(foldCase(name)).slice(0, 24), file ? FILES[file] : "");
}

function goldenCopyOf(workspace: Workspace, name: string, goldenPath: string): string {
  return path.join(experimentFile(workspace, name, "goldens"), `${sha256(goldenPath)}.json`);
}

/** A golden that is a case: the experiment's own copy, once it has one. */
export function goldenOf(workspace: Workspace, name: string, path: string): GoldenFile {
  const copy = goldenCopyOf(workspace, name, path);
  return fs.existsSync(copy) ? { path, location: succeed(copy) } : locate(workspace, path);
}

export function readExperiment(workspace: Workspace, name: string): Result<Experiment> {
  const read = readStoredJson(experimentFile(workspace, name, "experiment"), EXPERIMENT_FORMAT);
  if (!read.ok) return read;
  return read.value ? succeed(read.value) : refuse("ERR_NOT_FOUND", `This workspace has no experiment "${name}".`);
}

/** For the holder of the lock: writes an experiment, with a copy of each of its goldens. Throws if the disk refuses. */
export function storeExperiment(workspace: Workspace, experiment: Experiment, dropsVerdicts: boolean): Result<void> {
  const { name, cases } = experiment;
  const stored = readExperiment(workspace, name);
  if (!stored.ok && stored.code !== "ERR_NOT_FOUND") return stored;
  // Another process may have taken the name since the plan was made.
  if (stored.ok && stored.value.id !== experiment.id) {
    return refuse("ERR_BUSY", `Another experiment has just been called "${name}". Choose another name.`);
  }
  for (const { id } of cases.filter(({ kind }) => kind === "golden")) {
    const [{ location }, copy] = [goldenOf(workspace, name, id), goldenCopyOf(workspace, name, id)];
    const bytes = location.ok && location.value !== copy ? readIfRegular(location.value, MAX_GOLDEN_BYTES) : null;
    if (bytes) writeAtomically(copy, bytes, { mode: 0o600 });
  }
  // The old verdicts go first, so that a kill can't leave them standing under the new judge's name.
  const results = dropsVerdicts ? readResults(workspace, name) : succeed([]);
  if (!results.ok) return results;
  for (const result of results.value) addToLog(workspace, name, unjudged(result));
  return writeStoredJson(experimentFile(workspace, name, "experiment"), EXPERIMENT_FORMAT, experiment);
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
  if (!removed.ok) return removed;
  return tryTo(`remove the experiment "${name}"`, () => removeTree(experimentFile(workspace, name)));
}

/** Every experiment that can be read, the latest first. */
export function listExperiments(workspace: Workspace): Experiment[] {
  const folder = experimentsFolder(workspace);
  return namesIn(folder)
    .map((name) => readStoredJson(path.join(folder, name, FILES.experiment), EXPERIMENT_FORMAT))
    .flatMap((read) => (read.ok && read.value ? [read.value] : []))
    .sort((first, second) => second.created_at.localeCompare(first.created_at));
}

/** The latest result of each run, or a refusal if a newer release wrote one. */
export function readResults(workspace: Workspace, name: string): Result<RunResult[]> {
  const log = readLog(workspace, name, "results", resultSchema);
  return log.ok ? succeed([...new Map(log.value.map((result) => [keyOf(result), result])).values()]) : log;
}

/** What an experiment has so far. `paid` has the answered calls of each run, in order, by its key. */
export interface Logs {
  results: RunResult[];
  paid: Map<string, PaidReply[]>;
}

export function readLogs(workspace: Workspace, name: string): Result<Logs> {
  // In this order, since the log of calls goes once the last result is in.
  const calls = readLog(workspace, name, "replies", paidReplySchema);
  if (!calls.ok) return calls;
  const results = readResults(workspace, name);
  return results.ok ? succeed({ results: results.value, paid: groupBy(calls.value, ({ slot }) => slot) }) : results;
}

/** For the holder of the lock. Throws if the disk refuses. */
export function addToLog(workspace: Workspace, name: string, entry: RunResult | PaidReply): void {
  const log = "slot" in entry ? "replies" : "results";
  const line = JSON.stringify({ format: formatAfter(LOG_UPGRADES[log]), ...entry });
  // An entry starts its own line, since a kill may have cut the one before short.
  fs.appendFileSync(experimentFile(workspace, name, log), `\n${line}`, { mode: 0o600 });
}

/** A text that changes whenever an experiment of the workspace begins, gets a result, stops or is deleted. */
export function experimentsStamp(workspace: Workspace): string {
  const stamps = namesIn(experimentsFolder(workspace)).map((name) => {
    const folder = path.join(experimentsFolder(workspace), name);
    const sizes = [FILES.experiment, FILES.results].map((file) => statsAt(path.join(folder, file))?.size);
    return [name, ...sizes, isHeld(path.join(folder, FILES.lock))];
  });
  return sha256(stamps.join());
}

/** The experiments that this process is at work on, in whichever folder. */
export const runningExperiments = processWide("experiments", () => new Set<{ workspace: Workspace; name: string }>());

export function isRunning(workspace: Workspace, name: string): boolean {
  return isHeld(experimentFile(workspace, name, "lock"));
}

function isHeld(lock: string): boolean {
  if (!fs.existsSync(lock)) return false;
  const release = takeLock(lock);
  release?.();
  return release === null;
}

/** Asks whichever process runs the experiment to stop. */
export function cancelExperiment(workspace: Workspace, name: string): void {
  if (isRunning(workspace, name)) fs.writeFileSync(experimentFile(workspace, name, "cancel"), "");
}

/**
 * A line that is cut short or damaged is passed over, and its run is then made again. A newer line refuses the whole
 * log: its run was made, and would be paid for twice.
 */
function readLog<T>(
  workspace: Workspace,
  name: string,
  log: keyof typeof LOG_UPGRADES,
  schema: z.ZodType<T>,
): Result<T[]> {
  let lines: string[];
  try {
    lines = fs.readFileSync(experimentFile(workspace, name, log), "utf8").split("\n");
  } catch (error) {
    if (isMissing(error)) return succeed([]);
    throw error;
  }
  const what = `A log of the experiment "${name}"`;
  const entries: T[] = [];
  for (const line of lines) {
    const upgraded = upgradeDocument(parseObject(line) ?? {}, LOG_UPGRADES[log], what);
    if (!upgraded.ok && upgraded.code === "ERR_NEWER_FORMAT") return upgraded;
    const entry = upgraded.ok ? schema.safeParse(upgraded.value) : null;
    if (entry?.success) entries.push(entry.data);
  }
  return succeed(entries);
}
