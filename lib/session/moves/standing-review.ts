// The user's unticks and hand edits hold for each later proposal, until a change is applied or they discard it.
import { lastReview, repeatReview } from "../../run/review";
import { outcomeOf, type RunInput, type RunState } from "../../run/run-state";
import { runStepsOf } from "../store/load-session";
import type { RunStep, Session } from "../store/session";

/** For a run that is about to start: the step whose review still holds. */
export function reviewedStepId(session: Session): string | undefined {
  const latest = runStepsOf(session).at(-1);
  if (!latest) return undefined;
  const { state } = latest.run;
  const outcome = outcomeOf(state);
  if (outcome === "applied" || (outcome === "discarded" && state.preview)) return undefined;
  return lastReview(state) ? latest.id : latest.reviewed_in;
}

/** The input that repeats the standing review on a new proposal, if there is anything to repeat. */
export function repeatStandingReview(session: Session, step: RunStep, state: RunState): RunInput | null {
  const earlier = runStepsOf(session).find(({ id }) => id === step.reviewed_in);
  const review = lastReview(state) ?? (earlier && lastReview(earlier.run.state));
  return review ? repeatReview(state, review) : null;
}
