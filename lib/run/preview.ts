import { type Change, type FileChange, finalPathOf } from "../engine/change";
import { type Damage, isDamageFailure } from "../engine/damage";
import { describeChanges } from "../engine/plan/describe-changes";
import { processWide } from "../protocol/process-wide";
import { outcomeOf, type Proposal, type RunState } from "./run-state";

const CHANGED_DURING_CHECK =
  "This file was changed while the check ran, by it or by your editor. The diff includes that. Undo keeps such edits, but may take back those on or next to the lines that this change wrote.";

/** The diffs that have been made, here or in another thread. A run is saved and drawn often, but diffed only once. */
export const described = processWide("diffs", () => new WeakMap<Change[], FileChange[]>());

/** Changes with their diffs. */
export function filesOf({ changes, snapshots }: Proposal): FileChange[] {
  const files = described.get(changes) ?? describeChanges(changes, snapshots);
  described.set(changes, files);
  return files;
}

/** The run's latest preview with its diffs, as it is shown before Apply. */
export function previewedFiles({ preview }: RunState): FileChange[] {
  return preview ? filesOf(preview) : [];
}

/** What a run did to a draft that was there before, unless the whole of that waits in it or was written. */
export function ownTurn(run: RunState): Proposal | undefined {
  const turn = run.preview?.turn;
  const isWhole = outcomeOf(run) === "applied" || outcomeOf(run) === "previewed";
  return turn?.changes.length && !isWhole && previewStands(run) ? turn : undefined;
}

/** The files that a run lists as its own. */
export function ownFiles(run: RunState): FileChange[] {
  const turn = ownTurn(run);
  return turn ? filesOf(turn) : finalFiles(run);
}

/** The changes as they ended: as previewed, but for files that were changed while a passing check ran. */
export function finalChanges({ preview, check }: RunState): Change[] {
  const rewritten = new Map(check?.passed ? check.rewritten.map(({ path, text }) => [path, text]) : []);
  if (!preview || rewritten.size === 0) return preview?.changes ?? [];
  return preview.changes.map((change) => {
    const path = finalPathOf(change);
    const text = rewritten.get(path) ?? rewritten.get(preview.snapshots[path]?.real_path ?? "");
    if ((change.op !== "write" && change.op !== "move") || typeof text !== "string") return change;
    return { ...change, text, notes: [...change.notes, CHANGED_DURING_CHECK] };
  });
}

/** `finalChanges` with their diffs. A run that failed has none, even if an earlier attempt reached a preview. */
export function finalFiles(run: RunState): FileChange[] {
  if (!run.preview || !previewStands(run)) return [];
  const changes = finalChanges(run);
  return changes === run.preview.changes ? previewedFiles(run) : describeChanges(changes, run.preview.snapshots);
}

/** What the change breaks that the run came to: the one that it previewed, or the one that it refused for that. */
export function finalDamage(run: RunState): Damage[] {
  const wasRefused = run.attempts.at(-1)?.failures.some(isDamageFailure);
  return wasRefused || previewStands(run) ? (run.damage ?? []) : [];
}

/** Whether the latest preview is still what the run came to, rather than a step on the way to a failure. */
export function previewStands({ waiting, attempts }: RunState): boolean {
  if (waiting.for !== "nothing") return waiting.for === "decision" || waiting.for === "write";
  return waiting.outcome !== "failed" && attempts.at(-1)?.actions != null;
}
