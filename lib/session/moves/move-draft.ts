import { currentReview } from "../../run/review";
import type { RunInput } from "../../run/run-state";
import type { Host } from "../../runner/host";
import type { RunStep, Session } from "../store/session";
import { newRunStep } from "./new-run-step";
import { latestAsked } from "./open-request";
import { perform, type Started } from "./perform";

interface DraftMove {
  /** What the conversation shows, if the move needs a step of its own. */
  message: string;
  input?: RunInput;
  skipsCheck?: boolean;
}

/**
 * Gives an input to the run that holds the draft. If that run has ended, such as by a question or a failed check, a new
 * one previews the draft again with the user's revisions, and then takes the input.
 */
export function moveDraft(host: Host, session: Session, holder: RunStep, move: DraftMove): Started {
  const { message, input, skipsCheck } = move;
  const { run, wishes } = holder;
  const isSaving = input?.type === "revise";
  const ends_draft = input?.type === "discard" || undefined;
  if (run.state.waiting.for === "decision") {
    const shown = holder.is_hidden && !isSaving && { is_hidden: undefined, message };
    const step = { ...holder, ...shown, ends_draft, skips_check: skipsCheck ?? holder.skips_check };
    return perform(host, session, step, { input, isSaving });
  }
  const step = newRunStep(host, session, {
    message,
    start: { goal: run.state.start.goal, opening: "draft", on_damage: undefined },
    picks: wishes.picks,
    follows: latestAsked(session)?.id,
    takenFrom: run,
    skipsCheck,
  });
  const revisions = currentReview(run.state)?.revisions ?? [];
  const decisions = [
    ...(revisions.length > 0 && !isSaving ? [{ type: "revise", revisions } as const] : []),
    ...(input ? [input] : []),
  ];
  const reopened = { ...step, draft_from: holder.id, ends_draft, is_hidden: isSaving || undefined };
  return perform(host, session, reopened, { decisions, isSaving });
}
