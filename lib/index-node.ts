// The package's entry point in Node: all of index.ts, and damage, whose parsers are files that a browser can't read.
import { findDamage } from "./damage/find-damage";
import { markDamage } from "./engine/damage";
import { planChanges as planUnjudged } from "./engine/plan/plan-changes";

export * from "./index";
export { findDamage };

/** Decides what a reply does: every change, or every failure. A change that breaks its file carries a warning. */
export const planChanges: typeof planUnjudged = (actions, snapshots, options) => {
  const plan = planUnjudged(actions, snapshots, options);
  return plan.ok ? { ...plan, changes: markDamage(plan.changes, snapshots, findDamage).changes } : plan;
};
