import { type Change, pathsOfChange } from "../engine/change";
import type { DamageFinder } from "../engine/damage";
import type { Failure } from "../engine/failure";
import { withoutPositions } from "../engine/patch/without-positions";
import { type PlanOptions, planChanges, targetsOf } from "../engine/plan/plan-changes";
import { type Revision, reviseActions } from "../engine/plan/revise";
import { repairLocally } from "../engine/plan/safe-fixes";
import type { Snapshots } from "../engine/snapshot";
import { normalizePath } from "../protocol/paths";
import type { Action } from "../protocol/reply";
import type { Result } from "../protocol/result";
import { refuse, succeed } from "../protocol/result";
import { repairPaths } from "./absolute-paths";
import { askAgainOrStop } from "./ask-again";
import { beginDerivedAttempt, emit, end, recordFailures } from "./change-state";
import { unseenWarnings } from "./context/unseen-text";
import { currentReview } from "./review";
import { type Attempt, lastAttempt, type Recovery, type RunState } from "./run-state";
import { takeBackUnmended, weighDamage } from "./weigh-damage";

const LEFT_OUT = "This reply leaves out what the one that failed would have changed, so the change may be incomplete:";

export function planOptionsOf(run: RunState, attempt: Attempt): PlanOptions {
  return {
    protocol: attempt.protocol,
    normalizeEol: run.start.normalize_eol,
    force: attempt.force,
    ...(attempt.shown_whole && { shownWhole: attempt.shown_whole }),
  };
}

export function takeFiles(
  run: RunState,
  findDamage: DamageFinder | undefined,
  snapshots: Snapshots,
  relativePaths?: Record<string, string>,
): void {
  const attempt = lastAttempt(run);
  attempt.snapshots = snapshots;
  attempt.actions = attempt.actions?.map((action) => withoutStalePositions(run, action)) ?? null;
  const actions = attempt.actions ?? [];
  const options = planOptionsOf(run, attempt);
  run.warnings = [...run.warnings.filter((text) => !text.startsWith(LEFT_OUT)), ...leftOutWarning(run)];
  const plan = planChanges(actions, snapshots, options);
  if (plan.ok) {
    propose(run, markUnseen(run, plan.changes), findDamage);
    return;
  }

  recordFailures(run, plan.failures);
  if (relativePaths) {
    repairPaths(run, new Map(Object.entries(relativePaths)));
    return;
  }
  const repaired = run.start.local_repair ? repairLocally(actions, snapshots, options, plan.failures) : null;
  const repairedPlan = repaired && planChanges(repaired, snapshots, options);
  if (!repairedPlan?.ok) {
    askAgainOrStop(run);
    return;
  }
  beginDerivedAttempt(run, "local_repair", { actions: repaired });
  propose(run, markUnseen(run, markAdjusted(repairedPlan.changes, plan.failures)), findDamage);
}

/** A model often repairs a stale patch by changing only its hash, which leaves the line numbers of the older file. */
function withoutStalePositions(run: RunState, action: Action): Action {
  if (action.kind !== "PATCH_FILE") return action;
  const wasStale = run.attempts.some(({ actions, failures }) =>
    failures.some(({ code, action_index }) => {
      const failed = actions?.[action_index ?? -1];
      return code === "ERR_BASE_MISMATCH" && failed?.kind === "PATCH_FILE" && failed.patch === action.patch;
    }),
  );
  return wasStale ? withoutPositions(action) : action;
}

/** Asked for a repair, a model often sends only the action that failed, or drops it. */
function leftOutWarning(run: RunState): string[] {
  const kept = lastAttempt(run).snapshots;
  // What the user left out is not missed.
  const wanted = run.attempts.findLast(({ kind }) => kind === "revision")?.actions?.map(({ path }) => path);
  const dropped = run.attempts.flatMap(({ actions, failures }) => {
    // To correct a wrong path is to leave it out.
    const mistaken = failures.filter(({ code }) => code === "ERR_FILE_NOT_FOUND" || code === "ERR_FILE_EXISTS");
    const paths = targetsOf(actions ?? []).flatMap(({ path, optional }) => (optional ? [] : path));
    return paths.filter(
      (path) =>
        !Object.hasOwn(kept, path) &&
        (!wanted || wanted.includes(path)) &&
        !mistaken.some((failure) => isAbout(failure, path)),
    );
  });
  return dropped.length > 0 ? [`${LEFT_OUT} ${[...new Set(dropped)].join(", ")}.`] : [];
}

function isAbout(failure: Failure, path: string): boolean {
  const named = normalizePath(failure.path ?? "");
  return named.ok && named.value === path;
}

/** What the user's hand edits and unticked hunks would make of the preview, or why they can't be used. */
export function planRevisions(
  run: RunState,
  revisions: Revision[],
): Result<{ terms: Partial<Attempt>; changes: Change[] }> {
  const proposal = currentReview(run)?.proposal;
  if (!proposal) return refuse("ERR_PREVIEW_STALE", "There is no preview to change.");
  const { changes, snapshots } = proposal;
  const actions = reviseActions(changes, snapshots, revisions);
  if (!actions.ok) return actions;
  // The text is the user's own, so it is held to no older protocol and is under no suspicion.
  const terms = { actions: actions.value, protocol: 3, force: true, shown_whole: null } as const;
  const plan = planChanges(actions.value, snapshots, planOptionsOf(run, { ...lastAttempt(run), ...terms }));
  if (plan.ok) {
    // A file that the user left alone keeps its very bytes, notes and warnings.
    const untouched = changes.filter((change) => !revisions.some(({ path }) => path === change.path));
    return succeed({
      terms: { ...terms, review: { proposed: changes, revisions } },
      changes: plan.changes.map((change) => untouched.find(({ path }) => path === change.path) ?? change),
    });
  }
  const [failure] = plan.failures;
  return refuse(failure?.code ?? "ERR_EDIT_APPLY_FAILED", failure?.message ?? "The changed text can't be written.");
}

/** Revisions that can't be used leave the preview as it was. */
export function takeRevisions(
  run: RunState,
  findDamage: DamageFinder | undefined,
  revisions: Revision[],
  warnings: string[] = [],
): void {
  run.warnings = [...new Set([...run.warnings, ...warnings])];
  const revised = planRevisions(run, revisions);
  if (!revised.ok) return;
  beginDerivedAttempt(run, "revision", revised.value.terms);
  propose(run, revised.value.changes, findDamage);
}

/** Previews the change that was sent to be mended, as it was. */
export function offerUnmended(run: RunState): void {
  const changes = takeBackUnmended(run);
  if (changes) offerPreview(run, changes);
}

function propose(run: RunState, proposed: Change[], findDamage: DamageFinder | undefined): void {
  const changes = findDamage ? weighDamage(run, proposed, findDamage) : proposed;
  if (changes) offerPreview(run, changes);
}

function offerPreview(run: RunState, changes: Change[]): void {
  run.preview = { changes, snapshots: lastAttempt(run).snapshots };
  run.recovered_by = costliestRecovery(run);
  if (changes.length === 0) {
    end(run, "no_changes");
    return;
  }
  emit(run, "PREVIEW_READY", { files: changes.length });
  run.waiting = { for: "decision", changes };
}

function costliestRecovery(run: RunState): Recovery | null {
  const byCost: Recovery[] = ["fallback", "repair", "local_repair"];
  const kinds = new Set(run.attempts.map(({ kind }) => kind));
  if (kinds.has("mend") && !kinds.has("unmended")) kinds.add("repair");
  return byCost.find((recovery) => kinds.has(recovery)) ?? null;
}

function markUnseen(run: RunState, changes: Change[]): Change[] {
  const report = run.attempts.findLast(({ prompt }) => prompt)?.prompt?.report;
  if (!report) return changes;
  const { snapshots } = lastAttempt(run);
  return changes.map((change) => ({
    ...change,
    warnings: [...change.warnings, ...unseenWarnings(change, snapshots, report)],
  }));
}

function markAdjusted(changes: Change[], failures: Failure[]): Change[] {
  return changes.map((change) => {
    const own = failures.filter((failure) => isAbout(failure, change.path));
    const notes = own.map(({ edit_index, message }) => `Edit ${(edit_index ?? 0) + 1} was adjusted to fit. ${message}`);
    if (failures.some(({ path_fix }) => path_fix !== undefined && pathsOfChange(change).includes(path_fix))) {
      notes.push("The path was adjusted to its spelling on disk, which has other code points for the same letters.");
    }
    return { ...change, notes: [...notes, ...change.notes] };
  });
}
