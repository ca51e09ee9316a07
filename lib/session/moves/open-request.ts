// A request lasts over several runs: its plan, revisions, questions about it, its change and the repairs of that.

import { answeredPrompt } from "../../run/prompts/build-prompt";
import { outcomeOf } from "../../run/run-state";
import { saysNoChanges } from "../../run/take-reply";
import { runStepsOf } from "../store/load-session";
import type { RunStep, Session } from "../store/session";
import { draftStepOf } from "./session-draft";

/** Whether a PLAN run gave an answer, which leaves nothing to carry out. */
export function isAnswer({ is_question, run: { state } }: RunStep): boolean {
  if (outcomeOf(state) !== "planned" || !state.reply) return false;
  return saysNoChanges(state.reply) || (is_question === true && !/^\s*PLAN:/.test(state.reply.summary));
}

/** A question that led to no plan. */
export function isQuestionOnly(step: RunStep): boolean {
  return isAnswer(step) || (step.is_question === true && outcomeOf(step.run.state) !== "planned");
}

/** Stopped before it had proposed anything. */
function isCancelled({ run: { state } }: RunStep): boolean {
  return outcomeOf(state) === "discarded" && state.preview === null;
}

/** Running the check alone is no part of a request, and nor is typing in the draft. */
export function latestAsked(session: Session): RunStep | undefined {
  return runStepsOf(session).findLast(({ run, is_hidden }) => run.state.start.opening !== "check" && !is_hidden);
}

/** The first run that passes a test, from one run back through those that it follows. */
function findAncestor(session: Session, id: string | undefined, test: (step: RunStep) => boolean): RunStep | undefined {
  const steps = runStepsOf(session).reverse();
  let wanted = id;
  for (const step of steps) {
    if (step.id !== wanted) continue;
    if (test(step)) return step;
    wanted = step.follows;
  }
  return undefined;
}

/** The run whose request the next message adds to. A question or a cancelled run leaves the one before it open. */
export function openRequest(session: Session): RunStep | undefined {
  const latest = latestAsked(session);
  const step = findAncestor(session, latest?.id, (each) => !isCancelled(each) && !isQuestionOnly(each));
  if (!step) return undefined;
  const outcome = outcomeOf(step.run.state);
  const isDone = outcome === "applied" || outcome === "no_changes" || step.ends_draft;
  return isDone && !draftStepOf(session) ? undefined : step;
}

/** The plan that OK would carry out. It stands until a change has been proposed for it. */
export function standingPlan(session: Session): RunStep | undefined {
  const open = openRequest(session);
  const proposedNothing = ({ run: { state } }: RunStep): boolean =>
    state.start.mode === "apply" &&
    state.preview === null &&
    ["failed", "interrupted", "discarded"].includes(outcomeOf(state));
  const step = findAncestor(session, open?.id, (each) => !proposedNothing(each));
  const isPlan = step && outcomeOf(step.run.state) === "planned" && !isAnswer(step);
  return isPlan && step.run.state.start.goal === open?.run.state.start.goal ? step : undefined;
}

/** The run whose prompt and context a run goes on from. */
export function followedRun(session: Session, { follows }: RunStep): RunStep | undefined {
  return findAncestor(session, follows, (step) => !isCancelled(step) && answeredPrompt(step.run.state) !== null);
}
