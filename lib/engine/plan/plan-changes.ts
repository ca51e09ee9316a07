import type { Action } from "../../protocol/reply";
import { messageOf } from "../../protocol/result";
import { type Change, isBelow } from "../change";
import { Budget } from "../diagnosis/budget";
import { type Failure, failureOf } from "../failure";
import { checkNames, doubtfulNames, renameWarning } from "../patch/check-names";
import { type Snapshot, type Snapshots, snapshotAt, type Target } from "../snapshot";
import { DiffBudget } from "../text/diff-blocks";
import { changeOf, type Outcome, type Place } from "./change-of";
import { checkAccess, checkDestination, checkEntry, checkWritable, type UpdateRules } from "./check-target";
import { checkPath, inAction, pathsOf } from "./check-without-files";
import { type Claim, checkConflicts, claimOf, isFreed } from "./conflicts";
import { type Intent, intentOf, needsText } from "./intent";
import { planMoves } from "./plan-moves";
import { checkReplySize, checkTouched } from "./reply-limits";
import { type Judging, overruled, type Rewrite } from "./rewrite";
import { failedRewrite, rewriteFile } from "./rewrite-file";

export interface PlanOptions extends UpdateRules {
  normalizeEol: boolean;
  /** Overrules suspicions, which then become warnings. */
  force?: boolean;
}

export type Plan = { ok: true; changes: Change[] } | { ok: false; failures: Failure[] };

/** An action, with what lies at its path and at any destination. */
interface Subject {
  intent: Intent;
  own: Place & Claim;
  destination: (Place & Claim) | null;
}

/**
 * The paths to take snapshots of, before `planChanges` can judge these actions: each once, normalised and relative to
 * the workspace. A path that is not allowed is left out, and a reply over the limits has none; the plan says why.
 */
export function targetsOf(actions: Action[]): Target[] {
  if (checkReplySize(actions)) return [];
  const targets = new Map<string, Target>();
  for (const intent of actions.map(intentOf)) {
    const paths = pathsOf(intent);
    if (!paths.ok) continue;
    for (const path of paths.value) {
      const { optional: _, ...earlier }: Partial<Target> = targets.get(path) ?? {};
      const list_folder = earlier.list_folder || intent.op === "delete_folder";
      const to = path === paths.value[0] ? paths.value[1] : undefined;
      targets.set(path, { ...earlier, path, list_folder, ...(to !== undefined && { is_moved: true, to }) });
    }
    for (const path of intent.head ? doubtfulNames(intent.head, paths.value[0] ?? "") : []) {
      if (!targets.has(path) && checkPath(path, true).ok)
        targets.set(path, { path, list_folder: false, optional: true });
    }
  }
  return [...targets.values()];
}

/**
 * Decides what a reply's actions would do. Preview, apply, repair and replay all ask this one function, so they can't
 * disagree. It does no I/O, and never throws.
 * @param snapshots What lies at each path of `targetsOf(actions)`, by that path. A missing one fails as `ERR_IO`.
 * @returns Every change, with each file's whole new text; or every failure, in the reply's order, and then no change.
 * An action that would change nothing is left out.
 */
export function planChanges(actions: Action[], snapshots: Snapshots, options: PlanOptions): Plan {
  const tooLarge = checkReplySize(actions);
  if (tooLarge) return { ok: false, failures: [tooLarge] };
  const resolved = actions.map((action, index) => resolve(intentOf(action, index), snapshots));
  const subjects = resolved.filter((subject) => "intent" in subject);
  const touchesTooMuch = checkTouched(subjects.map(({ intent, own }) => ({ op: intent.op, snapshot: own.snapshot })));
  if (touchesTooMuch) return { ok: false, failures: [touchesTooMuch] };

  const claims = subjects.flatMap(placesOf);
  for (const claim of claims) if (isFreed(claim, claims)) markFreed(claim);
  const judging = { force: options.force ?? false, budget: new Budget(), diffBudget: new DiffBudget() };
  const outcomes = new Map<string, Outcome>();
  const failures = resolved.flatMap((subject) => {
    if (!("intent" in subject)) return [subject];
    const { intent, own, destination } = subject;
    const failure = checkPlaces(subject, claims, snapshots, options);
    if (failure) return [failure];
    // Conflicts were refused above, so an earlier action on this file is one that this action continues.
    const key = `${own.isFreed} ${own.snapshot.real_path}`;
    const earlier = outcomes.get(key);
    const rewrite = rewriteSubject(subject, earlier?.rewrite ?? null, { ...judging, path: own.path });
    const { kind, op, index } = earlier?.destination ? earlier : intent;
    outcomes.set(key, {
      path: own.path,
      snapshot: own.snapshot,
      kind,
      op,
      index,
      rewrite: needsText(intent) ? rewrite : (earlier?.rewrite ?? null),
      destination: destination ?? earlier?.destination ?? null,
      warnings: [...(earlier?.warnings ?? []), ...warningsOf(subject)],
    });
    return rewrite.failures.map((each) => inAction(each, own, intent.index));
  });
  if (failures.length > 0) return { ok: false, failures };
  const moves = planMoves([...outcomes.values()], snapshots, judging.force);
  if (!moves.ok) return moves;
  const changes = moves.outcomes.flatMap((outcome) => {
    // A folder that moves have emptied goes, so asking for it is a change although it exists.
    const isLeft = ({ op, path }: Outcome): boolean => op === "move" && isBelow(path, outcome.path);
    const isKept = outcome.op === "make_folder" && moves.outcomes.some(isLeft);
    return (
      changeOf(isKept ? { ...outcome, snapshot: asAbsent(outcome.snapshot) } : outcome, options.normalizeEol) ?? []
    );
  });
  return { ok: true, changes };
}

/** What lay at a freed path is no obstacle, and no text to start from. */
function markFreed(place: Place & Claim): void {
  const { type } = place.snapshot.entry;
  place.isFreed = true;
  if (type !== "protected" && type !== "outside") place.snapshot = asAbsent(place.snapshot);
}

function asAbsent({ real_path, link, generated }: Snapshot): Snapshot {
  return { real_path: link?.path ?? real_path, generated, entry: { type: "absent" } };
}

function resolve(intent: Intent, snapshots: Snapshots): Subject | Failure {
  const paths = pathsOf(intent);
  if (!paths.ok) return paths.failure;
  const [own, destination = null] = paths.value.flatMap((path, at) => {
    const snapshot = snapshotAt(snapshots, path);
    return snapshot ? { ...claimOf(intent, path, at > 0, snapshot), snapshot } : [];
  });
  const unread = paths.value.find((path) => !snapshotAt(snapshots, path));
  if (destination) destination.isFile = own?.snapshot.entry.type !== "folder";
  if (own && unread === undefined) return { intent, own, destination };
  const failure = failureOf({ code: "ERR_IO", message: `${unread} was not read, so it can't be changed.` });
  return inAction(failure, intent.action, intent.index);
}

function placesOf({ own, destination }: Subject): (Place & Claim)[] {
  return destination ? [own, destination] : [own];
}

/** The first thing that is wrong with where an action would act, under the path that it concerns. */
function checkPlaces(subject: Subject, claims: Claim[], snapshots: Snapshots, options: PlanOptions): Failure | null {
  const { intent } = subject;
  const checks: ((place: Place & Claim) => Failure | null)[] = [
    ({ path, snapshot }) => checkAccess(intent, path, snapshot),
    (claim) => checkConflicts(claim, claims),
    ({ path, snapshot, isDestination }) => (isDestination ? checkNotInside(subject.own, path, snapshot) : null),
    ({ path, snapshot, isDestination }) =>
      isDestination ? checkDestination(path, snapshot) : checkEntry(intent, path, snapshot, options),
    ({ path, snapshot }) => checkWritable(intent, path, snapshot),
    ({ path, isDestination }) => {
      const problem = intent.head && !isDestination ? checkNames(intent.head, path, snapshots) : null;
      return problem && failureOf(problem);
    },
    (place) => {
      const message = options.force ? null : suspectPrefix(place);
      return message === null ? null : failureOf({ code: "ERR_EDIT_SUSPICIOUS", message }, "bad_text");
    },
  ];
  for (const check of checks) {
    for (const place of placesOf(subject)) {
      const failure = check(place);
      if (failure) return inAction(failure, place, intent.index);
    }
  }
  return null;
}

function checkNotInside(source: Place, path: string, { real_path }: Snapshot): Failure | null {
  if (source.snapshot.entry.type !== "folder" || !isBelow(real_path, source.snapshot.real_path)) return null;
  const message = `${path} lies inside ${source.path}, and a folder can't move into itself; move what it holds.`;
  return failureOf({ code: "ERR_ACTION_CONFLICT", message });
}

function suspectPrefix({ path, snapshot }: Place): string | null {
  if (!snapshot.has_diff_prefix) return null;
  return `${path} would make a folder \`${path[0]}\` that looks like a diff's prefix; the path that is meant is likely ${path.slice(2)}.`;
}

/** A suspected path gets this far only if it was overruled. */
function warningsOf(subject: Subject): string[] {
  const { head } = subject.intent;
  return [
    ...placesOf(subject)
      .flatMap((place) => suspectPrefix(place) ?? [])
      .map(overruled),
    (head && renameWarning(head, subject.own.path)) ?? [],
    head?.isExecutable
      ? "The patch asks for an executable file, but a new file gets the usual mode; use `chmod +x`."
      : [],
  ].flat();
}

function rewriteSubject({ intent, own }: Subject, earlier: Rewrite | null, judging: Judging): Rewrite {
  const { entry } = own.snapshot;
  const text = earlier?.text ?? (entry.type === "text" ? entry.text : "");
  const sha256 = "sha256" in entry ? entry.sha256 : null;
  try {
    const rewrite = rewriteFile(intent, { text, sha256, edited: earlier?.edited }, judging);
    if (!earlier) return rewrite;
    return {
      ...rewrite,
      notes: [...earlier.notes, ...rewrite.notes],
      warnings: [...earlier.warnings, ...rewrite.warnings],
    };
  } catch (error) {
    const message = `The engine failed on this action (${messageOf(error)}); try a smaller change.`;
    return failedRewrite(text, failureOf({ code: "ERR_EDIT_APPLY_FAILED", message }));
  }
}
