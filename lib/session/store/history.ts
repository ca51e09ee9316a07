import { gateOfRun } from "../../run/context/run-gate";
import { ownFiles, ownTurn, previewStands } from "../../run/preview";
import { describeReview } from "../../run/review";
import { outcomeOf, type RunState, type Turn } from "../../run/run-state";
import { readTrace } from "../../traces/read-trace";
import { readHistory } from "../../workspace/transaction/undo";
import type { Workspace } from "../../workspace/workspace";
import type { RunStep } from "./session";

/** A prompt has room for far fewer. */
const MAX_TURNS = 20;
const MAX_RECALLED_FILES = 50;

/** Every later prompt recalls a run's diff, and scanning its files for secrets would be a third of that prompt's cost. */
const recalledDiffs = new WeakMap<RunState, string>();

/** Earlier runs, as the next prompt recalls them. */
export function turnsOf(workspace: Workspace, steps: RunStep[]): Turn[] {
  const asked = steps
    .filter(({ run, is_hidden }) => run.state.start.opening !== "check" && !is_hidden)
    .slice(-MAX_TURNS);
  const isUndone = undoneTest(workspace);
  return asked.map((step): Turn => {
    const { state } = step.run;
    const outcome = outcomeOf(state);
    const applied = isUndone(step) ? "undone" : "applied";
    const proposed = state.preview && previewStands(state) && !step.ends_draft ? "drafted" : "not_applied";
    const unapplied = outcome === "planned" || outcome === "no_changes" ? outcome : proposed;
    const review = describeReview(state);
    return {
      request: step.message,
      summary: review
        ? "(The user changed this proposal, so only the diff below holds.)"
        : (state.reply?.summary ?? ""),
      result: outcome === "applied" ? applied : unapplied,
      diff: (review ? `${review} Keep to these choices of the user's.\n` : "") + diffForPrompt(state),
    };
  });
}

/** The diff of a file that the model was never allowed to see would show it that file. */
function diffForPrompt(state: RunState): string {
  const known = recalledDiffs.get(state);
  if (known !== undefined) return known;
  // The gate scans each file that it is given, so it gets the turn's and not the whole draft's.
  const gate = gateOfRun({ ...state, preview: ownTurn(state) ?? state.preview });
  const diffs = ownFiles(state)
    .slice(0, MAX_RECALLED_FILES)
    .map(({ path, kind, diff }) => (diff && !gate.isWithheld(path) ? gate.diff(path, diff) : `${kind} ${path}`))
    .join("\n");
  recalledDiffs.set(state, diffs);
  return diffs;
}

/** Tells whether a run was applied and is no longer in effect. It reads the undo history once. */
export function undoneTest(workspace: Workspace): (step: RunStep) => boolean {
  const { applied, undone } = readHistory(workspace);
  return ({ id, run }) => {
    if (outcomeOf(run.state) !== "applied" || applied.includes(id)) return false;
    if (undone.includes(id)) return true;
    // A new change clears the redo list, and then only the trace remembers.
    const stored = readTrace(workspace, id);
    return stored.ok && stored.value.trace.undone_at !== null;
  };
}
