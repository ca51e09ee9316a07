// A session as a page or a terminal shows it: plain JSON, without the texts of files and prompts.

import type { FileChange } from "../../engine/change";
import type { Failure } from "../../engine/failure";
import type { Problem } from "../../protocol/result";
import { totalUsage, type Usage } from "../../protocol/usage";
import { cleanMemoryPatch, memoryText } from "../../research/memory";
import type { ContextReport } from "../../run/context/context-report";
import { describeRequest, unansweredRequests } from "../../run/context-rounds";
import { endingOf } from "../../run/ending";
import { finalFiles, ownFiles } from "../../run/preview";
import { promptText } from "../../run/prompts/build-prompt";
import { describeReview, summaryOf } from "../../run/review";
import {
  type AttemptKind,
  type CheckOutcome,
  type Mode,
  outcomeOf,
  protocolsTried,
  type Recovery,
  type RunEvent,
  type RunState,
  type Waiting,
} from "../../run/run-state";
import type { Host } from "../../runner/host";
import { readHistory } from "../../workspace/transaction/undo";
import { changedSince } from "../context/read-for-prompt";
import { checkFor } from "../moves/check-request";
import type { PreviewTicket } from "../moves/decide";
import { cutFilesOf, type FollowUp, followUpsOf } from "../moves/follow-up";
import { type Progress, progressOf } from "../moves/jobs";
import { isQuestionOnly, standingPlan } from "../moves/open-request";
import { lastPreviewed } from "../moves/session-draft";
import { isKeptAsNote } from "../research/research-moves";
import { blockerFor, suggestedQuery } from "../research/research-steps";
import { undoneTest } from "../store/history";
import { isBusy, latestRun, runStepsOf } from "../store/load-session";
import type { ResearchStep, RunStep, Session } from "../store/session";
import { type DraftView, viewDraft } from "./draft-view";

export interface RunView {
  type: "run";
  id: string;
  created_at: string;
  message: string;
  goal: string;
  mode: Mode;
  opening: RunState["start"]["opening"];
  outcome: ReturnType<typeof outcomeOf>;
  waits_for: Waiting["for"];
  duration_ms: number;
  model: string | null;
  scripted: boolean;
  summary: string;
  /** A PLAN run that answered a question, or that is about to. */
  is_answer: boolean;
  /** For the latest step: about how much context would hold its cut files whole, if asking again can help. */
  whole_chars: number | null;
  /** What the model still wanted to see when its rounds ran out. */
  unanswered: string[];
  /** A later run has taken over, and its change has stayed in the draft. */
  is_drafted: boolean;
  /** It discarded the draft, and that can still be taken back. */
  can_restore: boolean;
  usage: Usage | null;
  /** The reply's own summary, where the user has changed what it describes. */
  proposed_summary: string | null;
  error: Problem | null;
  warnings: string[];
  recovered_by: Recovery | null;
  protocol_attempts: string[];
  events: RunEvent[];
  attempts: { kind: AttemptKind; protocol: number; failures: Failure[] }[];
  /** The files whose fresh hash a repair was given. */
  injected_paths: string[];
  /** What the latest prompt held, and what was cut. */
  context: ContextReport | null;
  /** The picked files that the user has dropped. */
  dropped: string[];
  /** The whole draft where it waits or was written. Otherwise what this run did to the draft. */
  files: FileChange[];
  check: Omit<CheckOutcome, "rewritten"> | null;
  kept: string[];
  /** What became of the files, where the outcome alone would mislead. */
  ending: string | null;
  is_undone: boolean;
  memory: { text: string; status: "offered" | "stored" | "dismissed" } | null;
}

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
  | { type: "preview"; ticket: PreviewTicket }
  | { type: "choice"; choices: FollowUp[] };

export interface SessionView {
  id: string;
  title: string;
  steps: (RunView | ResearchView)[];
  is_busy: boolean;
  progress: Progress | null;
  /** The run that `pending` and `research_offer` are about. */
  latest_run_id: string | null;
  pending: Pending | null;
  /** It can be worked on, applied or discarded beside whatever else is pending, unless a run is under way. */
  draft: DraftView | null;
  /** The session's check. */
  check: string | null;
  research_offer: { query: string; blocker: Problem | null } | null;
  /** The runs that Undo and Redo would act on. They may belong to another session. */
  undo_id: string | null;
  redo_id: string | null;
}

export function viewSession(host: Host, session: Session): SessionView {
  const latest = latestRun(session);
  const is_busy = isBusy(session);
  const { applied, undone } = readHistory(host.workspace);
  const isUndone = undoneTest(host.workspace);
  const isResearched = session.steps.some(
    (step) => step.type === "research" && step.for_run === latest?.id && step.answer,
  );
  const query = latest && !is_busy && !isResearched ? suggestedQuery(latest) : null;
  const draft = is_busy || (latest && outcomeOf(latest.run.state) === "running") ? null : viewDraft(host, session);
  const shown = session.steps.filter((step) => !(step.type === "run" && step.is_hidden));
  return {
    id: session.id,
    title: session.title,
    steps: shown.map((step) =>
      step.type === "run"
        ? viewRun(session, step, step === shown.at(-1), isUndone(step))
        : viewResearch(host, session, step),
    ),
    is_busy,
    progress: progressOf(session.id),
    latest_run_id: latest?.id ?? null,
    pending: latest && !is_busy ? pendingOf(host, session, latest, draft) : null,
    draft,
    check: latest ? checkFor(host, session, latest) : null,
    research_offer: latest && query ? { query, blocker: blockerFor(host, latest) } : null,
    undo_id: applied.at(-1) ?? null,
    redo_id: undone.at(-1) ?? null,
  };
}

function pendingOf(host: Host, session: Session, step: RunStep, draft: DraftView | null): Pending | null {
  const { workspace } = host;
  const { state } = step.run;
  const outcome = outcomeOf(state);
  if (state.waiting.for === "context") return { type: "check", command: checkFor(host, session, step) ?? "" };
  if (outcome === "running") return pasteOf(state);
  if (outcome === "previewed" && draft) return { type: "preview", ticket: draft.ticket };
  const choices = followUpsOf(session)?.choices;
  const plan = standingPlan(session);
  if (plan && (plan === step || !choices)) {
    // With a draft, OK reads the files again in any case.
    const changed_files = draft ? [] : changedSince({ workspace }, plan.run.state.context);
    return { type: "plan", changed_files, ...(plan !== step && { is_earlier: true }) };
  }
  return choices ? { type: "choice", choices } : null;
}

function pasteOf({ attempts }: RunState): Pending | null {
  const attempt = attempts.at(-1);
  if (!attempt?.prompt) return null;
  const { messages, news } = attempt.prompt;
  return {
    type: "paste",
    attempt: attempts.length - 1,
    kind: attempt.kind,
    full_chars: promptText(messages).length,
    news_chars: news?.length ?? null,
  };
}

function viewRun(session: Session, step: RunStep, isLast: boolean, is_undone: boolean): RunView {
  const { id, created_at, model, scripted, state } = step.run;
  const patch = cleanMemoryPatch(state.reply?.memory_patch);
  const { rewritten: _, ...check } = state.check ?? { rewritten: [] };
  return {
    type: "run",
    id,
    created_at,
    message: step.message,
    goal: state.start.goal,
    mode: state.start.mode,
    opening: state.start.opening,
    outcome: outcomeOf(state),
    waits_for: state.waiting.for,
    duration_ms: state.busy_ms,
    model,
    scripted,
    summary: summaryOf(state),
    proposed_summary: describeReview(state) && (state.reply?.summary ?? ""),
    is_answer: isQuestionOnly(step),
    whole_chars: isLast ? (cutFilesOf(step)?.chars ?? null) : null,
    unanswered: unansweredRequests(state).map(describeRequest),
    is_drafted: outcomeOf(state) === "discarded" && state.preview !== null && !step.ends_draft,
    can_restore: step.ends_draft === true && step === lastPreviewed(session),
    usage: totalUsage(state.attempts.map(({ usage }) => usage)),
    error: state.error,
    warnings: state.warnings,
    recovered_by: state.recovered_by,
    protocol_attempts: protocolsTried(state),
    events: state.events,
    attempts: state.attempts.map(({ kind, protocol, failures }) => ({ kind, protocol, failures })),
    injected_paths: state.injected_paths,
    context: state.attempts.findLast(({ prompt }) => prompt)?.prompt?.report ?? null,
    dropped: step.wishes.dropped ?? [],
    files: state.waiting.for === "decision" ? finalFiles(state) : ownFiles(state),
    check: "command" in check ? check : null,
    kept: state.kept,
    ending: endingOf(state),
    is_undone,
    memory: patch && { text: memoryText(patch.project), status: step.memory ?? "offered" },
  };
}

function viewResearch({ workspace }: Host, session: Session, step: ResearchStep): ResearchView {
  const { type, id, created_at, query, status, answer, error, is_automatic } = step;
  const isUsed = runStepsOf(session).some(({ wishes }) => wishes.research?.trace_id === id);
  const otherwise = isUsed ? "used" : "unused";
  const use = session.reference === id ? "next_request" : otherwise;
  return {
    type,
    id,
    created_at,
    query,
    status,
    answer,
    error,
    is_kept: isKeptAsNote(workspace, step),
    is_automatic,
    scripted: step.script !== null,
    use,
  };
}
