// What the session page is sent on every change. Diffs and diagnoses stay behind, and are fetched when they are opened.

import { stripVTControlCharacters } from "node:util";
import { type FileChange, finalPathOf } from "../../engine/change";
import type { Failure } from "../../engine/failure";
import type { Revision } from "../../engine/plan/revise";
import { countChangedLines } from "../../engine/text/hunks";
import { hasModel } from "../../model/endpoint";
import { type Result, succeed } from "../../protocol/result";
import { cleanMemoryPatch, memoryText } from "../../research/memory";
import { researchBlocker } from "../../research/tavily";
import { endingOf } from "../../run/for-people";
import { filesOf, ownFiles, previewedFiles } from "../../run/preview";
import { currentReview, describeReview, summaryOf } from "../../run/review";
import { type Attempt, latestReport, outcomeOf, protocolsTried } from "../../run/run-state";
import { describeRequest, unansweredRequests } from "../../run/take-reply";
import { type Host, scriptNamed } from "../../runner/host";
import { readTrace } from "../../traces/read-trace";
import { suggestChecks } from "../../workspace/check/check-choice";
import { readHistory } from "../../workspace/transaction/undo";
import type { Workspace } from "../../workspace/workspace";
import { isAlwaysAllowed } from "../moves/check-request";
import { cutFilesOf, FOLLOW_UPS, type FollowUp } from "../moves/follow-up";
import { type Progress, progressOf } from "../moves/jobs";
import { isQuestionOnly } from "../moves/open-request";
import { draftHistory, draftStepOf, lastPreviewed } from "../moves/session-draft";
import { isKeptAsNote } from "../research/research-moves";
import { undoneTest } from "../store/history";
import { loadSession, runStepsOf, shownSteps } from "../store/load-session";
import type { ResearchStep, RunStep, Session } from "../store/session";
import { type DraftView, type ResearchView, type SessionView, viewSession } from "./session-view";
import { describeChange, versionOf } from "./step-details";

const MAX_OUTPUT_CHARS = 20_000;
const TAKEN_BACK: Partial<FileRow> = { is_unchanged: true, added: 0, removed: 0, notes: [], warnings: [] };

export interface FileRow extends Omit<FileChange, "diff"> {
  /** Where it ends up. Unlike `path`, no other file of the change has it. */
  key: string;
  /** The user has taken all of it back. */
  is_unchanged?: true;
  added: number;
  removed: number;
  /** Names this very diff, so that a page can tell whether the texts that it fetched belong to it. */
  version: string;
}

export interface FailureRow extends Pick<Failure, "code" | "cause" | "message" | "path"> {
  line: number | null;
  /** It concerns one action, so the miss view has something to show. */
  has_miss: boolean;
}

export type AttemptRow = Pick<Attempt, "kind" | "protocol"> & { failures: FailureRow[] };

export type PageRun = ReturnType<typeof pageRunOf>;
export type Surroundings = ReturnType<typeof surroundingsOf>;

export interface PageDraft extends DraftView {
  /** Every file of the proposal, left out or not, with the counts and warnings that it has now. */
  files: FileRow[];
  revisions: Revision[];
  /** What the last reply did to the draft, if there was one before it. */
  turn: { run_id: string; files: FileRow[] } | null;
}

export interface PageView extends SessionView {
  title: string;
  progress: Progress | null;
  steps: (PageRun | ResearchView)[];
  surroundings: Surroundings;
  /** The choices of `pending`, with their labels. */
  follow_ups: { choice: FollowUp; label: string }[];
  draft: PageDraft | null;
  /** What else decides the check, if the user does not; what they might choose; and whether a model may run it unasked. */
  check_choice: { fixed_by: "environment" | "script" | "skipped" | null; suggestions: string[]; is_allowed: boolean };
}

export function loadPageView(host: Host, sessionId: string): Result<PageView> {
  const loaded = loadSession(host, sessionId);
  if (!loaded.ok) return loaded;
  const session = loaded.value;
  const view = viewSession(host, session);
  const isUndone = undoneTest(host.workspace);
  const choices = view.pending?.type === "choice" ? view.pending.choices : [];
  return succeed({
    ...view,
    title: session.title,
    progress: progressOf(sessionId),
    steps: shownSteps(session).map((step) =>
      step.type === "run" ? pageRunOf(session, step, isUndone(step)) : viewResearch(host, session, step),
    ),
    surroundings: surroundingsOf(host),
    follow_ups: choices.map((choice) => ({ choice, label: FOLLOW_UPS[choice] })),
    draft: view.draft && pageDraftOf(session, view.draft),
    check_choice: {
      fixed_by: checkFixedBy(host, session),
      suggestions: view.draft ? suggestChecks(host.workspace) : [],
      is_allowed: view.check !== null && isAlwaysAllowed(host.workspace, view.check),
    },
  });
}

/** What every page with a message box knows of its surroundings. */
export function surroundingsOf({ workspace, settings }: Host) {
  const { applied, undone } = readHistory(workspace);
  return {
    workspace_id: workspace.id,
    root: workspace.root,
    has_model: hasModel(settings),
    keeps_traces: settings.trace,
    has_research: settings.online_research,
    research_blocker: researchBlocker(settings),
    history: { undo: historyEntry(workspace, applied.at(-1)), redo: historyEntry(workspace, undone.at(-1)) },
  };
}

/** A change that Undo or Redo would act on. Its goal is empty where no trace of it was kept. */
function historyEntry(workspace: Workspace, id?: string): { id: string; goal: string; paths: string[] } | null {
  if (id === undefined) return null;
  const stored = readTrace(workspace, id);
  const { goal = "", summary = "", files = [] } = stored.ok ? stored.value.trace : {};
  return { id, goal: (goal || summary).slice(0, 200).toWellFormed(), paths: files.map(({ path }) => path) };
}

function pageDraftOf(session: Session, draft: DraftView): PageDraft | null {
  const step = draftStepOf(session);
  const review = step && currentReview(step.run.state);
  if (!review) return null;
  const { proposal, revisions } = review;
  const written = new Map(previewedFiles(step.run.state).map((file) => [file.to ?? file.path, fileRow(file)]));
  const files = proposal.changes.map((change) => {
    const row = written.get(finalPathOf(change));
    if (row && !revisions.some(({ path }) => path === row.key || path === row.path)) return row;
    // The page works from the proposal's texts, so that is the version to fetch, whatever has been made of them.
    const proposed = fileRow(describeChange(change, proposal));
    const unchanged = { ...TAKEN_BACK, bytes_after: proposed.bytes_before };
    return { ...proposed, ...(row ?? unchanged), version: proposed.version };
  });
  const last = draftHistory(session, step).find(({ run }) => run.state.reply);
  const made = last?.run.state.preview?.turn;
  const turn = last && made?.changes.length ? { run_id: last.id, files: filesOf(made).map(fileRow) } : null;
  return { ...draft, files, revisions, turn };
}

function checkFixedBy(host: Host, session: Session): PageView["check_choice"]["fixed_by"] {
  const latest = runStepsOf(session).at(-1);
  if (latest?.skips_check && latest.run.state.waiting.for === "decision") return "skipped";
  if (scriptNamed(host, latest?.script)?.check) return "script";
  return host.settings.check_command === null || session.check !== undefined ? null : "environment";
}

function pageRunOf(session: Session, step: RunStep, is_undone: boolean) {
  const { state } = step.run;
  const { attempts, check } = state;
  const patch = cleanMemoryPatch(state.reply?.memory_patch);
  return {
    ...pick(step, "type", "id", "message"),
    ...pick(step.run, "created_at", "model", "scripted"),
    ...pick(state.start, "goal", "mode", "opening"),
    ...pick(state, "error", "warnings", "recovered_by", "events", "injected_paths", "kept"),
    is_undone,
    outcome: outcomeOf(state),
    waits_for: state.waiting.for,
    duration_ms: state.busy_ms,
    summary: summaryOf(state),
    /** The reply's own summary, where the user has changed what it describes. */
    proposed_summary: describeReview(state) && (state.reply?.summary ?? ""),
    /** A PLAN run that answered a question, or that is about to. */
    is_answer: isQuestionOnly(step),
    /** For the latest step: about how much context would hold its cut files whole, if asking again can help. */
    whole_chars: step === shownSteps(session).at(-1) ? (cutFilesOf(step)?.chars ?? null) : null,
    /** What the model still wanted to see when its rounds ran out. */
    unanswered: unansweredRequests(state).map(describeRequest),
    /** A later run has taken over, and its change has stayed in the draft. */
    is_drafted: outcomeOf(state) === "discarded" && state.preview !== null && !step.ends_draft,
    /** It discarded the draft, and that can still be taken back. */
    can_restore: step.ends_draft === true && step === lastPreviewed(session),
    protocol_attempts: protocolsTried(state),
    attempts: attempts.map(({ kind, protocol, failures }) => ({ kind, protocol, failures: failures.map(failureRow) })),
    /** What the latest prompt held, and what was cut. */
    context: latestReport(state) ?? null,
    /** The picked files that the user has dropped. */
    dropped: step.wishes.dropped ?? [],
    /** The whole draft where it waits or was written. Otherwise what this run did to the draft. */
    files: ownFiles(state).map(fileRow),
    check: check && {
      ...check,
      output: stripVTControlCharacters(check.output.slice(-MAX_OUTPUT_CHARS)),
      rewritten: [],
    },
    ending: endingOf(state),
    memory: patch && { text: memoryText(patch.project), status: step.memory ?? ("offered" as const) },
  };
}

function viewResearch({ workspace }: Host, session: Session, step: ResearchStep): ResearchView {
  const isUsed = runStepsOf(session).some(({ wishes }) => wishes.research?.trace_id === step.id);
  const otherwise = isUsed ? "used" : "unused";
  return {
    ...pick(step, "type", "id", "created_at", "query", "status", "answer", "error", "is_automatic"),
    is_kept: isKeptAsNote(workspace, step),
    scripted: step.script !== null,
    use: session.reference === step.id ? "next_request" : otherwise,
  };
}

function failureRow({ code, cause, message, path, lines, action_index }: Failure): FailureRow {
  return { code, cause, message, path, line: lines?.start ?? null, has_miss: path !== null && action_index !== null };
}

function fileRow(file: FileChange): FileRow {
  const { diff, ...facts } = file;
  return { ...facts, key: file.to ?? file.path, ...countChangedLines(diff), version: versionOf(file) };
}

function pick<Source, Name extends keyof Source>(source: Source, ...names: Name[]): Pick<Source, Name> {
  return Object.fromEntries(names.map((name) => [name, source[name]])) as Pick<Source, Name>;
}
