// A change that matches may still break its file. It is refused, sent back once to be mended, or shown with a warning.
import type { Change } from "../engine/change";
import { type Damage, type DamageFinder, markDamage, refusedDamage, syntaxBreaks } from "../engine/damage";
import { failureOfDamage } from "../engine/damage-failure";
import { withFailedFiles } from "./ask-again";
import { askForReply, beginDerivedAttempt, emit, endAsFailed, recordFailures } from "./change-state";
import { lastAttempt, type RunState } from "./run-state";

/** The changes to preview, with their warnings; or null, if their damage has sent the run another way. */
export function weighDamage(run: RunState, proposed: Change[], findDamage: DamageFinder): Change[] | null {
  const attempt = lastAttempt(run);
  const { changes, damage } = markDamage(proposed, attempt.snapshots, findDamage);
  if (run.unmended) {
    if (!isBetter(changes, damage, run.unmended)) return takeBackUnmended(run);
    run.unmended = undefined;
  }
  run.damage = damage;
  if (damage.length === 0 || attempt.force) return changes;

  const { on_damage, model_repair } = run.start;
  const isMendable = damage.some(({ kind }) => kind !== "unchecked");
  const mayMend =
    on_damage === "mend" && model_repair && isMendable && !run.attempts.some(({ kind }) => kind === "mend");
  const isRefusing = on_damage === "refuse" || on_damage === "refuse_syntax";
  const stopping = mayMend ? damage : isRefusing ? refusedDamage(damage, { strict: on_damage === "refuse" }) : [];
  if (stopping.length === 0) return changes;
  recordFailures(
    run,
    stopping.map((each) => failureOfDamage(each, attempt.actions ?? [], changes)),
  );
  if (mayMend) {
    run.unmended = { changes, damage, reply: run.reply, warnings: run.warnings };
    run.context = withFailedFiles(run.context, attempt.failures, attempt.snapshots).context;
    emit(run, "LLM_RESPONSE_REPAIR_RETRY", { kind: "damage", code: "ERR_EDIT_SUSPICIOUS" });
    askForReply(run, "mend");
  } else {
    endAsFailed(run);
  }
  return null;
}

/** Goes back to the proposal that was sent to be mended, and gives its changes. */
export function takeBackUnmended(run: RunState): Change[] | null {
  const first = run.attempts[run.attempts.findLastIndex(({ kind }) => kind === "mend") - 1];
  if (!run.unmended || !first) return null;
  const { changes, damage, reply, warnings } = run.unmended;
  const { actions, snapshots, shown_whole } = first;
  beginDerivedAttempt(run, "unmended", { actions, snapshots, shown_whole });
  Object.assign(run, { damage, reply, warnings, error: null, unmended: undefined });
  return changes;
}

/**
 * Whether a mended proposal has less damage than the first, and still changes all of its files. Without the second
 * test, a model could be rid of the damage by dropping the broken file's change.
 */
function isBetter(changes: Change[], damage: Damage[], first: NonNullable<RunState["unmended"]>): boolean {
  // A file that does not parse is not searched for duplicates, so it counts for more than any number of them.
  const broken = (found: Damage[]): number => syntaxBreaks(found).length;
  const isLess = (broken(damage) - broken(first.damage) || damage.length - first.damage.length) < 0;
  return isLess && first.changes.every(({ path }) => changes.some((change) => change.path === path));
}
