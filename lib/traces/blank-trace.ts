import type { Trace } from "./trace-format";

export const TRACE_FORMAT = 1;

/** A trace in which nothing has happened yet. Its keys stand in the order that a person wants to read them. */
export function blankTrace(traceId: string, createdAt: string, source: string): Trace {
  return {
    format: TRACE_FORMAT,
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
