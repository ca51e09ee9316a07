// What the session page is sent on every change. Diffs and diagnoses stay behind, and are fetched when they are opened.

import { stripVTControlCharacters } from "node:util";
import { type FileChange, finalPathOf } from "../../engine/change";
import type { Failure } from "../../engine/failure";
import type { Revision } from "../../engine/plan/revise";
import { countChangedLines } from "../../engine/text/hunks";
import { hasModel } from "../../model/endpoint";
import { type Problem, type Result, succeed } from "../../protocol/result";
import { researchBlocker } from "../../research/tavily";
import { filesOf } from "../../run/preview";
import { currentReview } from "../../run/review";
import type { AttemptKind } from "../../run/run-state";
import { type Host, scriptNamed } from "../../runner/host";
import type { Direction } from "../../runner/undo-run";
import { readTrace } from "../../traces/read-trace";
import { suggestChecks } from "../../workspace/check/check-choice";
import { readHistory } from "../../workspace/transaction/undo";
import type { Workspace } from "../../workspace/workspace";
import { isAlwaysAllowed } from "../moves/check-request";
import { FOLLOW_UPS, type FollowUp } from "../moves/follow-up";
import { draftHistory, draftStepOf } from "../moves/session-draft";
import { loadSession, runStepsOf } from "../store/load-session";
import type { Session } from "../store/session";
import type { DraftView } from "./draft-view";
import { type ResearchView, type RunView, type SessionView, viewSession } from "./session-view";
import { describeChange, versionOf } from "./step-details";

const MAX_OUTPUT_CHARS = 20_000;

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

export interface AttemptRow {
  kind: AttemptKind;
  protocol: number;
  failures: FailureRow[];
}

export interface PageRun extends Omit<RunView, "files" | "attempts"> {
  files: FileRow[];
  attempts: AttemptRow[];
}

/** A change that Undo or Redo would act on. Its goal is empty where no trace of it was kept. */
export interface HistoryEntry {
  id: string;
  goal: string;
  paths: string[];
}

/** What every page with a message box knows of its surroundings. */
export interface Surroundings {
  workspace_id: string;
  root: string;
  has_model: boolean;
  keeps_traces: boolean;
  has_research: boolean;
  research_blocker: Problem | null;
  history: Record<Direction, HistoryEntry | null>;
}

export interface PageDraft extends Omit<DraftView, "files"> {
  /** Every file of the proposal, left out or not, with the counts and warnings that it has now. */
  files: FileRow[];
  revisions: Revision[];
  /** What the last reply did to the draft, if there was one before it. */
  turn: { run_id: string; files: FileRow[] } | null;
}

export interface PageView extends Omit<SessionView, "steps" | "draft" | "undo_id" | "redo_id"> {
  steps: (PageRun | ResearchView)[];
  surroundings: Surroundings;
  /** The choices of `pending`, with their labels. */
  follow_ups: { choice: FollowUp; label: string }[];
  draft: PageDraft | null;
  /** What else decides the check, if the user does not; what they might choose; and whether a model may run it unasked. */
  check_choice: { fixed_by: "environment" | "script" | "skipped" | null; suggestions: string[]; is_allowed: boolean };
}

export function loadPageView(host: Host, sessionId: string): Result<PageView> {
  const session = loadSession(host, sessionId);
  if (!session.ok) return session;
  const { steps, undo_id: _undo, redo_id: _redo, ...view } = viewSession(host, session.value);
  const choices = view.pending?.type === "choice" ? view.pending.choices : [];
  return succeed({
    ...view,
    steps: steps.map((step) => (step.type === "run" ? pageRunOf(step) : step)),
    surroundings: surroundingsOf(host),
    follow_ups: choices.map((choice) => ({ choice, label: FOLLOW_UPS[choice] })),
    draft: view.draft && pageDraftOf(session.value, view.draft),
    check_choice: {
      fixed_by: checkFixedBy(host, session.value),
      suggestions: view.draft ? suggestChecks(host.workspace) : [],
      is_allowed: view.check !== null && isAlwaysAllowed(host.workspace, view.check),
    },
  });
}

export function surroundingsOf({ workspace, settings }: Host): Surroundings {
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

function historyEntry(workspace: Workspace, id: string | undefined): HistoryEntry | null {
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
  const written = new Map(draft.files.map(fileRow).map((row) => [row.key, row]));
  const files = proposal.changes.map((change) => {
    const row = written.get(finalPathOf(change));
    if (row && !revisions.some(({ path }) => path === row.key || path === row.path)) return row;
    // The page works from the proposal's texts, so that is the version to fetch, whatever has been made of them.
    const proposed = fileRow(describeChange(change, proposal));
    const unchanged = {
      added: 0,
      removed: 0,
      bytes_after: proposed.bytes_before,
      is_unchanged: true as const,
      notes: [],
      warnings: [],
    };
    return { ...proposed, ...(row ?? unchanged), version: proposed.version };
  });
  const last = draftHistory(session, step).find(({ run }) => run.state.reply);
  const turn = last?.run.state.preview?.turn;
  return {
    ...draft,
    files,
    revisions,
    turn: turn?.changes.length ? { run_id: last?.id ?? "", files: filesOf(turn).map(fileRow) } : null,
  };
}

function checkFixedBy(host: Host, session: Session): PageView["check_choice"]["fixed_by"] {
  const latest = runStepsOf(session).at(-1);
  if (latest?.skips_check && latest.run.state.waiting.for === "decision") return "skipped";
  if (scriptNamed(host, latest?.script)?.check) return "script";
  return host.settings.check_command === null || session.check !== undefined ? null : "environment";
}

function pageRunOf(run: RunView): PageRun {
  const { attempts, files, check } = run;
  return {
    ...run,
    attempts: attempts.map((attempt) => ({ ...attempt, failures: attempt.failures.map(failureRow) })),
    files: files.map(fileRow),
    check: check && { ...check, output: stripVTControlCharacters(check.output.slice(-MAX_OUTPUT_CHARS)) },
  };
}

function failureRow({ code, cause, message, path, lines, action_index }: Failure): FailureRow {
  return { code, cause, message, path, line: lines?.start ?? null, has_miss: path !== null && action_index !== null };
}

function fileRow(file: FileChange): FileRow {
  const { diff, ...facts } = file;
  return { ...facts, key: file.to ?? file.path, ...countChangedLines(diff), version: versionOf(file) };
}
