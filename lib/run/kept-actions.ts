// A repair sends only the files that failed. The other actions of the refused reply are judged again beside it.
import { ACTION_KINDS } from "../protocol/action-kinds";
import { normalizePath } from "../protocol/paths";
import type { Action } from "../protocol/reply";
import { isFormatFault } from "./recovery-policy";
import type { Attempt, RunState } from "./run-state";

/** The attempt that is being repaired. It stays so while the model asks for context, or gets its format wrong. */
export function refusedAttempt({ attempts }: RunState): Attempt | undefined {
  return attempts.findLast(({ failures: [first] }) => first && !isFormatFault(first.code));
}

/** Whether a run's preview holds more than its last reply: an earlier turn, or a choice of the user's. */
export function holdsMoreThanReply({ preview, inputs }: RunState): boolean {
  return preview !== null && inputs.some((input) => input.type === "revise" || (input.type === "files" && input.draft));
}

/** The indexes of the refused attempt's actions that a repair need not send again. */
export function keptActions(run: RunState): number[] {
  const refused = refusedAttempt(run);
  const actions = refused?.actions ?? [];
  // What was previewed is in the draft.
  if (!refused || (refused.kind === "write" && holdsMoreThanReply(run))) return [];
  const failed = refused.failures.map(({ action_index, code }) =>
    code === "ERR_ACTION_CONFLICT" ? undefined : actions[action_index ?? -1],
  );
  return actions.flatMap((action, index) => (failed.every((other) => other && !replaces(other, action)) ? index : []));
}

/** A repair's actions, after those kept ones that it does not send anew. */
export function withKeptActions(run: RunState, sent: Action[], indexes: number[]): Action[] {
  const refused = refusedAttempt(run)?.actions ?? [];
  const kept = indexes.flatMap((index) => refused[index] ?? []);
  return [...kept.filter((action) => !sent.some((other) => replaces(other, action))), ...sent];
}

/** An edit of a file and its move stand side by side. */
function replaces(next: Action, earlier: Action): boolean {
  const ops = [next, earlier].map(({ kind }) => ACTION_KINDS[kind].op);
  const [first, second] = [next, earlier].map(({ path }) => normalizePath(path));
  const isSamePath = first?.ok && second?.ok ? first.value === second.value : next.path === earlier.path;
  return isSamePath && !(ops.includes("move") && ops.includes("write"));
}
