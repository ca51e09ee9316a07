// The package's entry point in Node: all of index.ts, and damage, whose parsers are files that a browser can't read.
import { findDamage } from "./damage/find-damage";
import { markDamage, refusedDamage } from "./engine/damage";
import { failureOfDamage } from "./engine/damage-failure";
import { type Plan, type PlanOptions, planChanges as planUnjudged } from "./engine/plan/plan-changes";
import type { Snapshots } from "./engine/snapshot";
import type { Action } from "./protocol/reply";

export * from "./index";
export { findDamage };

/**
 * Decides what a reply's actions would do, and writes nothing. It never throws.
 * @param snapshots What lies at each path of `targetsOf(actions)`, by that path. A missing one fails as `ERR_IO`.
 * @returns Every change, with each file's whole new text; or every failure, in the reply's order, and then no change.
 * Unlike the browser's version, it also parses each new text. A change that breaks a file's syntax fails as
 * `ERR_EDIT_SUSPICIOUS`, and other damage is a warning. `strict` makes all damage fail, and `force` none.
 */
export function planChanges(
  actions: Action[],
  snapshots: Snapshots,
  options: PlanOptions & { strict?: boolean },
): Plan {
  const plan = planUnjudged(actions, snapshots, options);
  if (!plan.ok) return plan;
  const { changes, damage } = markDamage(plan.changes, snapshots, findDamage);
  const refused = options.force ? [] : refusedDamage(damage, options);
  if (refused.length === 0) return { ok: true, changes };
  return { ok: false, failures: refused.map((each) => failureOfDamage(each, actions, changes)) };
}
