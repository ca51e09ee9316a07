import type { Change } from "../engine/change";
import type { Snapshots, Target } from "../engine/snapshot";
import { advance } from "../run/advance";
import type { RunEvent, RunInput, RunState } from "../run/run-state";
import { createRecorder, printEvent } from "../traces/recorder";
import type { Trace } from "../traces/trace-format";
import type { Run } from "../traces/trace-of-run";
import { runCheck } from "../workspace/check/run-check";
import { applyChanges } from "../workspace/transaction/apply-changes";
import type { Host } from "./host";
import { advanceInWorker, isLarge, recordInWorker } from "./large-runs";
import { saveCheckOutput } from "./last-check";
import { readTargets } from "./read-targets";
import { advanceRun, recordRun } from "./run-tasks";

export interface Driver {
  /** The command that must pass after the write. */
  check?: string | null;
  onCheckOutput?: (text: string) => void;
  signal?: AbortSignal;
  /** What the user has decided already: the inputs for the next previews, in order. */
  decisions?: RunInput[];
  /** After a write that found its files changed: the changes with that merged in, if they can be. */
  merge?: (state: RunState, now: Snapshots) => Change[] | undefined;
  /** Gives a run its context, prompts and replies, and may `tell` it news meanwhile. Null means "wait for the user". */
  converse?: (state: RunState, tell: (input: RunInput) => void) => Promise<RunInput | null>;
  /** Reads the files that a reply names, in place of the workspace. An experiment has them stored, and a session has its draft. */
  readFiles?: (state: RunState, targets: Target[]) => RunInput;
  onEvent?: (event: RunEvent) => void;
  /** Called with each state worth keeping: before slow work, and when the run comes to rest. */
  onSave?: (run: Run, atWork: boolean) => Promise<unknown>;
  /** This thread has others to serve, so a large run is worked on in another. */
  usesWorker?: boolean;
}

export interface DrivenRun {
  run: Run;
  trace: Trace;
}

/** `driveUntraced`, with the run's events printed and its trace rewritten at each step. */
export async function driveRun(host: Host, from: Run, first: RunInput | null, driver: Driver = {}): Promise<DrivenRun> {
  const record = createRecorder(host.workspace, host.settings);
  const save = async (run: Run, atWork: boolean): Promise<Trace> => {
    await driver.onSave?.(run, atWork);
    return driver.usesWorker && isLarge(run.state) ? recordInWorker(host, run, atWork) : recordRun(record, run, atWork);
  };
  const run = await driveUntraced(host, from, first, {
    ...driver,
    onEvent: (event) => printEvent(from.id, event),
    onSave: save,
  });
  return { trace: await save(run, false), run };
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
    await driver.onSave?.(run, true);
    if (waiting.for === "write" || waiting.for === "check") return writeOrCheck(host, run, driver);
    return driver.converse?.(run.state, tell) ?? null;
  };

  for (let input = first ?? (await nextInput()); input; input = await nextInput()) {
    moveTo(await (driver.usesWorker ? advanceInWorker : advanceRun)(host.workspace, run, input));
  }
  return run;
}

async function writeOrCheck({ workspace, settings }: Host, { id, state }: Run, driver: Driver): Promise<RunInput> {
  const { check: command, onCheckOutput: onOutput, signal } = driver;
  const check = command ? { command, timeoutSec: settings.check_timeout_sec, onOutput, signal } : undefined;
  if (state.waiting.for === "write") {
    const expected = state.preview?.snapshots ?? {};
    const result = await applyChanges(workspace, { id, changes: state.waiting.changes, expected, check, signal });
    if (result.status === "cancelled") return { type: "discard" };
    if (result.status === "stale") result.merged = driver.merge?.(state, result.snapshots);
    if ("check" in result && result.check) saveCheckOutput(workspace, result.check.output);
    return { type: "written", result };
  }
  if (!check) throw new Error("A run that only checks needs a check command.");
  const outcome = await runCheck(workspace, check);
  saveCheckOutput(workspace, outcome.output);
  return { type: "checked", check: outcome };
}
