import { OUTCOMES } from "../protocol/outcomes";
import { quietly } from "../system/system-error";
import { bareFailure, blankTrace, textlessAttempt } from "./blank-trace";
import { actionsIn, type JsonObject, listIn, numberIn, objectIn, textIn, textsIn, timeIn } from "./loose-json";
import type { Trace, TraceAttempt, TraceFailure } from "./trace-format";

/** papa-yu's traces carry no format number. Each has at least one of these keys. */
const KNOWN_KEYS = [
  "trace_id",
  "event",
  "error",
  "error_code",
  "result",
  "validated_json",
  "protocol_attempts",
  "config_snapshot",
];

interface ForeignError {
  code: string | null;
  message: string | null;
}

export function isPapaYuTrace(raw: JsonObject): boolean {
  return KNOWN_KEYS.some((key) => key in raw);
}

/** Gives one of papa-yu's traces our shape. It holds no file contents, so the result can never be replayed. */
export function fromPapaYuTrace(raw: JsonObject, id: string, fileTime: Date): Trace {
  const event = textIn(raw.event);
  const online = event === "ONLINE_RESEARCH" || id.startsWith("online_");
  // Only research traces say when they were written.
  const createdAt = new Date(timeIn(numberIn(raw.timestamp)) || fileTime).toISOString();
  const reply = replyOf(raw);
  const summary = textIn(objectIn(reply)?.summary) ?? "";
  const config = objectIn(raw.config_snapshot) ?? {};
  const version = numberIn(raw.schema_version) ?? numberIn(config.schema_version);
  const protocols = online ? [] : protocolsOf(raw, version);
  const fault = faultOf(raw);
  const failed = fault.code !== null || fault.message !== null || event === "VALIDATION_FAILED";
  const reason = textIn(raw.protocol_fallback_reason);
  const fellBack = raw.protocol_fallback_attempted === true || reason !== null || protocols.length > 1;
  const repairAttempt = numberIn(raw.protocol_repair_attempt);
  const figures = Object.fromEntries(Object.entries(raw).filter(([key]) => online && key.startsWith("online_")));
  const repaired = repairAttempt !== null || raw.repair_injected_sha256 === true;

  return {
    ...blankTrace(id, createdAt, "papa-yu"),
    session_id: textIn(raw.session_id),
    mode: online ? "online" : modeOf(raw, reply, summary),
    goal: textIn(raw.goal) ?? textIn(raw.online_query) ?? "",
    summary,
    model: textIn(raw.model),
    provider: textIn(raw.provider),
    outcome: OUTCOMES.find((outcome) => outcome === raw.outcome) ?? (failed ? "failed" : "unknown"),
    error_code: fault.code,
    error_message: fault.message,
    error_codes: [...new Set([reason, fault.code])].filter((code) => code !== null),
    recovered_by: failed ? null : fellBack ? "fallback" : repaired ? "repair" : null,
    protocol_default: numberIn(raw.protocol_default),
    protocol_attempts: protocols.map((protocol) => `v${protocol}`),
    protocol_repair_attempt: repairAttempt,
    protocol_fallback_attempted: fellBack,
    protocol_fallback_reason: reason,
    protocol_fallback_stage: textIn(raw.protocol_fallback_stage),
    repair_injected_sha256: raw.repair_injected_sha256 === true,
    repair_injected_paths: textsIn(raw.repair_injected_paths),
    notes_injected: raw.notes_injected === true,
    ...(raw.notes_ids === undefined ? {} : { notes_ids: textsIn(raw.notes_ids) }),
    online_context_injected: raw.online_context_injected === true,
    online_context_dropped: raw.online_context_dropped === true,
    attempts: online ? [] : attemptsOf(protocols, createdAt, reason, failureOf(fault, reply)),
    events: event ? [{ at: createdAt, event, ...figures }] : [],
    validated_json: reply,
    schema_version: version,
    config_snapshot: config,
    context_stats: numbersOf(raw.context_stats),
    cache_stats: numbersOf(raw.cache_stats),
  };
}

/** The reply is stored as a string of JSON. One that does not parse stays a string, so that it can still be read. */
function replyOf(raw: JsonObject): unknown {
  const stored = raw.validated_json ?? objectIn(raw.result)?.validated_json ?? null;
  return (typeof stored === "string" ? quietly(() => JSON.parse(stored)) : null) ?? stored;
}

/** papa-yu logs both modes under one event, so the reply has to tell: a PLAN has no actions. */
function modeOf(raw: JsonObject, reply: unknown, summary: string): Trace["mode"] {
  if (raw.mode === "plan" || raw.mode === "apply") return raw.mode;
  if (actionsIn(reply).length > 0 || summary.startsWith("NO_CHANGES:")) return "apply";
  return summary === "" ? null : "plan";
}

function protocolsOf(raw: JsonObject, version: number | null): number[] {
  const listed = listIn(raw.protocol_attempts).flatMap((item) => {
    const digits = /^v?(\d{1,3})$/i.exec(textIn(item) ?? String(numberIn(item)))?.[1];
    return digits === undefined ? [] : Number(digits);
  });
  const only = version ?? numberIn(raw.protocol_default);
  return listed.length === 0 && only !== null ? [only] : listed;
}

function faultOf(raw: JsonObject): ForeignError {
  const error = objectIn(raw.error);
  const result = objectIn(raw.result);
  const message = textIn(raw.error) ?? textIn(error?.message) ?? textIn(result?.error);
  const stated = textIn(raw.error_code) ?? textIn(result?.error_code) ?? textIn(error?.code);
  return { code: stated ?? (message === null ? null : codeInText(message)), message };
}

function codeInText(message: string): string | null {
  const found = /^\s*(ERR_[A-Z0-9_]+)\b/.exec(message) ?? /\((ERR_[A-Z0-9_]+)\)|\b(ERR_[A-Z0-9_]{1,80}):/.exec(message);
  if (found) return found[1] ?? found[2] ?? null;
  return /schema/i.test(message) ? "ERR_SCHEMA_VALIDATION" : null;
}

/** Ties the error to the action that its text names, by index or by path, or to the only one. */
function failureOf({ code, message }: ForeignError, reply: unknown): TraceFailure | null {
  if (code === null) return null;
  const text = message ?? code;
  const actions = actionsIn(reply);
  const named = /actions\[(\d+)\]/.exec(text)?.[1];
  const byPath = (): number =>
    actions.length === 1 ? 0 : actions.slice(0, 200).findIndex(({ path }) => textIn(path) && text.includes(`${path}`));
  const index = named === undefined ? byPath() : Number(named);
  const action = actions[index];
  return { ...bareFailure(code, text), path: textIn(action?.path), action_index: action ? index : null };
}

/** One attempt a protocol: the fallback's reason ended the one before the last, and the trace's error the last. */
function attemptsOf(
  protocols: number[],
  startedAt: string,
  reason: string | null,
  failure: TraceFailure | null,
): TraceAttempt[] {
  // A trace that names no protocol still has a failure to show; papa-yu's first protocol had no number.
  const tried = protocols.length === 0 && failure ? [1] : protocols;
  return tried.map((protocol, index) => {
    const failures: TraceFailure[] = [];
    if (reason !== null && index === tried.length - 2) {
      failures.push(bareFailure(reason, `papa-yu fell back from v${protocol} to v${tried[index + 1]}.`));
    }
    if (failure && index === tried.length - 1) failures.push(failure);
    return { ...textlessAttempt(startedAt, failures), protocol, kind: index === 0 ? "initial" : "fallback" };
  });
}

function numbersOf(value: unknown): Record<string, number> | null {
  const fields = objectIn(value);
  if (!fields) return null;
  return Object.fromEntries(
    Object.entries(fields).filter((entry): entry is [string, number] => numberIn(entry[1]) !== null),
  );
}
