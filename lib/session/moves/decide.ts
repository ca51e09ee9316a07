// The user's answers to a run that is waiting for them.

import { newTextOf, pathsOfChange } from "../../engine/change";
import { type Revision, withRevisions } from "../../engine/plan/revise";
import { type Result, refuse, succeed } from "../../protocol/result";
import { sha256 } from "../../protocol/sha256";
import { applyMemoryPatch, cleanMemoryPatch } from "../../research/memory";
import { accepts } from "../../run/advance";
import { planRevisions } from "../../run/judge-actions";
import { previewedFiles } from "../../run/preview";
import { choiceIn, currentReview } from "../../run/review";
import { lastAttempt, outcomeOf, type RunInput, type RunState } from "../../run/run-state";
import type { Host } from "../../runner/host";
import { replyInput } from "../../runner/reply-source";
import { chooseCheck } from "../../workspace/check/check-choice";
import { confirmWorkspace } from "../../workspace/workspace";
import { atLatestRun, atStep, latestRun, loadIdleSession, MOVED_ON } from "../store/load-session";
import type { RunStep, Session } from "../store/session";
import { writeSessionRecord, writeStep } from "../store/session-store";
import { allowAlways, checkFor } from "./check-request";
import { newRunStep } from "./new-run-step";
import { latestAsked } from "./open-request";
import { perform, type Started } from "./perform";
import { draftStepOf, lastPreviewed } from "./session-draft";

/** Names one state of the draft, as the user saw it. */
export interface PreviewTicket {
  workspace_id: string;
  session_id: string;
  /** The session's latest run. */
  run_id: string;
  /** Of exactly what would be written over exactly what, so that no other diff can be meant. */
  digest: string;
  /** Of the proposal that unticks and hand edits start from. It stays the same while the user works. */
  proposal: string;
  /** The check that was shown beside Apply. */
  check: string | null;
}

type CheckAnswer = "once" | "always" | "no";

interface DraftMove {
  /** What the conversation shows, if the move needs a step of its own. */
  message: string;
  input?: RunInput;
  skipsCheck?: boolean;
}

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
  return saved.ok ? succeed({ session_id: session.id, step_id: step.id }) : saved;
});

/** The ticket for the draft that a step holds. */
export function ticketOf(host: Host, session: Session, step: RunStep): PreviewTicket {
  const { state } = step.run;
  const proposed = currentReview(state)?.proposal.changes ?? [];
  return {
    workspace_id: host.workspace.id,
    session_id: session.id,
    run_id: latestRun(session)?.id ?? step.id,
    digest: sha256(JSON.stringify([state.attempts.length, state.waiting.for, previewedFiles(state)])),
    proposal: sha256(JSON.stringify(proposed.map((change) => [change.op, pathsOfChange(change), newTextOf(change)]))),
    check: step.skips_check && state.waiting.for === "decision" ? null : checkFor(host, session, step),
  };
}

/** Writes the very diff that the ticket names. It works once. */
export function acceptPreview(host: Host, ticket: PreviewTicket): Started {
  const loaded = loadDraft(host, ticket);
  if (!loaded.ok) return loaded;
  const { session, step, now } = loaded.value;
  if (now.digest !== ticket.digest || now.run_id !== ticket.run_id) return MOVED_ON;
  if (now.check !== ticket.check) {
    return refuse(
      "ERR_PREVIEW_STALE",
      "The check command has changed since this was shown. Look at it, then apply again.",
    );
  }
  if (step.run.state.preview?.changes.length === 0) {
    return refuse("ERR_BAD_INPUT", "Nothing is left to apply. Tick something again, or discard the draft.");
  }
  return moveDraft(host, session, { message: "Apply the draft", input: { type: "accept" } });
}

/**
 * Stores unticks and hand edits in the draft. Each takes the place of its file's last one, so tabs can share the work.
 * `seen` are the stored revisions that these started from, so that no tab writes over another's unawares.
 */
export function revisePreview(host: Host, ticket: PreviewTicket, changed: Revision[], seen?: Revision[]): Started {
  const loaded = loadDraft(host, ticket);
  if (!loaded.ok) return loaded;
  const { session, step, now } = loaded.value;
  if (now.proposal !== ticket.proposal) return MOVED_ON;
  const held = currentReview(step.run.state)?.revisions ?? [];
  const revisions = withRevisions(held, changed);
  const clash = changed.find(({ path }) =>
    [seen ?? held, revisions].every((own) => choiceIn(own, path) !== choiceIn(held, path)),
  );
  if (clash)
    return refuse("ERR_PREVIEW_STALE", `Another tab has changed ${clash.path} meanwhile, so this was not saved.`);
  const revised = planRevisions(step.run.state, revisions);
  if (!revised.ok) return revised;
  return moveDraft(host, session, { message: "Edit the draft", input: { type: "revise", revisions } });
}

function loadDraft(host: Host, ticket: PreviewTicket): Result<{ session: Session; step: RunStep; now: PreviewTicket }> {
  const shown = confirmWorkspace(host.workspace, ticket.workspace_id);
  const session = shown.ok ? loadIdleSession(host, ticket.session_id) : shown;
  if (!session.ok) return session;
  const step = draftStepOf(session.value);
  return step ? succeed({ session: session.value, step, now: ticketOf(host, session.value, step) }) : MOVED_ON;
}

/** Stops a run that waits for a pasted reply or for the check, which keeps the draft. Otherwise it discards the draft. */
export const discardRun = atLatestRun((host, session, step): Started => {
  const input = { type: "discard" } as const;
  if (outcomeOf(step.run.state) === "running") return perform(host, session, step, { input });
  return moveDraft(host, session, { message: "Discard the draft", input });
});

/** Takes back a discard. */
export const restoreDraft = atLatestRun((host, session): Started => {
  const holder = lastPreviewed(session);
  return holder?.ends_draft ? moveDraft(host, session, { message: "Restore the draft" }, holder) : MOVED_ON;
});

/** The user's answer to a model that asks for the check. `command` is the one that they were shown. */
export const answerCheck = atLatestRun((host, session, step, command: string, answer: CheckAnswer): Started => {
  if (step.run.state.waiting.for !== "context" || (checkFor(host, session, step) ?? "") !== command) return MOVED_ON;
  const allowed = answer === "always" ? allowAlways(host.workspace, command) : null;
  return allowed && !allowed.ok ? allowed : perform(host, session, step, { mayCheck: answer !== "no" });
});

/** Chooses the workspace's check, in place of any that the session was given. */
export function setSessionCheck(host: Host, sessionId: string, command: string | null): Result<void> {
  const session = loadIdleSession(host, sessionId);
  if (!session.ok) return session;
  const chosen = chooseCheck(host.workspace, command);
  return chosen.ok ? writeSessionRecord(host.workspace, { ...session.value, check: undefined }) : chosen;
}

/** Previews a damaged change as it is, where the run waits for a pasted mend. */
export const skipMend = atLatestRun((host, session, step): Started => {
  const mayBeSkipped = step.run.state.unmended !== undefined && accepts(step.run.state, "skip_mend");
  return mayBeSkipped ? perform(host, session, step, { input: { type: "skip_mend" } }) : MOVED_ON;
});

/** The reply from the user's chat. `attempt` is the index of the attempt whose prompt it answers. */
export const pasteReply = atLatestRun((host, session, step, attempt: number, text: string): Started => {
  if (text.trim() === "") return refuse("ERR_BAD_INPUT", "Paste the chat's reply first.");
  const { state } = step.run;
  if (state.waiting.for !== "reply" || attempt !== state.attempts.length - 1) return MOVED_ON;
  const seen = lastAttempt(state).prompt?.digests ?? [];
  return perform(host, { ...session, seen }, step, { input: replyInput(state, text) });
});

/** Stores a reply's `memory_patch`, or dismisses it. */
export const decideMemory = atStep(({ workspace }, session, step, store: boolean): Result<void> => {
  const patch = step.type === "run" && step.memory === null && cleanMemoryPatch(step.run.state.reply?.memory_patch);
  if (!patch) return MOVED_ON;
  const stored = store ? applyMemoryPatch(workspace, patch) : null;
  if (stored && !stored.ok) return stored;
  return writeStep(workspace, session.id, { ...step, memory: store ? "stored" : "dismissed" });
});

/**
 * Gives an input to the run that holds the draft. If that run has ended, such as by a question or a failed check, a new
 * one previews the draft again with the user's revisions, and then takes the input.
 */
export function moveDraft(host: Host, session: Session, move: DraftMove, holder = draftStepOf(session)): Started {
  if (!holder) return MOVED_ON;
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
    skips_check: skipsCheck,
  });
  const revisions = currentReview(run.state)?.revisions ?? [];
  const decisions = [
    ...(revisions.length > 0 && !isSaving ? [{ type: "revise", revisions } as const] : []),
    ...(input ? [input] : []),
  ];
  const reopened = { ...step, draft_from: holder.id, ends_draft, is_hidden: isSaving || undefined };
  return perform(host, session, reopened, { decisions, isSaving });
}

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
