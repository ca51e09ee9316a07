import type { Damage } from "../../engine/damage";
import type { Problem } from "../../protocol/result";
import { doubtTest, retypedFiles } from "../../run/doubts";
import { previewedFiles } from "../../run/preview";
import { promptText } from "../../run/prompts/build-prompt";
import { type AttemptKind, outcomeOf, type RunState } from "../../run/run-state";
import type { Host } from "../../runner/host";
import { changedSince } from "../context/read-for-prompt";
import { changesToCheck } from "../moves/check-definition";
import { checkFor } from "../moves/check-request";
import { type PreviewTicket, ticketOf } from "../moves/decide";
import { type FollowUp, followUpsOf } from "../moves/follow-up";
import { standingPlan } from "../moves/open-request";
import { draftStates, draftStepOf } from "../moves/session-draft";
import { blockerFor, suggestedQuery } from "../research/research-steps";
import { isBusy, latestRun } from "../store/load-session";
import type { ResearchStep, RunStep, Session } from "../store/session";

export type ResearchView = Pick<
  ResearchStep,
  "type" | "id" | "created_at" | "query" | "status" | "answer" | "error" | "is_kept" | "is_automatic"
> & { scripted: boolean; use: "unused" | "next_request" | "used" };

/** What the latest run is waiting for the user to do. */
export type Pending =
  /** `is_earlier`: a question or a cancelled run has come since the plan. */
  | { type: "plan"; changed_files: string[]; is_earlier?: true }
  | { type: "paste"; attempt: number; kind: AttemptKind; full_chars: number; news_chars: number | null }
  /** The model asks for the check to be run. */
  | { type: "check"; command: string }
  | { type: "preview" }
  | { type: "choice"; choices: FollowUp[] };

export interface DraftView {
  /** The run that holds it. */
  run_id: string;
  ticket: PreviewTicket;
  damage: Damage[];
  /** Besides its damage, the reasons why somebody should read it before it is written. */
  doubts: string[];
  /** This very change has failed the check. */
  has_failed: boolean;
}

export interface SessionView {
  id: string;
  is_busy: boolean;
  /** The run that `pending` and `research_offer` are about. */
  latest_run_id: string | null;
  pending: Pending | null;
  /** It can be worked on, applied or discarded beside whatever else is pending, unless a run is under way. */
  draft: DraftView | null;
  /** The session's check. */
  check: string | null;
  research_offer: { query: string; blocker: Problem | null } | null;
}

export function viewSession(host: Host, session: Session): SessionView {
  const latest = latestRun(session);
  const is_busy = isBusy(session);
  const idle = is_busy ? undefined : latest;
  const isResearched = session.steps.some(
    (step) => step.type === "research" && step.for_run === idle?.id && step.answer,
  );
  const query = idle && !isResearched && suggestedQuery(idle);
  const draft = idle && outcomeOf(idle.run.state) !== "running" ? viewDraft(host, session) : null;
  return {
    id: session.id,
    is_busy,
    latest_run_id: latest?.id ?? null,
    pending: idle ? pendingOf(host, session, idle, draft) : null,
    draft,
    check: latest ? checkFor(host, session, latest) : null,
    research_offer: query ? { query, blocker: blockerFor(host, idle) } : null,
  };
}

function pendingOf(host: Host, session: Session, step: RunStep, draft: DraftView | null): Pending | null {
  const { state } = step.run;
  const outcome = outcomeOf(state);
  if (state.waiting.for === "context") return { type: "check", command: checkFor(host, session, step) ?? "" };
  if (outcome === "running") return pasteOf(state);
  if (outcome === "previewed" && draft) return { type: "preview" };
  const choices = followUpsOf(session);
  const plan = standingPlan(session);
  if (plan && (plan === step || choices.length === 0)) {
    // With a draft, OK reads the files again in any case.
    const changed_files = draft ? [] : changedSince(host, plan.run.state.context);
    return { type: "plan", changed_files, ...(plan !== step && { is_earlier: true }) };
  }
  return choices.length > 0 ? { type: "choice", choices } : null;
}

function pasteOf({ attempts }: RunState): Pending | null {
  const { kind, prompt } = attempts.at(-1) ?? {};
  if (!kind || !prompt) return null;
  const [full_chars, news_chars] = [promptText(prompt.messages).length, prompt.news?.length ?? null];
  return { type: "paste", attempt: attempts.length - 1, kind, full_chars, news_chars };
}

function viewDraft(host: Host, session: Session): DraftView | null {
  const step = draftStepOf(session);
  const { state } = step?.run ?? {};
  if (!step || !state?.preview) return null;
  const ticket = ticketOf(host, session, step);
  const states = draftStates(session, step);
  const lastTurn = states.find(({ attempts }) => attempts.some(({ reply }) => reply !== null));
  const cutPrompt = states.flatMap(({ warnings }) => warnings).find(doubtTest(states, "cut_prompt"));
  const doubts = [
    ...retypedFiles(state.preview, states).values(),
    ...(cutPrompt ? [cutPrompt] : []),
    ...(lastTurn?.warnings.filter(doubtTest(states, "left_out")) ?? []),
    ...(ticket.check ? changesToCheck(host.workspace, ticket.check, state.preview) : []).map(
      (path) => `This change alters what the check runs, in \`${path}\`, so a pass may mean nothing.`,
    ),
  ];
  const failed = states.find((each) => outcomeOf(each) === "rolled_back" && !each.check?.cancelled);
  const has_failed = failed !== undefined && resultOf(failed) === resultOf(state);
  return { run_id: step.id, ticket, damage: state.damage ?? [], doubts, has_failed };
}

function resultOf(state: RunState): string {
  const files = previewedFiles(state).map(({ path, to, sha256_after }) => [path, to, sha256_after]);
  return JSON.stringify(files.sort());
}
