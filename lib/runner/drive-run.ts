import { advance } from "../run/advance";
import type { RunInput, RunState } from "../run/run-state";
import { createRecorder, printEvent } from "../traces/recorder";
import type { Trace } from "../traces/trace-format";
import type { Run } from "../traces/trace-of-run";
import { runCheck } from "../workspace/check/run-check";
import { applyChanges } from "../workspace/transaction/apply-changes";
import type { Host } from "./host";
import { advancePolitely, isLarge, recordInThread } from "./large-runs";
import { saveCheckOutput } from "./last-check";
import { readTargets } from "./read-targets";
import { advanceRun, recordRun } from "./run-tasks";

export interface Driver {
  /** The command that must pass after the write. */
  check?: string | null;
  onCheckOutput?: (text: string) => void;
  signal?: AbortSignal;
  /** Accepts the first preview unasked, for a caller whose user has agreed beforehand. */
  acceptsPreview?: (state: RunState) => boolean;
  /** May revise each new preview before anyone sees it. */
  revise?: (state: RunState) => RunInput | null;
  /** Gives a run its context, prompts and replies, and may `tell` it news meanwhile. Null means "wait for the user". */
  converse?: (state: RunState, tell: (input: RunInput) => void) => Promise<RunInput | null>;
  /** Called with each state worth keeping: before slow work, and when the run comes to rest. */
  onSave?: (run: Run, atWork: boolean) => Promise<void>;
  /** This thread has others to serve, so a large run is worked on in another. */
  isPolite?: boolean;
}

export interface DrivenRun {
  run: Run;
  trace: Trace;
}

/** Gives a run an input, then performs its effects until it ends or needs the user. Its trace follows each step. */
export async function driveRun(host: Host, from: Run, first: RunInput | null, driver: Driver = {}): Promise<DrivenRun> {
  const record = createRecorder(host.workspace, host.settings);
  let run = from;
  let mayAccept = true;

  const moveTo = (state: RunState): void => {
    for (const event of state.events.slice(run.state.events.length)) printEvent(run.id, event);
    run = { ...run, state };
  };
  const tell = (input: RunInput): void => moveTo(advance(run.state, input, Date.now()));
  const save = async (atWork: boolean): Promise<Trace> => {
    await driver.onSave?.(run, atWork);
    return driver.isPolite && isLarge(run.state) ? recordInThread(host, run, atWork) : recordRun(record, run, atWork);
  };
  const nextInput = async (): Promise<RunInput | null> => {
    const { waiting } = run.state;
    if (waiting.for === "nothing") return null;
    if (waiting.for === "files") return readTargets(host.workspace, run.state, waiting.targets);
    if (waiting.for === "decision") {
      const revision = driver.revise?.(run.state);
      if (revision) return revision;
      const isAccepted = mayAccept && driver.acceptsPreview?.(run.state);
      mayAccept = false;
      return isAccepted ? { type: "accept" } : null;
    }
    await save(true);
    if (waiting.for === "write" || waiting.for === "check") return writeOrCheck(host, run, driver);
    return driver.converse?.(run.state, tell) ?? null;
  };

  for (let input = first ?? (await nextInput()); input; input = await nextInput()) {
    moveTo(await (driver.isPolite ? advancePolitely : advanceRun)(host.workspace, run, input));
  }
  return { trace: await save(false), run };
}

async function writeOrCheck({ workspace, settings }: Host, { id, state }: Run, driver: Driver): Promise<RunInput> {
  const { check: command, onCheckOutput: onOutput, signal } = driver;
  const check = command ? { command, timeoutSec: settings.check_timeout_sec, onOutput, signal } : undefined;
  if (state.waiting.for === "write") {
    const expected = state.preview?.snapshots ?? {};
    const result = await applyChanges(workspace, { id, changes: state.waiting.changes, expected, check, signal });
    if (result.status === "cancelled") return { type: "discard" };
    if ("check" in result && result.check) saveCheckOutput(workspace, result.check.output);
    return { type: "written", result };
  }
  if (!check) throw new Error("A run that only checks needs a check command.");
  const outcome = await runCheck(workspace, check);
  saveCheckOutput(workspace, outcome.output);
  return { type: "checked", check: outcome };
}
