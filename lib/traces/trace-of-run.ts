import { newTextOf } from "../engine/change";
import type { Failure } from "../engine/failure";
import { totalUsage } from "../protocol/usage";
import { type Context, emptyContext, type Lookup } from "../run/context/context";
import { inputDigest, inputLogOf } from "../run/input-log";
import { finalChanges, finalDamage, finalFiles } from "../run/preview";
import { promptText } from "../run/prompts/build-prompt";
import { summaryOf } from "../run/review";
import {
  type Attempt,
  outcomeOf,
  type PromptBasis,
  protocolsTried,
  type RunEvent,
  type RunState,
} from "../run/run-state";
import { formatAfter, type Upgrade } from "../system/upgrades";
import { blankTrace } from "./blank-trace";
import { type KeepText, storeWithTexts } from "./stored-input-log";
import type { Trace, TraceAttempt, TraceFailure, TraceFile } from "./trace-format";

/** A run, with who made it and when. */
export interface Run extends Pick<Trace, "session_id" | "created_at" | "source" | "model" | "provider" | "scripted"> {
  /** Also the id of its trace, and of its transaction. */
  id: string;
  /** Those that it began with. Another process, with other settings, may finish it. */
  labels?: Record<string, string>;
  config: Trace["config_snapshot"];
  state: RunState;
}

/** What a run's model was told: the context that it began with, and what it was given later at its own request. */
export interface StoredBriefing extends Omit<PromptBasis, "rules"> {
  context: Context;
  later: Context;
}

export const BRIEFING_UPGRADES: Upgrade[] = [];

// These keep a trace far below the size at which it would no longer be read.
const MAX_INLINE_DIFF_CHARS = 1_000_000;
const MAX_INLINE_REPLY_CHARS = 1_000_000;
const MAX_GOAL_CHARS = 100_000;
const MAX_FAILURE_DETAIL_CHARS = 300_000;

export function traceOfRun(run: Run, keep: KeepText): Trace {
  const { state } = run;
  const outcome = outcomeOf(state);
  const reports = state.attempts.flatMap(({ prompt }) => prompt?.report ?? []);
  const noteIds = [...new Set(reports.flatMap(({ note_ids }) => note_ids))];
  const hasResearch = reports.some(({ research }) => research === "injected");
  const log = outcome === "running" ? null : inputLogOf(state);
  const storedLog = log && storeWithTexts(log, keep);
  const basis = state.attempts[0]?.prompt?.basis;
  const briefing = log && basis && state.start.mode === "apply" && storeWithTexts(briefingOf(state, basis), keep);
  const lastReply = state.attempts.findLast(({ reply }) => reply !== null)?.reply ?? "";

  return {
    ...blankTrace(run.id, run.created_at, run.source),
    session_id: run.session_id,
    scripted: run.scripted,
    ...(run.labels && { labels: run.labels }),
    mode: state.start.mode,
    goal: state.start.goal.slice(0, MAX_GOAL_CHARS),
    summary: summaryOf(state).slice(0, MAX_GOAL_CHARS),
    model: run.model,
    provider: run.provider,
    duration_ms: state.busy_ms,
    usage: totalUsage(state.attempts.map(({ usage }) => usage)),
    outcome,
    error_code: state.error?.code ?? null,
    error_message: state.error?.message ?? null,
    error_codes: state.error_codes,
    recovered_by: state.recovered_by,
    protocol_default: state.start.protocol,
    protocol_attempts: protocolsTried(state),
    protocol_repair_attempt: state.repair_attempt,
    protocol_fallback_attempted: state.fallback !== null,
    protocol_fallback_reason: state.fallback?.reason ?? null,
    protocol_fallback_stage: state.fallback?.stage ?? null,
    repair_injected_sha256: state.injected_paths.length > 0,
    repair_injected_paths: state.injected_paths,
    notes_injected: noteIds.length > 0,
    online_context_injected: hasResearch,
    online_context_dropped: !hasResearch && reports.some(({ research }) => research === "dropped"),
    attempts: state.attempts.map((attempt, index) => traceAttempt(attempt, state.attempts.slice(0, index + 1), keep)),
    files: traceFiles(state, keep),
    ...(state.damage && { damage: finalDamage(state) }),
    events: state.events.map(traceEvent),
    validated_json: lastReply.length <= MAX_INLINE_REPLY_CHARS ? state.reply : null,
    schema_version: state.protocol,
    config_snapshot: run.config,
    context_stats: reports.at(-1)?.stats ?? null,
    cache_stats: state.start.opening === "ask" ? cacheStats(state.lookups) : null,
    input_log: storedLog,
    input_digest: log && storedLog && inputDigest(log),
    ...(basis && { prompt: basis.rules }),
    ...(briefing && { briefing }),
    ...(noteIds.length > 0 && { notes_ids: noteIds }),
    ...(state.context.research && { online_trace_id: state.context.research.trace_id }),
    ...(state.check && { check: { ...state.check, rewritten: state.check.rewritten.map(({ path }) => path) } }),
  };
}

function briefingOf(state: RunState, { history, remark }: PromptBasis): StoredBriefing & { format: number } {
  const context = state.inputs.find((input) => input.type === "context")?.context ?? emptyContext();
  const { logs, environment } = state.context;
  const files = state.context.files.filter(({ path }) => !context.files.some((first) => first.path === path));
  const searches = state.context.searches.filter(
    ({ title }) => !context.searches.some((first) => first.title === title),
  );
  const later = { ...emptyContext(), files, searches, logs, environment };
  return { format: formatAfter(BRIEFING_UPGRADES), context, later, history, remark };
}

export function traceEvent({ at, event, fields }: RunEvent): Trace["events"][number] {
  return { at: new Date(at).toISOString(), event, ...fields };
}

/** The lines of a file that the model had been shown by an attempt; null where we wrote no prompt. */
export function linesShown(attemptsSoFar: Attempt[], path: string): TraceAttempt["targets"][number]["shown"] {
  const report = attemptsSoFar.findLast(({ prompt }) => prompt)?.prompt?.report;
  return report ? (report.files.find((file) => file.path === path)?.shown ?? []) : null;
}

function traceAttempt(attempt: Attempt, attemptsSoFar: Attempt[], keep: KeepText): TraceAttempt {
  const targets = Object.entries(attempt.snapshots).flatMap(([path, { entry }]) => {
    const sha256 = entry.type === "text" ? keep(entry.text) : null;
    return sha256 ? [{ path, sha256, shown: linesShown(attemptsSoFar, path) }] : [];
  });
  let detail = 0;
  return {
    protocol: attempt.protocol,
    kind: attempt.kind,
    prompt: attempt.prompt && keep(promptText(attempt.prompt.messages)),
    reply: attempt.reply === null ? null : keep(attempt.reply),
    actions: attempt.actions && keep(JSON.stringify(attempt.actions, null, 2)),
    targets,
    started_at: new Date(attempt.started_at).toISOString(),
    duration_ms: attempt.ended_at - attempt.started_at,
    usage: attempt.usage,
    failures: attempt.failures.map((failure) => {
      const whole = { ...failure, ...anchorOf(failure, attempt) };
      detail += JSON.stringify(whole).length;
      return detail <= MAX_FAILURE_DETAIL_CHARS ? whole : briefFailure(failure);
    }),
  };
}

function anchorOf({ action_index, edit_index }: Failure, { actions }: Attempt): { anchor?: string } {
  const action = actions?.[action_index ?? -1];
  const anchor = action?.kind === "EDIT_FILE" ? action.edits?.[edit_index ?? -1]?.anchor : undefined;
  return anchor ? { anchor: anchor.slice(0, 300) } : {};
}

/** A failure without the texts that it quotes. */
export function briefFailure(failure: TraceFailure): TraceFailure {
  const { code, cause, message, path, action_index, edit_index, lines, fix, origin, origin_trace_id } = failure;
  const place = { path, action_index, edit_index, lines };
  return { code, cause, message, ...place, fix: fix && { safe: fix.safe }, origin, origin_trace_id };
}

function traceFiles(state: RunState, keep: KeepText): TraceFile[] {
  const files = finalFiles(state);
  if (files.length > 0) for (const text of finalChanges(state).map(newTextOf)) if (text !== undefined) keep(text);
  const room = Math.floor(MAX_INLINE_DIFF_CHARS / files.length);
  const fitsWhole = files.reduce((sum, { diff }) => sum + diff.length, 0) <= MAX_INLINE_DIFF_CHARS;
  return files.map((file) => {
    if (fitsWhole || file.diff.length <= room) return file;
    const object = keep(file.diff);
    const diff = file.diff.slice(0, file.diff.lastIndexOf("\n", room) + 1);
    const notes = [...file.notes, "The diff is too long to be shown whole here."];
    return { ...file, diff, notes, ...(object && { diff_object: object }) };
  });
}

function cacheStats(lookups: Lookup[]): Record<string, number> {
  const stats: Record<string, number> = {};
  for (const kind of ["env", "logs", "read", "search"]) {
    const own = lookups.filter((lookup) => lookup.kind === kind);
    stats[`${kind}_hits`] = own.filter(({ hit }) => hit).length;
    stats[`${kind}_misses`] = own.filter(({ hit }) => !hit).length;
  }
  return { ...stats, hit_rate: lookups.filter(({ hit }) => hit).length / Math.max(lookups.length, 1) };
}
