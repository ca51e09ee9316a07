import type { Attributes } from "@opentelemetry/api";
import { PRESETS } from "../../model/presets";
import { sha256 } from "../../protocol/sha256";
import type { Trace, TraceAttempt, TraceFailure } from "../../traces/trace-format";

/** A span, before it is given the exporter's shape. Times are in milliseconds since 1970. */
export interface PlainSpan {
  traceId: string;
  spanId: string;
  parentId: string | null;
  name: string;
  isModelCall: boolean;
  start: number;
  end: number;
  /** The code that it failed with. */
  error: string | null;
  attributes: Attributes;
  events: { name: string; at: number; attributes: Attributes }[];
}

/** Gives an object's text. Null in place of it means that no text of a file, prompt or reply may be sent. */
export type TextReader = ((hash: string | null) => string | undefined) | null;

type Part = Pick<PlainSpan, "name" | "start" | "end" | "error" | "attributes"> & Partial<PlainSpan> & { key: string };

const MAX_TEXT_CHARS = 200_000;
const MAX_EVENTS = 128;
const KINDS_WITH_NO_MODEL = new Set(["local_repair", "revision", "write"]);

/** A span for the run, and below it one for each model call and each step. Ids derive from the trace's own. */
export function spansOfTrace(trace: Trace, readText: TextReader): PlainSpan[] {
  const idOf = (key: string): string => sha256(`${trace.trace_id}\n${key}`).slice(0, 16);
  const began = timeOf(trace.created_at, 0);
  const children = [
    ...trace.attempts.flatMap((attempt, index) => attemptParts(trace, attempt, index, began, readText)),
    ...writeParts(trace, began, readText),
  ];
  const end = Math.max(began + (trace.duration_ms ?? 0), ...children.map((part) => part.end));

  return [runPart(trace, began, end, readText), ...children].map(({ key, attributes, ...part }) => ({
    traceId: sha256(trace.trace_id).slice(0, 32),
    spanId: idOf(key),
    parentId: key === "run" ? null : idOf("run"),
    isModelCall: false,
    events: [],
    ...part,
    end: Math.max(part.start, part.end),
    attributes: present({
      ...attributes,
      "gen_ai.conversation.id": trace.session_id ?? trace.trace_id,
      "papayu.trace_id": trace.trace_id,
      "error.type": part.error,
    }),
  }));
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
    attributes: present({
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
    }),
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
    isModelCall: true,
    start,
    end,
    error: gotNoReply ? code : null,
    attributes: present({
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
    }),
  };
  const tool = KINDS_WITH_NO_MODEL.has(kind) ? kind : "validate";
  const step: Part = {
    key: `step ${index}`,
    name: `execute_tool ${tool}`,
    start: askedModel ? end : start,
    end,
    error: code,
    attributes: present({
      ...common,
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": tool,
      "papayu.error_codes": [...new Set(failures.map((failure) => failure.code))],
      ...failureAttributes(failures[0], readText),
      ...(readText && { "input.value": clip(readText(attempt.actions)) }),
    }),
    events: failures.slice(0, MAX_EVENTS).map((failure) => ({
      name: "VALIDATION_FAILED",
      at: end,
      // A diagnosis quotes the file.
      attributes: present({
        code: failure.code,
        cause: failure.cause,
        path: failure.path,
        message: readText && failure.message,
      }),
    })),
  };
  return [...(askedModel ? [call] : []), ...(gotNoReply || trace.mode === "online" ? [] : [step])];
}

function writeParts(trace: Trace, began: number, readText: TextReader): Part[] {
  const written = trace.events.find(({ event }) => event === "APPLY_SUCCESS" || event === "APPLY_ROLLBACK");
  if (!written) return [];
  const at = timeOf(written.at, began);
  const attributes = present({
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "apply",
    "papayu.paths": trace.files.map(({ path }) => path),
    "papayu.check_passed": trace.check?.passed,
    ...(readText && { "output.value": clip(trace.files.map(({ diff }) => diff ?? "").join("\n")) }),
  });
  return [{ key: "apply", name: "execute_tool apply", start: at, end: at, error: trace.error_code, attributes }];
}

/** Langfuse drops a span's events, so a failure also stands in the attributes that it shows and filters by. */
function failureAttributes(failure: TraceFailure | undefined, readText: TextReader): Attributes {
  if (!failure) return {};
  const { code, cause, path, message } = failure;
  return present({
    "papayu.cause": cause,
    "langfuse.observation.level": "ERROR",
    "langfuse.observation.status_message": [code, cause && `(${cause})`, readText && message].filter(Boolean).join(" "),
    "langfuse.observation.metadata.error_code": code,
    "langfuse.observation.metadata.cause": cause,
    "langfuse.observation.metadata.path": path,
  });
}

/** Our traces name a server by its host, and the conventions want its provider's name. Another source may give either. */
function providerAttributes(provider: string | null): Attributes {
  const server = /[.:]/.test(provider ?? "") ? URL.parse(`http://${provider}`) : null;
  if (!server) return present({ "gen_ai.provider.name": provider });
  const host = server.host.replace(/^localhost:/, "127.0.0.1:");
  const preset = PRESETS.find(({ url }) => URL.parse(url)?.host === host);
  const other = server.hostname.endsWith(".azure.com") ? "azure.ai.openai" : "custom";
  return present({
    "gen_ai.provider.name": preset?.provider ?? other,
    "server.address": server.hostname,
    "server.port": Number(server.port) || null,
  });
}

/** One malformed span fails a whole batch, and a trace may have come from anywhere. */
function timeOf(text: string, otherwise: number): number {
  const time = Date.parse(text);
  return time >= 0 ? time : otherwise;
}

function present(attributes: Record<string, Attributes[string] | null>): Attributes {
  const isSet = (value: unknown): boolean =>
    value != null && value !== "" && !(Array.isArray(value) && value.length === 0);
  return Object.fromEntries(Object.entries(attributes).filter(([, value]) => isSet(value))) as Attributes;
}

function clip(text: string | undefined): string | undefined {
  return text?.slice(0, MAX_TEXT_CHARS).toWellFormed();
}
