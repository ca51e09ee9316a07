import { findDamage } from "../../damage/find-damage";
import { snapshotAt } from "../../engine/snapshot";
import { accepts, advance, startRun } from "../../run/advance";
import { inputOf } from "../../run/input-log";
import type { InputLog, LoggedInput } from "../../run/input-log-schema";
import type { RunInput, RunState } from "../../run/run-state";

/** Nothing that a run decides depends on the time. */
const NO_TIME = 0;

const NEEDS = {
  context: "context",
  reply: "another reply",
  files: "the files that its reply targets",
  write: "the result of its write",
  check: "the result of its check",
};

export interface Played {
  run: RunState;
  /** The inputs that the run did not take. */
  unused: LoggedInput[];
  /** What the run needs next and was not given; null if it has ended, or rests at a preview. */
  missing: string | null;
}

/**
 * Gives a new run the logged inputs in order, for as long as it takes them. It builds no prompt and does no I/O.
 * Where the run does not take the next one, `improvise` may give it another.
 */
export function playLog(log: InputLog, improvise?: (run: RunState) => RunInput | null): Played {
  let run = startRun(log.start, NO_TIME);
  let used = 0;
  const findJudged: typeof findDamage = (...file) =>
    findDamage(...file).filter(({ kind }) => !log.unjudged?.includes(kind));
  for (;;) {
    const logged = log.inputs[used];
    const isTaken = logged !== undefined && accepts(run, logged.type);
    const input = isTaken ? inputOf(logged) : improvise?.(run);
    const unread = input ? unreadTarget(run, input) : null;
    if (!input || unread !== null) {
      return { run, unused: log.inputs.slice(used), missing: unread === null ? needOf(run) : `the file ${unread}` };
    }
    // Where damage was only warned of, it decided nothing.
    run = advance(run, input, NO_TIME, log.start.on_damage && findJudged);
    if (isTaken) used += 1;
  }
}

function unreadTarget({ waiting }: RunState, input: RunInput): string | null {
  if (waiting.for !== "files" || input.type !== "files") return null;
  return waiting.targets.find(({ path, optional }) => !optional && !snapshotAt(input.snapshots, path))?.path ?? null;
}

function needOf({ waiting }: RunState): string | null {
  return waiting.for === "nothing" || waiting.for === "decision" ? null : NEEDS[waiting.for];
}
