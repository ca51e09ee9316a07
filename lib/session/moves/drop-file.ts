import { refuse, succeed } from "../../protocol/result";
import { lastAttempt, type RunState } from "../../run/run-state";
import { atLatestRun } from "../store/load-session";
import type { RunStep } from "../store/session";
import { writeStep } from "../store/session-store";
import { announceChange } from "./jobs";
import { perform, type Started } from "./perform";

/** Keeps a picked file out of the session's later prompts, and out of one that still waits to be copied. */
export const dropFile = atLatestRun((host, session, step, path: string): Started => {
  const { wishes, run } = step;
  if (!run.state.context.files.some((file) => file.path === path && file.origin === "found")) {
    return refuse("ERR_BAD_INPUT", `${path} is not among the files that were picked for this request.`);
  }
  const changed: RunStep = {
    ...step,
    wishes: { ...wishes, dropped: [...(wishes.dropped ?? []), path] },
    run: { ...run, state: stateWithout(run.state, path) },
  };
  if (run.state.waiting.for === "reply") return perform(host, session, changed);
  const saved = writeStep(host.workspace, session.id, changed);
  announceChange(session.id);
  return saved.ok ? succeed({ session_id: session.id, step_id: step.id }) : saved;
});

function stateWithout(state: RunState, dropped: string): RunState {
  const isKept = ({ path }: { path: string }): boolean => path !== dropped;
  const searches = state.context.searches.map((search) => ({ ...search, excerpts: search.excerpts?.filter(isKept) }));
  const context = { ...state.context, files: state.context.files.filter(isKept), searches };
  // A prompt that has had its reply is a record of what was sent.
  if (state.waiting.for !== "reply") return { ...state, context };
  const attempts = state.attempts.with(-1, { ...lastAttempt(state), prompt: null });
  const inputs = state.inputs.map((input) =>
    input.type === "context" && attempts.length === 1 ? { ...input, context } : input,
  );
  return { ...state, context, attempts, inputs };
}
