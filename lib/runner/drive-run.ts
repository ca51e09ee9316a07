import { readFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Change } from "../engine/change";
import type { Snapshots, Target } from "../engine/snapshot";
import { advance } from "../run/advance";
import type { CheckOutcome, RunEvent, RunInput, RunState } from "../run/run-state";
import { quietly } from "../system/system-error";
import { writeAtomically } from "../system/write-atomically";
import { createRecorder, printEvent, type Recorder } from "../traces/recorder";
import type { Trace } from "../traces/trace-format";
import { type Run, traceOfRun } from "../traces/trace-of-run";
import { type Check, runCheck } from "../workspace/check/run-check";
import { applyChanges } from "../workspace/transaction/apply-changes";
import type { Workspace } from "../workspace/workspace";
import type { Host } from "./host";
import { advanceInWorker, advanceRun } from "./large-runs";
import { readTargets } from "./read-targets";

/** Gives a run its context, prompts and replies, and may `tell` it news meanwhile. Null means "wait for the user". */
export type Converse = (state: RunState, tell: (input: RunInput) => void) => Promise<RunInput | null>;

export interface Driver {
  /** The command that must pass after the write. */
  check?: string | null;
  onCheckOutput?: (text: string) => void;
  signal?: AbortSignal;
  /** What the user has decided already: the inputs for the next previews, in order. */
  decisions?: RunInput[];
  /** After a write that found its files changed: the changes with that merged in, if they can be. */
  merge?: (state: RunState, now: Snapshots) => Change[] | undefined;
  converse?: Converse;
  /** Reads the files that a reply names, in place of the workspace. An experiment has them stored, and a session has its draft. */
  readFiles?: (state: RunState, targets: Target[]) => RunInput;
  onEvent?: (event: RunEvent) => void;
  /** Called before a write or a check, and during other slow work, with the state that should outlast a crash. */
  onSave?: (run: Run) => unknown;
  /** This thread has others to serve, so a large run is worked on in another. */
  usesWorker?: boolean;
}

const SAVE_AFTER_MS = 50;

export interface DrivenRun {
  run: Run;
  trace: Trace;
}

const lastCheckFile = (workspace: Workspace): string => path.join(workspace.stateFolder, "last-check.log");

/** `driveUntraced`, with the run's events printed and its trace rewritten at each step. */
export async function driveRun(host: Host, from: Run, first: RunInput | null, driver: Driver = {}): Promise<DrivenRun> {
  const record = createRecorder(host.workspace, host.settings);
  const run = await driveUntraced(host, from, first, {
    ...driver,
    onEvent: (event) => printEvent(from.id, event),
    onSave: (atWork) => recordRun(record, atWork, process.pid),
  });
  return { run, trace: recordRun(record, run, null) };
}

/** Writes a run's trace. `pid` is the process that is at work on it, if any is. */
export function recordRun(record: Recorder, run: Run, pid: number | null): Trace {
  return record((keep) => ({ ...traceOfRun(run, keep), ...(pid !== null && { pid }) }));
}

/** Gives a run an input, then performs its effects until it ends or needs the user. */
export async function driveUntraced(host: Host, from: Run, first: RunInput | null, driver: Driver): Promise<Run> {
  let run = from;
  const decisions = [...(driver.decisions ?? [])];

  const moveTo = (state: RunState): void => {
    for (const event of state.events.slice(run.state.events.length)) driver.onEvent?.(event);
    run = { ...run, state };
  };
  const tell = (input: RunInput): void => moveTo(advance(run.state, input, Date.now()));
  const nextInput = async (): Promise<RunInput | null> => {
    const { waiting } = run.state;
    if (waiting.for === "nothing") return null;
    if (waiting.for === "files") {
      return driver.readFiles?.(run.state, waiting.targets) ?? readTargets(host.workspace, run.state, waiting.targets);
    }
    if (waiting.for === "decision") return decisions.shift() ?? null;
    if (waiting.for === "write" || waiting.for === "check") await driver.onSave?.(run);
    if (waiting.for === "write") return write(host, run, waiting.changes, driver);
    if (waiting.for === "check") return { type: "checked", check: await checkAlone(host, driver) };
    const answer = driver.converse?.(run.state, tell) ?? null;
    // The run is saved while it waits, so that no search and no prompt waits for the disk.
    const first = await Promise.race([answer, sleep(SAVE_AFTER_MS, "slow", { ref: false })]);
    if (first === "slow") await driver.onSave?.(run);
    return answer;
  };

  for (let input = first ?? (await nextInput()); input; input = await nextInput()) {
    moveTo(await (driver.usesWorker ? advanceInWorker : advanceRun)(host.workspace, run, input));
  }
  return run;
}

async function write(host: Host, { id, state }: Run, changes: Change[], driver: Driver): Promise<RunInput> {
  const [expected, check] = [state.preview?.snapshots ?? {}, checkOf(host, driver)];
  const result = await applyChanges(host.workspace, { id, changes, expected, check, signal: driver.signal });
  if (result.status === "cancelled") return { type: "discard" };
  if (result.status === "stale") result.merged = driver.merge?.(state, result.snapshots);
  if ("check" in result && result.check) saveCheckOutput(host.workspace, result.check.output);
  return { type: "written", result };
}

/** Runs the driver's check on the files as they are. */
export async function checkAlone(host: Host, driver: Driver): Promise<CheckOutcome> {
  const check = checkOf(host, driver);
  if (!check) throw new Error("There is no check to run.");
  const outcome = await runCheck(host.workspace, check);
  saveCheckOutput(host.workspace, outcome.output);
  return outcome;
}

function checkOf({ settings }: Host, { check, onCheckOutput, signal }: Driver): Check | undefined {
  return check
    ? { command: check, timeoutSec: settings.check_timeout_sec, onOutput: onCheckOutput, signal }
    : undefined;
}

/** For a model that asks for the logs. The run has the output too, so losing this copy must not fail a written change. */
function saveCheckOutput(workspace: Workspace, output: string): void {
  quietly(() => writeAtomically(lastCheckFile(workspace), output, { mode: 0o600 }));
}

export function lastCheckOutput(workspace: Workspace): string | null {
  return quietly(() => readFileSync(lastCheckFile(workspace), "utf8")) ?? null;
}
