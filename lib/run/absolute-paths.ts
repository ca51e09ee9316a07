// Models copy whole paths from stack traces, or write `/src/a.js`. Only the runner can tell what such a path means.

import type { Failure } from "../engine/failure";
import { targetsOf } from "../engine/plan/plan-changes";
import { destinationOf } from "../protocol/action-kinds";
import type { Action } from "../protocol/reply";
import { askAgainOrStop } from "./ask-again";
import { beginDerivedAttempt, warn } from "./change-state";
import { chooseRecovery } from "./recovery-policy";
import { lastAttempt, type RunState } from "./run-state";

const MAX_NAMED_PATHS = 3;

/** The paths of a run's latest actions, as the reply wrote them. */
export function writtenPaths(run: RunState): string[] {
  const actions = lastAttempt(run).actions ?? [];
  return actions.flatMap((action) => [action.path, destinationOf(action)]).filter((path) => path !== null);
}

/** After an attempt that failed on absolute paths: judge it again with what they mean, or have the model mend them. */
export function repairPaths(run: RunState, meanings: Map<string, string>): void {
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
