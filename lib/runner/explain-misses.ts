import { mayHaveOrigin, type PastAttempt, withOrigins } from "../engine/origin/find-origin";
import type { Attempt, RunState } from "../run/run-state";
import { sessionHistoryOf } from "../traces/session-history";
import { linesShown, type Run } from "../traces/trace-of-run";
import type { Workspace } from "../workspace/workspace";

/** The run's state with the origins of the misses that are new since `before`. They feed prompts, and decide nothing. */
export function explainMisses(workspace: Workspace, run: Run, before: RunState): RunState {
  const { id, session_id, created_at, state } = run;
  const index = state.attempts.findIndex(
    ({ failures }, at) => failures !== before.attempts[at]?.failures && failures.some(mayHaveOrigin),
  );
  const attempt = state.attempts[index];
  if (!attempt) return state;

  const earlier = sessionHistoryOf(workspace, { trace_id: id, session_id, created_at });
  const own = state.attempts.slice(0, index).map((each) => pastAttemptOf(id, each));
  const past = pastAttemptOf(id, attempt);
  const failures = withOrigins(
    {
      ...past,
      texts: new Map([...state.context.files.map(({ path, text }) => [path, text] as const), ...past.texts]),
      failures: attempt.failures,
      shown: (path) => linesShown(state.attempts.slice(0, index + 1), path),
    },
    [...earlier, ...own],
  );
  return { ...state, attempts: state.attempts.with(index, { ...attempt, failures }) };
}

function pastAttemptOf(trace_id: string, { actions, snapshots, failures }: Attempt): PastAttempt {
  const texts = Object.entries(snapshots).flatMap(([path, { entry }]) =>
    entry.type === "text" ? [[path, entry.text] as const] : [],
  );
  return { trace_id, actions: actions ?? [], texts: new Map(texts), landed: false, failures };
}
