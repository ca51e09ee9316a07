// An experiment names commands that resuming runs, so it is kept under the home folder, where no clone can plant one.
import fs from "node:fs";
import path from "node:path";
import * as z from "zod";
import { type Result, refuse, succeed } from "../protocol/result";
import { sha256 } from "../protocol/sha256";
import { fold } from "../query/filter";
import type { RunInput } from "../run/run-state";
import { runInputSchema } from "../run/run-state-schema";
import { takeLock } from "../system/lock";
import { removeTree } from "../system/rename-and-remove";
import { readStoredJson, storedFormat, writeStoredJson } from "../system/stored-json";
import { isMissing, reasonOf } from "../system/system-error";
import { namesIn } from "../traces/disk-use";
import type { Workspace } from "../workspace/workspace";
import { type Experiment, experimentSchema, keyOf, type RunResult, resultSchema, type Slot } from "./experiment";

/** Its number also covers the two logs beside it. */
const EXPERIMENT_FORMAT = storedFormat({ upgrades: [], schema: () => experimentSchema });

const FILES = {
  experiment: "experiment.json",
  results: "results.jsonl",
  /** Each reply as it comes, so that a run that is cut short is not paid for again. It goes once all is scored. */
  replies: "replies.jsonl",
  /** Held by the process that is at work on it. */
  lock: "lock",
  /** Asks that process to stop. */
  cancel: "cancel",
};

/** A reply that has been paid for, and how long it took. */
export interface PaidReply {
  input: RunInput;
  duration_ms: number;
}

const paidReplySchema = z.object({ slot: z.string(), input: runInputSchema, duration_ms: z.number() });

const experimentsFolder = (workspace: Workspace): string => path.join(workspace.stateFolder, "experiments");

/** Queries ignore letter case, so names do too. */
const folderOf = (workspace: Workspace, name: string): string =>
  path.join(experimentsFolder(workspace), sha256(fold(name)).slice(0, 24));

export function experimentFile(workspace: Workspace, name: string, file: keyof typeof FILES): string {
  return path.join(folderOf(workspace, name), FILES[file]);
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

/** The latest result of each run. */
export function readResults(workspace: Workspace, name: string): RunResult[] {
  const results = readLog(experimentFile(workspace, name, "results"), resultSchema);
  return [...new Map(results.map((result) => [keyOf(result), result])).values()];
}

/** By the key of each run, its replies in order. */
export function readPaidReplies(workspace: Workspace, name: string): Map<string, PaidReply[]> {
  const replies = new Map<string, PaidReply[]>();
  for (const { slot, ...reply } of readLog(experimentFile(workspace, name, "replies"), paidReplySchema)) {
    replies.set(slot, [...(replies.get(slot) ?? []), reply]);
  }
  return replies;
}

export interface ExperimentLog {
  addReply: (slot: Slot, reply: PaidReply) => void;
  addResult: (result: RunResult) => void;
}

/** For the holder of the lock. Adding throws if the disk refuses. */
export function experimentLog(workspace: Workspace, name: string): ExperimentLog {
  const appender = (file: string): ((entry: object) => void) => {
    // An entry starts its own line, since a kill may have cut the one before short.
    return (entry) => fs.appendFileSync(file, `\n${JSON.stringify(entry)}`, { mode: 0o600 });
  };
  const addReply = appender(experimentFile(workspace, name, "replies"));
  return {
    addReply: (slot, reply) => addReply({ slot: keyOf(slot), ...reply }),
    addResult: appender(experimentFile(workspace, name, "results")),
  };
}

export function isRunning(workspace: Workspace, name: string): boolean {
  const lock = experimentFile(workspace, name, "lock");
  if (!fs.existsSync(lock)) return false;
  const release = takeLock(lock);
  release?.();
  return release === null;
}

/** Asks whichever process runs the experiment to stop. */
export function cancelExperiment(workspace: Workspace, name: string): void {
  if (isRunning(workspace, name)) fs.writeFileSync(experimentFile(workspace, name, "cancel"), "");
}

/** A line that is cut short or damaged is passed over, and its run is then made again. */
function readLog<T>(file: string, schema: z.ZodType<T>): T[] {
  let lines: string[];
  try {
    lines = fs.readFileSync(file, "utf8").split("\n");
  } catch (error) {
    if (isMissing(error)) return [];
    throw error;
  }
  return lines.flatMap((line) => {
    try {
      return [schema.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  });
}
