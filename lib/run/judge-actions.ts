import { type Change, pathsOfChange } from "../engine/change";
import type { DamageFinder } from "../engine/damage";
import type { Failure } from "../engine/failure";
import { withoutPositions } from "../engine/patch/parse-patch";
import { type PlanOptions, planChanges, targetsOf } from "../engine/plan/plan-changes";
import { type Revision, reviseChanges } from "../engine/plan/revise";
import { repairLocally } from "../engine/plan/safe-fixes";
import { destinationOf } from "../protocol/action-kinds";
import { pathOf } from "../protocol/paths";
import type { Action } from "../protocol/reply";
import { type Result, refuse, succeed } from "../protocol/result";
import { doubtTest, noteDoubts, unseenWarnings } from "./doubts";
import { addToDraft, turnAgainst } from "./draft";
import { askAgainOrStop, chooseRecovery } from "./recovery-policy";
import { currentReview } from "./review";
import {
  type Attempt,
  beginDerivedAttempt,
  type Draft,
  lastAttempt,
  type Preview,
  type RunInput,
  type RunState,
  recordFailures,
  warn,
} from "./run-state";
import { propose, withDamage } from "./weigh-damage";

const LEFT_OUT = "This reply leaves out what the one that failed would have changed, so the change may be incomplete:";

const MAX_NAMED_PATHS = 3;

export function planOptionsOf(run: RunState, attempt: Attempt): PlanOptions {
  return {
    protocol: attempt.protocol,
    normalizeEol: run.start.normalize_eol,
    force: attempt.force,
    ...(attempt.shown_whole && { shownWhole: attempt.shown_whole }),
  };
}

export function takeFiles(run: RunState, input: Extract<RunInput, { type: "files" }>, findDamage?: DamageFinder): void {
  const { snapshots, draft, relative_paths } = input;
  const proposeTurn = (changes: Change[]): void => {
    const turn = { changes: markUnseen(run, changes), snapshots };
    propose(run, draft ? { ...addToDraft(draft, turn.changes), turn: turnAgainst(draft, turn) } : turn, findDamage);
  };
  const attempt = lastAttempt(run);
  attempt.snapshots = snapshots;
  attempt.actions = attempt.actions?.map((action) => withoutStalePositions(run, action)) ?? null;
  const actions = attempt.actions ?? [];
  const options = planOptionsOf(run, attempt);
  warnOfLeftOut(run, draft);
  const plan = planChanges(actions, snapshots, options);
  if (plan.ok) {
    proposeTurn(plan.changes);
    return;
  }

  recordFailures(run, plan.failures);
  if (relative_paths) {
    repairPaths(run, new Map(Object.entries(relative_paths)));
    return;
  }
  const repaired = run.start.local_repair ? repairLocally(actions, snapshots, options, plan.failures) : null;
  const repairedPlan = repaired && planChanges(repaired, snapshots, options);
  if (!repairedPlan?.ok) {
    askAgainOrStop(run);
    return;
  }
  beginDerivedAttempt(run, "local_repair", { actions: repaired });
  proposeTurn(markAdjusted(repairedPlan.changes, plan.failures));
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

/** Asked for a repair, a model may drop the action that failed. */
function warnOfLeftOut(run: RunState, draft: Draft | undefined): void {
  const touched = lastAttempt(run).snapshots;
  // What reached a preview is in the draft, or the user has left it out.
  const since = draft ? run.attempts.findLastIndex(({ kind }) => kind === "write") + 1 : 0;
  const wanted = run.attempts.slice(since).flatMap(({ actions, failures }) => {
    // To correct a wrong path is to leave it out.
    const mistaken = failures.filter(({ code }) => code === "ERR_FILE_NOT_FOUND" || code === "ERR_FILE_EXISTS");
    const paths = targetsOf(actions ?? []).flatMap(({ path, optional }) => (optional ? [] : path));
    return paths.filter((path) => !mistaken.some((failure) => pathOf({ path: failure.path ?? "" }) === path));
  });
  const dropped = [...new Set([...wanted, ...(draft?.lost ?? [])])].filter((path) => !Object.hasOwn(touched, path));
  const warnings = dropped.length > 0 ? [`${LEFT_OUT} ${dropped.join(", ")}.`] : [];
  const isOutdated = doubtTest([run], "left_out");
  run.warnings = [...run.warnings.filter((text) => !isOutdated(text)), ...warnings];
  noteDoubts(run, "left_out", warnings);
}

/** What the user's hand edits and unticked hunks would make of the preview, or why they can't be used. */
export function planRevisions(run: RunState, revisions: Revision[]): Result<{ preview: Preview; actions: Action[] }> {
  const proposal = currentReview(run)?.proposal;
  if (!proposal) return refuse("ERR_PREVIEW_STALE", "There is no preview to change.");
  const { changes: proposed, snapshots } = proposal;
  const revised = reviseChanges(proposed, snapshots, revisions, run.start.normalize_eol);
  if (!revised.ok) return revised;
  const { changes, actions } = revised.value;
  return succeed({ actions, preview: { ...run.preview, changes, snapshots, review: { proposed, revisions } } });
}

/** Revisions that can't be used leave the preview as it was. */
export function takeRevisions(run: RunState, revisions: Revision[], findDamage?: DamageFinder): void {
  const revised = planRevisions(run, revisions);
  if (!revised.ok) return;
  const { actions, preview } = revised.value;
  if (lastAttempt(run).kind === "revision") run.attempts.pop();
  const snapshots = Object.fromEntries(
    Object.entries(preview.snapshots).filter(([path]) => actions.some((action) => action.path === path)),
  );
  beginDerivedAttempt(run, "revision", { actions, snapshots, protocol: 3, force: true, shown_whole: null });
  // The run waits on even with nothing left, so that an untick can be taken back.
  const judged = withDamage(preview, findDamage);
  Object.assign(run, judged);
  run.waiting = { for: "decision", changes: judged.preview.changes };
}

function markUnseen(run: RunState, changes: Change[]): Change[] {
  return changes.map((change) => {
    const unseen = unseenWarnings(run, change);
    noteDoubts(run, "unseen", unseen);
    return { ...change, warnings: [...change.warnings, ...unseen] };
  });
}

function markAdjusted(changes: Change[], failures: Failure[]): Change[] {
  return changes.map((change) => {
    const own = failures.filter((failure) => pathOf({ path: failure.path ?? "" }) === change.path);
    const notes = own.map(({ edit_index, message }) => `Edit ${(edit_index ?? 0) + 1} was adjusted to fit. ${message}`);
    if (failures.some(({ path_fix }) => path_fix !== undefined && pathsOfChange(change).includes(path_fix))) {
      notes.push("The path was adjusted to its spelling on disk, which has other code points for the same letters.");
    }
    return { ...change, notes: [...notes, ...change.notes] };
  });
}

/**
 * Models copy whole paths from stack traces, or write `/src/a.js`, and only the runner can tell what those mean. The
 * attempt is judged again with these meanings, or the model is asked to mend its paths.
 */
function repairPaths(run: RunState, meanings: Map<string, string>): void {
  const { actions, failures } = lastAttempt(run);
  if (!run.start.local_repair) {
    const isMendable = ({ code, path }: Failure): boolean => code === "ERR_INVALID_PATH" && meanings.has(path ?? "");
    const others = failures.filter((failure) => !isMendable(failure));
    askAgainOrStop(run, chooseRecovery(run, others));
    return;
  }
  const repaired = (actions ?? []).map((action) => withMeantPaths(action, meanings));
  const pairs = [...meanings].slice(0, MAX_NAMED_PATHS).map(([written, meant]) => `\`${written}\` as \`${meant}\``);
  const more = meanings.size > MAX_NAMED_PATHS ? `, and ${meanings.size - MAX_NAMED_PATHS} more` : "";
  warn(run, [`The reply's absolute paths were read as the workspace's: ${pairs.join(", ")}${more}.`]);
  beginDerivedAttempt(run, "local_repair", { actions: repaired });
  run.waiting = { for: "files", targets: targetsOf(repaired) };
}

function withMeantPaths(action: Action, meanings: Map<string, string>): Action {
  const meant = (written: string): string => meanings.get(written) ?? written;
  const path = meant(action.path);
  const to = destinationOf(action);
  if (action.kind !== "PATCH_FILE") return { ...action, path, ...(to !== null && { to: meant(to) }) };
  // A patch's headers name the file too.
  const patch = action.patch.replace(/^[\s\S]*?(?=^@@)/m, (head) =>
    head.replaceAll(` ${action.path}`, () => ` ${path}`),
  );
  return { ...action, path, patch };
}
