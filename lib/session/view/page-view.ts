// What the session page is sent on every change. Diffs and diagnoses stay behind, and are fetched when they are opened.
import { stripVTControlCharacters } from "node:util";
import type { FileChange } from "../../engine/change";
import type { Failure } from "../../engine/failure";
import type { Revision } from "../../engine/plan/revise";
import { hasModel } from "../../model/endpoint";
import { type Problem, type Result, succeed } from "../../protocol/result";
import { sha256 } from "../../protocol/sha256";
import { researchBlocker } from "../../research/tavily";
import { currentReview, reviewedFiles } from "../../run/review";
import type { AttemptKind } from "../../run/run-state";
import { type Host, scriptNamed } from "../../runner/host";
import type { Direction } from "../../runner/undo-run";
import { readTrace } from "../../traces/read-trace";
import { suggestChecks } from "../../workspace/check/check-choice";
import { readHistory } from "../../workspace/transaction/undo";
import type { Workspace } from "../../workspace/workspace";
import { FOLLOW_UPS, type FollowUp } from "../moves/follow-up";
import { loadSession, runStepsOf } from "../store/load-session";
import type { Session } from "../store/session";
import { type ResearchView, type RunView, type SessionView, viewSession } from "./session-view";

const MAX_OUTPUT_CHARS = 20_000;

export interface FileRow extends Omit<FileChange, "diff"> {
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
  research_blocker: Problem | null;
  history: Record<Direction, HistoryEntry | null>;
}

export interface PageView extends Omit<SessionView, "steps" | "undo_id" | "redo_id"> {
  steps: (PageRun | ResearchView)[];
  surroundings: Surroundings;
  /** The choices of `pending`, with their labels. */
  follow_ups: { choice: FollowUp; label: string }[];
  /** For a waiting preview that the user has revised: how, and every file of the proposal, left out or not. */
  review: { revisions: Revision[]; files: FileRow[] } | null;
  /** For a waiting preview: what else decides its check, if the user does not, and what they might choose. */
  check_choice: { fixed_by: "environment" | "script" | "skipped" | null; suggestions: string[] };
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
    review: view.pending?.type === "preview" ? reviewOf(session.value) : null,
    check_choice: {
      fixed_by: checkFixedBy(host, session.value),
      suggestions: view.pending?.type === "preview" ? suggestChecks(host.workspace) : [],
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
    research_blocker: researchBlocker(settings),
    history: { undo: historyEntry(workspace, applied.at(-1)), redo: historyEntry(workspace, undone.at(-1)) },
  };
}

export function versionOf({ kind, sha256_before, sha256_after, diff }: FileChange): string {
  return sha256(JSON.stringify([kind, sha256_before, sha256_after, diff]));
}

function historyEntry(workspace: Workspace, id: string | undefined): HistoryEntry | null {
  if (id === undefined) return null;
  const stored = readTrace(workspace, id);
  const { goal = "", summary = "", files = [] } = stored.ok ? stored.value.trace : {};
  return { id, goal: (goal || summary).slice(0, 200).toWellFormed(), paths: files.map(({ path }) => path) };
}

function reviewOf(session: Session): PageView["review"] {
  const state = runStepsOf(session).at(-1)?.run.state;
  const revisions = (state && currentReview(state)?.revisions) ?? [];
  return state && revisions.length > 0 ? { revisions, files: reviewedFiles(state).map(fileRow) } : null;
}

function checkFixedBy(host: Host, session: Session): PageView["check_choice"]["fixed_by"] {
  const latest = runStepsOf(session).at(-1);
  if (latest?.skips_check) return "skipped";
  if (scriptNamed(host, latest?.script)?.check) return "script";
  return host.settings.check_command === null ? null : "environment";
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
  const lines = diff.split("\n");
  // The diff of an empty file, or of a folder, has only headers.
  const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
  const body = firstHunk < 0 ? [] : lines.slice(firstHunk);
  const count = (mark: string): number => body.filter((line) => line.startsWith(mark)).length;
  return { ...facts, added: count("+"), removed: count("-"), version: versionOf(file) };
}
