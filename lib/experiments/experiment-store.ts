// An experiment names commands that resuming runs, so it is kept under the home folder, where no clone can plant one.

import fs from "node:fs";
import path from "node:path";
import * as z from "zod";
import { type Result, refuse, succeed } from "../protocol/result";
import { sha256 } from "../protocol/sha256";
import { totalUsage } from "../protocol/usage";
import { foldCase } from "../query/filter";
import type { RunInput } from "../run/run-state";
import { runInputSchema } from "../run/run-state-schema";
import { namesIn } from "../system/list-folder";
import { takeLock } from "../system/lock";
import { removeTree } from "../system/rename-and-remove";
import { readStoredJson, storedFormat, writeStoredJson } from "../system/stored-json";
import { isMissing, reasonOf } from "../system/system-error";
import { formatAfter, type Upgrade, upgradeDocument } from "../system/upgrades";
import { experimentsFolder } from "../traces/experiment-cases";
import { objectIn } from "../traces/loose-json";
import { statsAt } from "../workspace/read/stamp";
import type { Workspace } from "../workspace/workspace";
import {
  type Experiment,
  experimentSchema,
  keyOf,
  type RunResult,
  resultSchema,
  type Slot,
  type Spent,
} from "./experiment";
import { EXPERIMENT_UPGRADES, RESULT_UPGRADES } from "./upgrades";

const EXPERIMENT_FORMAT = storedFormat({ upgrades: EXPERIMENT_UPGRADES, schema: () => experimentSchema });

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

/** A call that was answered, also if the answer was of no use or broke off, and how long it took. */
export interface PaidReply {
  input: RunInput;
  duration_ms: number;
  /** It broke off before the server had counted its tokens. */
  estimated?: boolean;
}

const paidReplySchema = z.object({
  slot: z.string(),
  input: runInputSchema,
  duration_ms: z.number(),
  estimated: z.boolean().optional(),
});

export function spentOn(calls: PaidReply[]): Spent {
  return {
    calls: calls.length,
    estimated_calls: calls.filter(({ estimated }) => estimated).length,
    tokens: totalUsage(calls.map(({ input }) => ("usage" in input ? input.usage : null))),
  };
}

/** Each line has its own `format`, since one release may go on with a log that another began. */
interface LogFormat<T> {
  file: keyof typeof FILES;
  upgrades: readonly Upgrade[];
  schema: z.ZodType<T>;
}

const RESULTS_LOG: LogFormat<RunResult> = { file: "results", upgrades: RESULT_UPGRADES, schema: resultSchema };
const REPLIES_LOG: LogFormat<PaidReply & { slot: string }> = { file: "replies", upgrades: [], schema: paidReplySchema };

/** Queries ignore letter case, so names do too. */
const folderOf = (workspace: Workspace, name: string): string =>
  path.join(experimentsFolder(workspace), sha256(foldCase(name)).slice(0, 24));

export function experimentFile(workspace: Workspace, name: string, file: keyof typeof FILES): string {
  return path.join(folderOf(workspace, name), FILES[file]);
}

export function goldenCopyOf(workspace: Workspace, name: string, goldenPath: string): string {
  return path.join(experimentFile(workspace, name, "goldens"), `${sha256(goldenPath)}.json`);
}

export function readExperiment(workspace: Workspace, name: string): Result<Experiment> {
  const read = readStoredJson(experimentFile(workspace, name, "experiment"), EXPERIMENT_FORMAT);
  if (!read.ok) return read;
  return read.value ? succeed(read.value) : refuse("ERR_NOT_FOUND", `This workspace has no experiment "${name}".`);
}

export function writeExperiment(workspace: Workspace, experiment: Experiment): Result<void> {
  return writeStoredJson(experimentFile(workspace, experiment.name, "experiment"), EXPERIMENT_FORMAT, experiment);
}

/** Every experiment that can be read, the latest first. */
export function listExperiments(workspace: Workspace): Experiment[] {
  const folder = experimentsFolder(workspace);
  return namesIn(folder)
    .map((name) => readStoredJson(path.join(folder, name, FILES.experiment), EXPERIMENT_FORMAT))
    .flatMap((read) => (read.ok && read.value ? [read.value] : []))
    .sort((first, second) => second.created_at.localeCompare(first.created_at));
}

/** Forgets an experiment that is not running. Its traces are the caller's to remove. */
export function forgetExperiment(workspace: Workspace, name: string): Result<void> {
  try {
    removeTree(folderOf(workspace, name));
    return succeed(undefined);
  } catch (error) {
    return refuse("ERR_IO", `Could not remove the experiment "${name}": ${reasonOf(error)}.`);
  }
}

/** The latest result of each run, or a refusal if a newer release wrote one. */
export function readResults(workspace: Workspace, name: string): Result<RunResult[]> {
  const log = readLog(workspace, name, RESULTS_LOG);
  return log.ok ? succeed([...new Map(log.value.map((result) => [keyOf(result), result])).values()]) : log;
}

/** By the key of each run, its replies in order. */
export function readPaidReplies(workspace: Workspace, name: string): Result<Map<string, PaidReply[]>> {
  const log = readLog(workspace, name, REPLIES_LOG);
  if (!log.ok) return log;
  const replies = new Map<string, PaidReply[]>();
  for (const { slot, ...reply } of log.value) {
    replies.set(slot, [...(replies.get(slot) ?? []), reply]);
  }
  return succeed(replies);
}

export interface ExperimentLog {
  addReply: (slot: Slot, reply: PaidReply) => void;
  addResult: (result: RunResult) => void;
}

/** For the holder of the lock. Adding throws if the disk refuses. */
export function experimentLog(workspace: Workspace, name: string): ExperimentLog {
  const appender = <T>({ file, upgrades }: LogFormat<T>): ((entry: T) => void) => {
    const [log, format] = [experimentFile(workspace, name, file), formatAfter(upgrades)];
    // An entry starts its own line, since a kill may have cut the one before short.
    return (entry) => fs.appendFileSync(log, `\n${JSON.stringify({ format, ...entry })}`, { mode: 0o600 });
  };
  const addReply = appender(REPLIES_LOG);
  return {
    addReply: (slot, reply) => addReply({ slot: keyOf(slot), ...reply }),
    addResult: appender(RESULTS_LOG),
  };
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

type Running = Set<{ workspace: Workspace; name: string }>;

/** The experiments that this process is at work on, in whichever folder. */
export function runningExperiments(): Running {
  // Next gives pages, actions and routes each their own copy of a module.
  const shared = globalThis as { papayuExperiments?: Running };
  shared.papayuExperiments ??= new Set();
  return shared.papayuExperiments;
}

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
function readLog<T>(workspace: Workspace, name: string, { file, upgrades, schema }: LogFormat<T>): Result<T[]> {
  let lines: string[];
  try {
    lines = fs.readFileSync(experimentFile(workspace, name, file), "utf8").split("\n");
  } catch (error) {
    if (isMissing(error)) return succeed([]);
    throw error;
  }
  const what = `A log of the experiment "${name}"`;
  const entries: T[] = [];
  for (const line of lines) {
    const upgraded = upgradeDocument(fieldsOf(line), upgrades, what);
    if (!upgraded.ok && upgraded.code === "ERR_NEWER_FORMAT") return upgraded;
    const entry = upgraded.ok ? schema.safeParse(upgraded.value) : null;
    if (entry?.success) entries.push(entry.data);
  }
  return succeed(entries);
}

function fieldsOf(line: string): Record<string, unknown> {
  try {
    return objectIn(JSON.parse(line)) ?? {};
  } catch {
    return {};
  }
}
