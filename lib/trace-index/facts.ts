import { hasSafeFix } from "../engine/failure";
import { foldCase } from "../query/filter";
import type { QueryKey, RunResult } from "../query/keys";
import { tokenize } from "../query/tokenize";
import { wasNotRun } from "../story/episode";
import { actionsIn, listIn, objectIn, textIn } from "../traces/loose-json";
import type { Trace, TraceAttempt, TraceFailure } from "../traces/trace-format";

/** Keys with about as many values as there are traces. They are looked up, where the others are summed in advance. */
const LOOKUP_KEYS = ["path", "failed_path", "session", "id", "label", "golden", "note", "reviewed"] as const;

export type LookupKey = (typeof LOOKUP_KEYS)[number];
export type FacetKey = Exclude<QueryKey, LookupKey | "since" | "until">;

/** A trace's values for each facet key. A key with no value, or whose flag is false, is left out. */
export type Facts = Partial<Record<FacetKey, string[]>>;

export type FailureKind = Pick<TraceFailure, "code" | "cause">;

export const MAX_VALUE_CHARS = 500;
const MAX_VALUES = 100;
const MAX_PATHS = 2000;
const MAX_SEARCHED_CHARS = 100_000;
/** Not a word, so no phrase runs from one field into the next. */
const FIELD_BREAK = " ¶ ";

export function isLookupKey(key: string): key is LookupKey {
  return (LOOKUP_KEYS as readonly string[]).includes(key);
}

export function factsOf(trace: Trace): Facts {
  const failures = failuresOf(trace);
  const facts: Facts = {};
  const put = (key: FacetKey, ...values: (string | null | false)[]): void => {
    if (values.length === 0 || (values.length === 1 && !values[0])) return;
    const kept = distinctValues(values, MAX_VALUES);
    if (kept.length > 0) facts[key] = key === "protocol_attempts" ? kept : kept.sort();
  };
  const flag = (key: FacetKey, isSet: boolean): void => {
    if (isSet) facts[key] = ["true"];
  };
  put("code", ...codesOf(trace));
  put(
    "cause",
    ...distinctValues(
      failures.map(({ cause }) => cause),
      MAX_VALUES,
    ),
  );
  put("origin", ...new Set(failures.map(({ origin }) => origin ?? null)));
  put("damage", ...new Set(trace.damage?.map(({ kind }) => kind)));
  put("outcome", trace.outcome);
  put("result", resultOf(trace));
  put("recovered_by", trace.recovered_by);
  put("mode", trace.mode);
  put("model", trace.model);
  put("source", trace.source);
  put("file_text", trace.file_text ?? null);
  put("experiment", trace.experiment ?? null);
  if (trace.prompt) put("prompt", trace.prompt.name, `${trace.prompt.name}@${trace.prompt.digest}`);
  put("variant", trace.variant ?? null);
  put("protocol_attempts", ...trace.protocol_attempts.slice(0, MAX_VALUES));
  put("protocol_fallback_reason", trace.protocol_fallback_reason);
  flag("protocol_fallback_attempted", trace.protocol_fallback_attempted);
  flag("repair_attempted", wasRepairAttempted(trace));
  flag("repair_injected_sha256", trace.repair_injected_sha256);
  flag("online_context_injected", trace.online_context_injected);
  flag("online_context_dropped", trace.online_context_dropped);
  flag("notes_injected", trace.notes_injected);
  flag(
    "safe_fix",
    trace.attempts.some((attempt) => attempt.failures.length > 0 && attempt.failures.every(hasSafeFix)),
  );
  flag("not_run", wasNotRun(trace));
  flag("replayable", trace.input_log !== null);
  flag("scripted", trace.scripted);
  flag("undone", trace.undone_at !== null);
  return facts;
}

/** Every code met on the way, once each, in order. */
export function codesOf(trace: Trace): string[] {
  const met = failuresOf(trace).map(({ code }) => code);
  return distinctValues([...trace.error_codes, ...met, trace.protocol_fallback_reason, trace.error_code], MAX_VALUES);
}

/** Each code and cause that was met, once. A code that no failure has, such as a check's, has no cause. */
export function failureKindsOf(trace: Trace): FailureKind[] {
  return codesOf(trace).flatMap((code): FailureKind[] => {
    const causes = failuresOf(trace).flatMap((failure) => (failure.code === code ? [failure.cause] : []));
    return [...new Set(causes.length > 0 ? causes : [null])].slice(0, MAX_VALUES).map((cause) => ({ code, cause }));
  });
}

/** Each as `key=value`. They stay out of the facts, where a label unique to each trace would make as many profiles. */
export function labelsOf({ labels }: Trace): string[] {
  const pairs = Object.entries(labels ?? {}).map(([key, value]) => `${key}=${value}`);
  return pairs.length === 0 ? pairs : distinctValues(pairs, MAX_VALUES);
}

/** The files in which something failed, and all that the run touched, those first. */
export function pathsOf(trace: Trace): { failed: string[]; all: string[] } {
  const failed = distinctValues(
    failuresOf(trace).map(({ path }) => path),
    MAX_PATHS,
  );
  const all: (string | null)[] = [...failed];
  for (const { path } of trace.files) all.push(path);
  for (const { targets } of trace.attempts) for (const { path } of targets) all.push(path);
  for (const { path } of actionsIn(trace.validated_json)) all.push(textIn(path));
  return { failed, all: distinctValues(all, MAX_PATHS) };
}

/** What free text searches: the words of the goal, summary, error messages, paths and anchors. */
export function searchedWordsOf(trace: Trace, paths: string[]): string {
  const fields = [trace.goal, trace.summary, trace.error_message, ...paths];
  for (const { message, anchor } of failuresOf(trace)) fields.push(message, anchor ?? null);
  for (const { edits } of actionsIn(trace.validated_json)) {
    for (const edit of listIn(edits)) fields.push(textIn(objectIn(edit)?.anchor));
  }
  let words = "";
  for (const field of fields) if (field) words += spacedWords(field.slice(0, MAX_SEARCHED_CHARS)) + FIELD_BREAK;
  return words;
}

/** A failure with this code, and a diagnosed one if there is any. */
export function failureWith(attempts: TraceAttempt[], code: string | null | undefined): TraceFailure | undefined {
  const failures = attempts.flatMap((attempt) => attempt.failures).filter((failure) => failure.code === code);
  return failures.find(({ cause }) => cause) ?? failures[0];
}

/** Text that SQLite can hold: whole characters, no NUL, and a bounded length. */
export function toSqlText(text: string): string {
  const cut = text.slice(0, MAX_VALUE_CHARS);
  return /[\0\ud800-\udfff]/.test(cut) ? cut.toWellFormed().replaceAll("\0", "\ufffd") : cut;
}

/** SQLite cuts up and folds ASCII just as `tokenize` does, and much faster. */
function spacedWords(text: string): string {
  return /[^\t\n\r -~]/.test(text) ? tokenize(text).join(" ") : text;
}

function failuresOf(trace: Trace): TraceFailure[] {
  const all: TraceFailure[] = [];
  for (const { failures } of trace.attempts) for (const failure of failures) all.push(failure);
  return all;
}

function resultOf(trace: Trace): RunResult | null {
  const { mode, outcome } = trace;
  if (mode !== "apply" || outcome === "running" || outcome === "interrupted") return null;
  if (trace.check?.cancelled || wasNotRun(trace)) return null;
  if (outcome === "failed" || outcome === "rolled_back") return "failed";
  if (outcome === "no_changes" || outcome === "unknown") return outcome;
  // Cancelled before there was a preview to judge.
  if (outcome === "discarded" && trace.files.length === 0) return null;
  if (trace.protocol_fallback_attempted) return "fell_back";
  // A mend that did no better leaves its codes behind, and the first reply in place.
  const gotPastErrors = trace.error_codes.length > 0 && !trace.attempts.some(({ kind }) => kind === "unmended");
  return trace.recovered_by !== null || gotPastErrors ? "repaired" : "first_try";
}

function wasRepairAttempted(trace: Trace): boolean {
  if (trace.source !== "papa-yu") return trace.attempts.some(({ kind }) => kind === "repair" || kind === "mend");
  // papa-yu keeps no list of attempts, and its immediate fallback says 0 with no repair before it.
  const least = trace.protocol_fallback_attempted ? 1 : 0;
  return trace.repair_injected_sha256 || (trace.protocol_repair_attempt ?? -1) >= least;
}

/** The first `limit` values that differ in more than letter case. */
function distinctValues(values: (string | null | false)[], limit: number): string[] {
  if (values.length === 1) return values[0] ? [toSqlText(values[0])] : [];
  const kept = new Map<string, string>();
  let last: string | null = null;
  for (const value of values) {
    if (!value || value === last || kept.size === limit) continue;
    last = value;
    const text = toSqlText(value);
    const folded = foldCase(text);
    if (!kept.has(folded)) kept.set(folded, text);
  }
  return [...kept.values()];
}
