// The package's entry point in Node: all of index.ts, and damage, whose parsers are files that a browser can't read.
import { findDamage } from "./damage/find-damage";
import { markDamage } from "./engine/damage";
import { planChanges as planUnjudged } from "./engine/plan/plan-changes";

export * from "./index";
export { findDamage };

/**
 * Decides what a reply's actions would do, and writes nothing. It never throws.
 * @param snapshots What lies at each path of `targetsOf(actions)`, by that path. A missing one fails as `ERR_IO`.
 * @returns Every change, with each file's whole new text; or every failure, in the reply's order, and then no change.
 * Unlike the browser's version, it also parses each new text: a change that damages its file carries a warning.
 */
export const planChanges: typeof planUnjudged = (actions, snapshots, options) => {
  const plan = planUnjudged(actions, snapshots, options);
  return plan.ok ? { ...plan, changes: markDamage(plan.changes, snapshots, findDamage).changes } : plan;
};
