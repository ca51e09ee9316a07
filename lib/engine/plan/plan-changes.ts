import { checkPath } from "../../protocol/paths";
import type { Action } from "../../protocol/reply";
import { messageOf } from "../../protocol/result";
import type { Change } from "../change";
import { Budget } from "../diagnosis/budget";
import { type Failure, failureOf } from "../failure";
import { doubtfulNames, headWarnings } from "../patch/check-names";
import { type Snapshots, snapshotAt, type Target } from "../snapshot";
import { DiffBudget } from "../text/diff-blocks";
import { changeOf, type Outcome } from "./change-of";
import { checkPlaces, type PlanOptions, suspectPrefix } from "./check-target";
import { markFreed } from "./conflicts";
import { inAction, intentOf, needsText, type Place, type Places, pathsOf, placesOf } from "./intent";
import { planMoves } from "./plan-moves";
import { checkReplySize, checkTouched } from "./reply-limits";
import { overruled, type Rewrite } from "./rewrite";
import { rewriteFile } from "./rewrite-file";

export type { PlanOptions };

export type Plan = { ok: true; changes: Change[] } | { ok: false; failures: Failure[] };

/**
 * The paths to take snapshots of, before `planChanges` can judge these actions: each once, normalised and relative to
 * the workspace. A path that is not allowed is left out, and a reply over the limits has none; the plan says why.
 */
export function targetsOf(actions: Action[]): Target[] {
  if (checkReplySize(actions)) return [];
  const targets = new Map<string, Target>();
  for (const intent of actions.map(intentOf)) {
    const paths = pathsOf(intent);
    if (!Array.isArray(paths)) continue;
    for (const path of paths) {
      const { optional: _, ...earlier }: Partial<Target> = targets.get(path) ?? {};
      const list_folder = earlier.list_folder || intent.op === "delete_folder";
      const to = path === paths[0] ? paths[1] : undefined;
      targets.set(path, { ...earlier, path, list_folder, ...(to !== undefined && { is_moved: true, to }) });
    }
    for (const path of intent.head ? doubtfulNames(intent.head, paths[0] ?? "") : []) {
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
  const resolved = actions.map(intentOf).map((intent) => placesOf(intent, (path) => snapshotAt(snapshots, path)));
  const all = resolved.flatMap((places) => (Array.isArray(places) ? places : []));
  const touchesTooMuch = checkTouched(all.filter(({ isDestination }) => !isDestination));
  if (touchesTooMuch) return { ok: false, failures: [touchesTooMuch] };

  markFreed(all);
  const shared = { force: options.force ?? false, budget: new Budget(), diffBudget: new DiffBudget() };
  const outcomes = new Map<string, Outcome>();
  const failures = resolved.flatMap((places) => {
    if (!Array.isArray(places)) return places;
    const [own, destination] = places;
    const failure = checkPlaces(places, all, snapshots, options);
    if (failure) return failure;
    const { intent, path, snapshot } = own;
    // Conflicts were refused above, so an earlier action on this file is one that this action continues.
    const key = `${own.isFreed} ${snapshot.real_path}`;
    const earlier = outcomes.get(key);
    const text = snapshot.entry.type === "text" ? snapshot.entry.text : "";
    const rewrite = earlier?.rewrite ?? { ...shared, path, text, notes: [], warnings: [], converted: 0 };
    const { kind, op, index } = earlier?.destination ? earlier : intent;
    outcomes.set(key, {
      path,
      snapshot,
      kind,
      op,
      index,
      rewrite: needsText(intent) ? rewrite : (earlier?.rewrite ?? null),
      destination: destination ?? earlier?.destination ?? null,
      warnings: [...(earlier?.warnings ?? []), ...warningsOf(places)],
    });
    return rewriteSafely(rewrite, own).map((each) => inAction(each, own, intent.index));
  });
  if (failures.length > 0) return { ok: false, failures };
  const moves = planMoves([...outcomes.values()], snapshots, shared.force);
  if (!moves.ok) return moves;
  return { ok: true, changes: moves.outcomes.flatMap((outcome) => changeOf(outcome, options.normalizeEol) ?? []) };
}

/** A suspected path gets this far only if it was overruled. */
function warningsOf(places: Places): string[] {
  const [{ intent, path }] = places;
  const warnings = places.flatMap((place) => suspectPrefix(place)?.message ?? []).map(overruled);
  return intent.head ? [...warnings, ...headWarnings(intent.head, path)] : warnings;
}

function rewriteSafely(rewrite: Rewrite, { intent, snapshot: { entry } }: Place): Failure[] {
  try {
    return rewriteFile(rewrite, intent, "sha256" in entry ? entry.sha256 : null);
  } catch (error) {
    const message = `The engine failed on this action (${messageOf(error)}); try a smaller change.`;
    return [failureOf({ code: "ERR_EDIT_APPLY_FAILED", message })];
  }
}
