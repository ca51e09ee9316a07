import type { Trace, TraceAttempt, TraceFailure } from "./trace-format";

/** A trace in which nothing has happened yet. Its keys stand in the order that a person wants to read them. */
export function blankTrace(traceId: string, createdAt: string, source: string): Trace {
  return {
    // The type holds this to the schema's number. Importing that would make `papayu apply` load zod.
    format: 1,
    trace_id: traceId,
    session_id: null,
    created_at: createdAt,
    source,
    scripted: false,
    mode: null,
    goal: "",
    summary: "",
    model: null,
    provider: null,
    duration_ms: null,
    usage: null,
    outcome: "unknown",
    undone_at: null,
    error_code: null,
    error_message: null,
    error_codes: [],
    recovered_by: null,
    protocol_default: null,
    protocol_attempts: [],
    protocol_repair_attempt: null,
    protocol_fallback_attempted: false,
    protocol_fallback_reason: null,
    protocol_fallback_stage: null,
    repair_injected_sha256: false,
    repair_injected_paths: [],
    notes_injected: false,
    online_context_injected: false,
    online_context_dropped: false,
    attempts: [],
    files: [],
    events: [],
    validated_json: null,
    schema_version: null,
    config_snapshot: {},
    context_stats: null,
    cache_stats: null,
    input_log: null,
    input_digest: null,
  };
}

/** A first attempt of which no text is known, or none may be kept. */
export function textlessAttempt(started_at: string, failures: TraceFailure[]): TraceAttempt {
  const texts = { prompt: null, reply: null, actions: null, targets: [] };
  return { protocol: 0, kind: "initial", ...texts, started_at, duration_ms: 0, usage: null, failures };
}

export function bareFailure(code: string, message: string): TraceFailure {
  return { code, cause: null, message, path: null, action_index: null, edit_index: null };
}
