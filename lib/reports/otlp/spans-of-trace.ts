import {
  type Attributes,
  type HrTime,
  type SpanContext,
  SpanKind,
  SpanStatusCode,
  TraceFlags,
} from "@opentelemetry/api";
import type { ReadableSpan } from "@opentelemetry/sdk-trace-base";
import { PRESETS } from "../../model/presets";
import { sha256 } from "../../protocol/sha256";
import type { Trace, TraceAttempt, TraceFailure } from "../../traces/trace-format";

export type Span = Omit<ReadableSpan, "resource" | "instrumentationScope">;

/** Gives an object's text. Null in place of it means that no text of a file, prompt or reply may be sent. */
type TextReader = ((hash: string | null) => string | undefined) | null;

/** Attributes, of which the null and the empty ones are left out. */
type Fields = Record<string, Attributes[string] | null>;

/** What sets one span apart from the others of its trace. Times are in milliseconds since 1970. */
interface Part extends Partial<Pick<Span, "kind" | "events">> {
  key: string;
  name: string;
  start: number;
  end: number;
  /** The code that it failed with. */
  error: string | null;
  fields: Fields;
}

const MAX_TEXT_CHARS = 200_000;
const MAX_EVENTS = 128;
const KINDS_WITH_NO_MODEL = new Set(["local_repair", "revision", "write"]);

/** A span for the run, and below it one for each model call and each step. Ids derive from the trace's own. */
export function spansOfTrace(trace: Trace, readText: TextReader): Span[] {
  const began = timeOf(trace.created_at, 0);
  const children = [
    ...trace.attempts.flatMap((attempt, index) => attemptParts(trace, attempt, index, began, readText)),
    ...writeParts(trace, began, readText),
  ];
  const end = Math.max(began, began + (trace.duration_ms ?? 0), ...children.map((part) => part.end));
  return [runPart(trace, began, end, readText), ...children].map((part) => spanOf(trace, part));
}

function spanOf({ trace_id, session_id }: Trace, { key, name, kind, start, end, error, fields, events }: Part): Span {
  const contextOf = (part: string): SpanContext => ({
    traceId: sha256(trace_id).slice(0, 32),
    spanId: sha256(`${trace_id}\n${part}`).slice(0, 16),
    traceFlags: TraceFlags.SAMPLED,
  });
  return {
    name,
    kind: kind ?? SpanKind.INTERNAL,
    spanContext: () => contextOf(key),
    parentSpanContext: key === "run" ? undefined : contextOf("run"),
    startTime: hrTime(start),
    endTime: hrTime(end),
    duration: hrTime(end - start),
    status: error ? { code: SpanStatusCode.ERROR, message: error } : { code: SpanStatusCode.OK },
    attributes: present({
      ...fields,
      "gen_ai.conversation.id": session_id ?? trace_id,
      "papayu.trace_id": trace_id,
      "error.type": error,
    }),
    events: events ?? [],
    links: [],
    ended: true,
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  };
}

function runPart(trace: Trace, start: number, end: number, readText: TextReader): Part {
  const causes = trace.attempts.flatMap(({ failures }) => failures.flatMap(({ cause }) => cause ?? []));
  return {
    key: "run",
    name: `invoke_agent papayu ${trace.mode ?? "run"}`,
    start,
    end,
    error: trace.error_code,
    // Token counts stand on the model calls alone, so that no backend adds them up twice.
    fields: {
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.agent.name": "papayu",
      "gen_ai.request.model": trace.model,
      "langfuse.trace.tags": [...new Set([...trace.error_codes, ...causes.map((cause) => `cause:${cause}`)])],
      ...(trace.error_code && failureAttributes(trace.attempts.at(-1)?.failures[0], readText)),
      "papayu.source": trace.source,
      "papayu.scripted": trace.scripted,
      "papayu.mode": trace.mode,
      "papayu.outcome": trace.outcome,
      "papayu.error_code": trace.error_code,
      "papayu.error_codes": trace.error_codes,
      "papayu.causes": [...new Set(causes)],
      "papayu.recovered_by": trace.recovered_by,
      "papayu.protocol_attempts": trace.protocol_attempts,
      "papayu.protocol_fallback_reason": trace.protocol_fallback_reason,
      "papayu.repair_injected_sha256": trace.repair_injected_sha256,
      "papayu.online_context_injected": trace.online_context_injected,
      "papayu.notes_injected": trace.notes_injected,
      "papayu.paths": trace.files.map(({ path }) => path),
      ...(readText && { "input.value": clip(trace.goal), "output.value": clip(trace.summary) }),
    },
  };
}

function attemptParts(trace: Trace, attempt: TraceAttempt, index: number, began: number, readText: TextReader): Part[] {
  const { kind, protocol, usage, failures } = attempt;
  const start = timeOf(attempt.started_at, began);
  const end = start + Math.max(0, attempt.duration_ms);
  const code = failures[0]?.code ?? null;
  const gotNoReply = code?.startsWith("ERR_LLM_") === true;
  const common = { "papayu.attempt": index, "papayu.attempt_kind": kind, "papayu.protocol": protocol };
  const askedModel = !KINDS_WITH_NO_MODEL.has(kind) && (trace.context_stats !== null || !!attempt.prompt || !!usage);

  const call: Part = {
    key: `chat ${index}`,
    name: `chat ${trace.model ?? ""}`.trim(),
    kind: SpanKind.CLIENT,
    start,
    end,
    error: gotNoReply ? code : null,
    fields: {
      ...common,
      "gen_ai.operation.name": "chat",
      "gen_ai.request.model": trace.model,
      ...providerAttributes(trace.provider),
      "gen_ai.usage.input_tokens": usage?.input_tokens,
      "gen_ai.usage.output_tokens": usage?.output_tokens,
      "gen_ai.usage.cache_read.input_tokens": usage?.cached_tokens,
      "gen_ai.usage.reasoning.output_tokens": usage?.reasoning_tokens,
      ...(gotNoReply && failureAttributes(failures[0], readText)),
      ...(readText && { "input.value": clip(readText(attempt.prompt)), "output.value": clip(readText(attempt.reply)) }),
    },
  };
  const tool = KINDS_WITH_NO_MODEL.has(kind) ? kind : "validate";
  const step: Part = {
    key: `step ${index}`,
    name: `execute_tool ${tool}`,
    start: askedModel ? end : start,
    end,
    error: code,
    fields: {
      ...common,
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": tool,
      "papayu.error_codes": [...new Set(failures.map((failure) => failure.code))],
      ...failureAttributes(failures[0], readText),
      ...(readText && { "input.value": clip(readText(attempt.actions)) }),
    },
    events: failures.slice(0, MAX_EVENTS).map(({ code, cause, path, message }) => ({
      name: "VALIDATION_FAILED",
      time: hrTime(end),
      // A diagnosis quotes the file.
      attributes: present({ code, cause, path, message: readText && message }),
    })),
  };
  return [...(askedModel ? [call] : []), ...(gotNoReply || trace.mode === "online" ? [] : [step])];
}

function writeParts(trace: Trace, began: number, readText: TextReader): Part[] {
  const written = trace.events.find(({ event }) => event === "APPLY_SUCCESS" || event === "APPLY_ROLLBACK");
  if (!written) return [];
  const at = timeOf(written.at, began);
  const fields = {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "apply",
    "papayu.paths": trace.files.map(({ path }) => path),
    "papayu.check_passed": trace.check?.passed,
    ...(readText && { "output.value": clip(trace.files.map(({ diff }) => diff ?? "").join("\n")) }),
  };
  return [{ key: "apply", name: "execute_tool apply", start: at, end: at, error: trace.error_code, fields }];
}

/** Langfuse drops a span's events, so a failure also stands in the attributes that it shows and filters by. */
function failureAttributes(failure: TraceFailure | undefined, readText: TextReader): Fields {
  if (!failure) return {};
  const { code, cause, path, message } = failure;
  return {
    "papayu.cause": cause,
    "langfuse.observation.level": "ERROR",
    "langfuse.observation.status_message": [code, cause && `(${cause})`, readText && message].filter(Boolean).join(" "),
    "langfuse.observation.metadata.error_code": code,
    "langfuse.observation.metadata.cause": cause,
    "langfuse.observation.metadata.path": path,
  };
}

/** Our traces name a server by its host, and the conventions want its provider's name. Another source may give either. */
function providerAttributes(provider: string | null): Fields {
  const server = /[.:]/.test(provider ?? "") ? URL.parse(`http://${provider}`) : null;
  if (!server) return { "gen_ai.provider.name": provider };
  const host = server.host.replace(/^localhost:/, "127.0.0.1:");
  const preset = PRESETS.find(({ url }) => URL.parse(url)?.host === host);
  const other = server.hostname.endsWith(".azure.com") ? "azure.ai.openai" : "custom";
  return {
    "gen_ai.provider.name": preset?.provider ?? other,
    "server.address": server.hostname,
    "server.port": Number(server.port) || null,
  };
}

/** One malformed span fails a whole batch, and a trace may have come from anywhere. */
function timeOf(text: string, otherwise: number): number {
  const time = Date.parse(text);
  return time >= 0 ? time : otherwise;
}

function hrTime(ms: number): HrTime {
  const whole = Math.round(ms);
  return [Math.floor(whole / 1000), (whole % 1000) * 1e6];
}

function present(fields: Fields): Attributes {
  const isSet = (value: unknown): boolean =>
    value != null && value !== "" && !(Array.isArray(value) && value.length === 0);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => isSet(value))) as Attributes;
}

function clip(text: string | undefined): string | undefined {
  return text?.slice(0, MAX_TEXT_CHARS).toWellFormed();
}
