// A change that matches may still break its file. It is refused, sent back once to be mended, or previewed with a warning.
import { type Change, finalPathOf } from "../engine/change";
import { type Damage, type DamageFinder, markDamage, refusedDamage, syntaxBreaks } from "../engine/damage";
import { failureOfDamage } from "../engine/damage-failure";
import { showFailedFiles } from "./recovery-policy";
import {
  askForReply,
  beginDerivedAttempt,
  emit,
  end,
  endAsFailed,
  lastAttempt,
  type Preview,
  type Recovery,
  type RunState,
  recordFailures,
} from "./run-state";

const RECOVERIES_BY_COST: Recovery[] = ["fallback", "repair", "local_repair"];

/** Previews changes, unless their damage sends the run another way. */
export function propose(run: RunState, proposed: Preview, findDamage?: DamageFinder): void {
  const { preview, damage } = withDamage(proposed, findDamage);
  if (run.unmended && damage && !isBetter(preview, damage, run.unmended)) {
    offerUnmended(run);
    return;
  }
  if (damage) Object.assign(run, { damage, unmended: undefined });
  if (!damage || !stopsAtDamage(run, preview, damage)) offerPreview(run, preview);
}

/** The preview with a warning for each damage, and that damage. With no `findDamage`, nothing is judged. */
export function withDamage(preview: Preview, findDamage?: DamageFinder): { preview: Preview; damage?: Damage[] } {
  if (!findDamage) return { preview };
  const { changes, damage } = markDamage(preview.changes, preview.snapshots, findDamage);
  return { preview: { ...preview, changes }, damage };
}

/** Asks for a mend, or ends the run, where the damage calls for that. */
function stopsAtDamage(run: RunState, preview: Preview, damage: Damage[]): boolean {
  const { actions, force } = lastAttempt(run);
  const { on_damage, model_repair } = run.start;
  // What the draft had broken before, in other files, is no fault of this reply.
  const touched = new Set(ownChanges(preview).map(finalPathOf));
  const own = damage.filter(({ path }) => touched.has(path));
  const isMendable = own.some(({ kind }) => kind !== "unchecked");
  const mayMend =
    on_damage === "mend" && model_repair && isMendable && !run.attempts.some(({ kind }) => kind === "mend");
  const isRefusing = on_damage === "refuse" || on_damage === "refuse_syntax";
  const stopping = mayMend ? own : isRefusing ? refusedDamage(damage, { strict: on_damage === "refuse" }) : [];
  if (force || stopping.length === 0) return false;

  const failures = stopping.map((each) => failureOfDamage(each, actions ?? [], ownChanges(preview)));
  recordFailures(run, failures);
  if (mayMend) {
    run.unmended = { preview, damage, reply: run.reply, warnings: run.warnings };
    showFailedFiles(run);
    emit(run, "LLM_RESPONSE_REPAIR_RETRY", { kind: "damage", code: "ERR_EDIT_SUSPICIOUS" });
    askForReply(run, "mend");
  } else {
    endAsFailed(run);
  }
  return true;
}

/** Previews the change that was sent to be mended, as it was. */
export function offerUnmended(run: RunState): void {
  const first = run.attempts[run.attempts.findLastIndex(({ kind }) => kind === "mend") - 1];
  if (!run.unmended || !first) return;
  const { preview, damage, reply, warnings } = run.unmended;
  const { actions, snapshots, shown_whole } = first;
  beginDerivedAttempt(run, "unmended", { actions, snapshots, shown_whole });
  Object.assign(run, { damage, reply, warnings, error: null, unmended: undefined });
  offerPreview(run, preview);
}

function offerPreview(run: RunState, preview: Preview): void {
  const { changes } = preview;
  const kinds = new Set(run.attempts.map(({ kind }) => kind));
  if (kinds.has("mend") && !kinds.has("unmended")) kinds.add("repair");
  run.recovered_by = RECOVERIES_BY_COST.find((recovery) => kinds.has(recovery)) ?? null;
  run.preview = preview;
  if (changes.length === 0) {
    end(run, "no_changes");
    return;
  }
  emit(run, "PREVIEW_READY", { files: changes.length });
  run.waiting = { for: "decision", changes };
}

/**
 * Whether a mended proposal has less damage than the first, and still changes all of its files. Without the second
 * test, a model could be rid of the damage by dropping the broken file's change.
 */
function isBetter(preview: Preview, damage: Damage[], first: NonNullable<RunState["unmended"]>): boolean {
  // A file that does not parse is not searched for duplicates, so it counts for more than any number of them.
  const broken = (found: Damage[]): number => syntaxBreaks(found).length;
  const isLess = (broken(damage) - broken(first.damage) || damage.length - first.damage.length) < 0;
  return (
    isLess && ownChanges(first.preview).every(({ path }) => ownChanges(preview).some((change) => change.path === path))
  );
}

function ownChanges({ turn, changes }: Preview): Change[] {
  return turn?.changes ?? changes;
}
