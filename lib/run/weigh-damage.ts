// A change that matches may still break its file. It is refused, sent back once to be mended, or shown with a warning.
import { type Change, finalPathOf } from "../engine/change";
import { type Damage, type DamageFinder, markDamage, refusedDamage, syntaxBreaks } from "../engine/damage";
import { failureOfDamage } from "../engine/damage-failure";
import { withFailedFiles } from "./ask-again";
import { askForReply, beginDerivedAttempt, emit, endAsFailed, recordFailures } from "./change-state";
import { lastAttempt, type Preview, type RunState } from "./run-state";

/** The preview with its warnings; or null, if its damage has sent the run another way. */
export function weighDamage(run: RunState, proposed: Preview, findDamage: DamageFinder): Preview | null {
  const attempt = lastAttempt(run);
  const { changes, damage } = markDamage(proposed.changes, proposed.snapshots, findDamage);
  const preview = { ...proposed, changes };
  if (run.unmended) {
    if (!isBetter(preview, damage, run.unmended)) return takeBackUnmended(run);
    run.unmended = undefined;
  }
  run.damage = damage;
  if (damage.length === 0 || attempt.force) return preview;

  const { on_damage, model_repair } = run.start;
  // What the draft had broken before, in other files, is no fault of this reply.
  const touched = new Set(ownChanges(preview).map(finalPathOf));
  const own = damage.filter(({ path }) => touched.has(path));
  const isMendable = own.some(({ kind }) => kind !== "unchecked");
  const mayMend =
    on_damage === "mend" && model_repair && isMendable && !run.attempts.some(({ kind }) => kind === "mend");
  const isRefusing = on_damage === "refuse" || on_damage === "refuse_syntax";
  const stopping = mayMend ? own : isRefusing ? refusedDamage(damage, { strict: on_damage === "refuse" }) : [];
  if (stopping.length === 0) return preview;
  recordFailures(
    run,
    stopping.map((each) => failureOfDamage(each, attempt.actions ?? [], ownChanges(preview))),
  );
  if (mayMend) {
    run.unmended = { preview, damage, reply: run.reply, warnings: run.warnings };
    run.context = withFailedFiles(run.context, attempt.failures, attempt.snapshots).context;
    emit(run, "LLM_RESPONSE_REPAIR_RETRY", { kind: "damage", code: "ERR_EDIT_SUSPICIOUS" });
    askForReply(run, "mend");
  } else {
    endAsFailed(run);
  }
  return null;
}

/** Goes back to the proposal that was sent to be mended. */
export function takeBackUnmended(run: RunState): Preview | null {
  const first = run.attempts[run.attempts.findLastIndex(({ kind }) => kind === "mend") - 1];
  if (!run.unmended || !first) return null;
  const { preview, damage, reply, warnings } = run.unmended;
  const { actions, snapshots, shown_whole } = first;
  beginDerivedAttempt(run, "unmended", { actions, snapshots, shown_whole });
  Object.assign(run, { damage, reply, warnings, error: null, unmended: undefined });
  return preview;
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
