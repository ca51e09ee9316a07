import { type HashedAction, isHashed } from "../../protocol/action-kinds";
import type { Action } from "../../protocol/reply";
import { newTextOf } from "../change";
import type { Failure } from "../failure";
import { withoutPositions } from "../patch/parse-patch";
import { entryOfText, type Snapshots } from "../snapshot";
import { isJoined } from "./conflicts";
import { planChanges, targetsOf } from "./plan-changes";

interface Trial {
  failures: Failure[];
  /** The new file; where the only failures are suspicions, the file that overruling them would give. */
  text: string | null;
}

/** Runs the engine on actions that all concern one file. */
export function tryAction(fileText: string, actions: Action[]): Trial {
  const entry = entryOfText(fileText);
  const own = targetsOf(actions.slice(0, 1))[0]?.path;
  const snapshots: Snapshots = Object.fromEntries(
    targetsOf(actions).map(({ path }) => [path, { real_path: path, entry: path === own ? entry : { type: "absent" } }]),
  );
  // The parser has already held each kind to its protocol, and only v1 lets UPDATE_FILE get as far as being judged.
  const options = { protocol: 1, normalizeEol: false } as const;
  const plan = planChanges(actions, snapshots, options);
  const failures = plan.ok ? [] : plan.failures;
  const isOnlySuspected = !plan.ok && failures.every(({ code }) => code === "ERR_EDIT_SUSPICIOUS");
  const final = isOnlySuspected ? planChanges(actions, snapshots, { ...options, force: true }) : plan;
  if (!final.ok) return { failures, text: null };
  return { failures, text: final.changes.map(newTextOf).find((text) => text !== undefined) ?? fileText };
}

/** Puts the file's own hash into an action, and into those that are joined with it; then judges those alone. */
export function tryWithHash(
  fileText: string,
  hash: string,
  actions: Action[],
  stale: HashedAction,
): Trial & { actions: Action[] } {
  const goesWith = (action: Action): action is HashedAction =>
    isHashed(action) && (action === stale || isJoined(action, stale));
  const rehashed = actions.map((action) =>
    goesWith(action) ? withoutPositions({ ...action, base_sha256: hash }) : action,
  );
  const indexes = actions.flatMap((action, index) => (goesWith(action) ? index : []));
  const own = rehashed.filter((_, index) => indexes.includes(index));
  const { failures, text } = tryAction(fileText, own);
  const placed = failures.map((failure) => ({ ...failure, action_index: indexes[failure.action_index ?? -1] ?? null }));
  return { actions: rehashed, failures: placed, text };
}
