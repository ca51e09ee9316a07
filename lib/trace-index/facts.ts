// What each query key finds in a trace.
import { hasSafeFix } from "../engine/failure";
import { foldCase } from "../query/filter";
import type { QueryKey, RunResult } from "../query/keys";
import { tokenize } from "../query/tokenize";
import { wasNotRun } from "../story/episode";
import { actionsIn, listIn, objectIn, textIn } from "../traces/loose-json";
import type { Trace, TraceAttempt, TraceFailure } from "../traces/trace-format";

/** Keys with about as many values as there are traces. They are looked up, where the others are judged by profile. */
const LOOKUP_KEYS = ["path", "failed_path", "session", "id", "label", "golden", "note", "reviewed"] as const;

export type LookupKey = (typeof LOOKUP_KEYS)[number];
export type FacetKey = Exclude<QueryKey, LookupKey | "since" | "until">;

/** A trace's values for each facet key. A key with no value, or whose flag is false, is left out. */
export type Facts = Partial<Record<FacetKey, string[]>>;

export const MAX_VALUE_CHARS = 500;
const MAX_VALUES = 100;
const MAX_PATHS = 2000;
const MAX_SEARCHED_CHARS = 100_000;
/** Not a word, so no phrase runs from one field into the next. */
const FIELD_BREAK = " ¶ ";
/** The last three codes may be the model's fault as well, and a trace keeps only the message that says whose it was. */
const NO_FAULT_OF_THE_MODEL = [
  /^ERR_LLM_(AUTH|QUOTA|RATE_LIMIT|UNREACHABLE|TIMEOUT|NOT_CONFIGURED) /,
  /^ERR_LLM_(BAD_RESPONSE|TRUNCATED) The (server|model server|reply ended with "error")/,
  /^ERR_LLM_CONTEXT_OVERFLOW [^(]*\(HTTP (413|429)/,
];

export function isLookupKey(key: string): key is LookupKey {
  return (LOOKUP_KEYS as readonly string[]).includes(key);
}

export function factsOf(trace: Trace): Facts {
  const failures = failuresOf(trace.attempts);
  const { prompt, error_code, error_message } = trace;
  const found: Partial<Record<FacetKey, boolean | string | null | (string | null | undefined)[]>> = {
    code: codesOf(trace),
    cause: failures.map(({ cause }) => cause),
    origin: failures.map(({ origin }) => origin),
    damage: trace.damage?.map(({ kind }) => kind),
    outcome: trace.outcome,
    result: resultOf(trace),
    recovered_by: trace.recovered_by,
    mode: trace.mode,
    model: trace.model,
    source: trace.source,
    file_text: trace.file_text,
    experiment: trace.experiment,
    variant: trace.variant,
    prompt: prompt && [prompt.name, `${prompt.name}@${prompt.digest}`],
    protocol_attempts: trace.protocol_attempts,
    protocol_fallback_reason: trace.protocol_fallback_reason,
    protocol_fallback_attempted: trace.protocol_fallback_attempted,
    repair_attempted: wasRepairAttempted(trace),
    repair_injected_sha256: trace.repair_injected_sha256,
    online_context_injected: trace.online_context_injected,
    online_context_dropped: trace.online_context_dropped,
    notes_injected: trace.notes_injected,
    safe_fix: trace.attempts.some((attempt) => attempt.failures.length > 0 && attempt.failures.every(hasSafeFix)),
    not_run: wasNotRun(trace),
    unanswered: error_code && NO_FAULT_OF_THE_MODEL.some((fault) => fault.test(`${error_code} ${error_message}`)),
    replayable: trace.input_log !== null,
    scripted: trace.scripted,
    undone: trace.undone_at !== null,
  };
  const facts: Facts = {};
  for (const key of Object.keys(found) as FacetKey[]) {
    const value = found[key];
    if (!value) continue;
    const values = Array.isArray(value) ? distinctValues(value, MAX_VALUES) : [toSqlText(String(value))];
    if (values.length > 0) facts[key] = key === "protocol_attempts" ? values : values.sort();
  }
  return facts;
}

/** Every code met on the way, once each, in order. */
export function codesOf(trace: Trace): string[] {
  const met = failuresOf(trace.attempts).map(({ code }) => code);
  return distinctValues([...trace.error_codes, ...met, trace.protocol_fallback_reason, trace.error_code], MAX_VALUES);
}

/** Each code and cause that was met, once. A code that no failure has, such as a check's, has no cause. */
export function failureKindsOf(trace: Trace): Pick<TraceFailure, "code" | "cause">[] {
  return codesOf(trace).flatMap((code) => {
    const causes = failuresOf(trace.attempts).flatMap((failure) => (failure.code === code ? [failure.cause] : []));
    return [...new Set(causes.length > 0 ? causes : [null])].slice(0, MAX_VALUES).map((cause) => ({ code, cause }));
  });
}

/** Each as `key=value`. They stay out of the facts, where a label unique to each trace would make as many profiles. */
export function labelsOf({ labels }: Trace): string[] {
  const pairs = Object.entries(labels ?? {}).map(([key, value]) => `${key}=${value}`);
  return distinctValues(pairs, MAX_VALUES);
}

/** The files in which something failed, and all that the run touched, those first. */
export function pathsOf(trace: Trace): { failed: string[]; all: string[] } {
  const failed = failuresOf(trace.attempts).map(({ path }) => path);
  const all = [...failed];
  for (const { path } of trace.files) all.push(path);
  for (const { targets } of trace.attempts) for (const { path } of targets) all.push(path);
  for (const { path } of actionsIn(trace.validated_json)) all.push(textIn(path));
  return { failed: distinctValues(failed, MAX_PATHS), all: distinctValues(all, MAX_PATHS) };
}

/** What free text searches: the words of the goal, summary, error messages, paths and anchors. */
export function searchedWordsOf(trace: Trace, paths: string[]): string {
  const fields = [trace.goal, trace.summary, trace.error_message, ...paths];
  for (const { message, anchor } of failuresOf(trace.attempts)) fields.push(message, anchor ?? null);
  for (const { edits } of actionsIn(trace.validated_json)) {
    for (const edit of listIn(edits)) fields.push(textIn(objectIn(edit)?.anchor));
  }
  let words = "";
  for (const field of fields) if (field) words += spacedWords(field.slice(0, MAX_SEARCHED_CHARS)) + FIELD_BREAK;
  return words;
}

/** A failure with this code, and a diagnosed one if there is any. */
export function failureWith(attempts: TraceAttempt[], code: string | null | undefined): TraceFailure | undefined {
  const failures = failuresOf(attempts).filter((failure) => failure.code === code);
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

/** `flatMap` is many times slower, and this runs several times for each trace that is indexed. */
function failuresOf(attempts: TraceAttempt[]): TraceFailure[] {
  const all: TraceFailure[] = [];
  for (const { failures } of attempts) for (const failure of failures) all.push(failure);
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
function distinctValues(values: (string | null | undefined)[], limit: number): string[] {
  const given = values.filter((value, at): value is string => Boolean(value) && value !== values[at - 1]);
  if (given.length < 2) return given.map(toSqlText);
  const kept = new Map<string, string>();
  for (const text of given.map(toSqlText)) {
    if (kept.size < limit && !kept.has(foldCase(text))) kept.set(foldCase(text), text);
  }
  return [...kept.values()];
}
