import type { ChatCompletionCreateParams } from "openai/resources/chat/completions";
import type { Settings } from "../settings/settings";
import type { Question, ResponseFormat } from "./question";
import { isOverflow, mentions, type ServerError } from "./server-error";

/** The optional parts of a request that one model on one server accepts, as far as its refusals have shown. */
export interface Dialect {
  format: ResponseFormat;
  tokenField: "max_tokens" | "max_completion_tokens";
  /** False where the model has less room than the configured limit, so that its own limit applies. */
  tokenLimit: boolean;
  temperature: boolean;
  stream: boolean;
  streamUsage: boolean;
}

// Next gives pages and routes their own copies of a module, so what is shared lives on globalThis.
const shared = globalThis as { papayuDialects?: Map<string, Dialect> };

function learned(): Map<string, Dialect> {
  shared.papayuDialects ??= new Map();
  return shared.papayuDialects;
}

/** What worked last in this process, or else the fullest request. */
export function recallDialect(url: URL, model: string): Dialect {
  const isOpenAi = /(^|\.)api\.openai\.com$|\.openai\.azure\.com$/.test(url.hostname);
  return (
    learned().get(`${url} ${model}`) ?? {
      format: "json_schema",
      tokenField: isOpenAi ? "max_completion_tokens" : "max_tokens",
      tokenLimit: true,
      temperature: true,
      stream: true,
      streamUsage: true,
    }
  );
}

/** Keeps a dialect that the server accepted. Whether the token limit fits depends on the prompt, so that is not kept. */
export function rememberDialect(url: URL, model: string, dialect: Dialect): void {
  learned().set(`${url} ${model}`, { ...dialect, tokenLimit: true });
}

/** The request body. It holds no field that is not needed, because some servers refuse those that they don't know. */
export function buildRequest(
  settings: Settings,
  model: string,
  question: Question,
  dialect: Dialect,
): ChatCompletionCreateParams {
  const request: ChatCompletionCreateParams = { model, messages: question.messages };
  if (dialect.tokenLimit) request[dialect.tokenField] = settings.llm_max_tokens;
  if (dialect.temperature && settings.llm_temperature !== null) request.temperature = settings.llm_temperature;
  if (settings.llm_strict_json && question.schema && dialect.format !== "none") {
    const { name, json } = question.schema;
    request.response_format =
      dialect.format === "json_schema"
        ? { type: "json_schema", json_schema: { name, strict: true, schema: json } }
        : { type: "json_object" };
  }
  if (!dialect.stream) return request;
  return { ...request, stream: true, ...(dialect.streamUsage ? { stream_options: { include_usage: true } } : {}) };
}

/**
 * The dialect to try after the server refused a field of `sent`, or null if it refused something else.
 * Every step drops a field but the swap of the token field, which goes only away from `first`; so the steps end.
 */
export function adaptDialect(
  dialect: Dialect,
  first: Dialect,
  sent: ChatCompletionCreateParams,
  error: ServerError,
): Dialect | null {
  if (error.status !== 400 && error.status !== 422) return null;
  const namesTokenField = dialect.tokenLimit && mentions(error, /max_(completion_)?tokens/);
  if (isOverflow(error)) {
    // vLLM and OpenRouter count the reply's limit against the context; the prompt alone may fit.
    const countsReply = namesTokenField || (dialect.tokenLimit && mentions(error, /in the (completion|output)/));
    return countsReply ? { ...dialect, tokenLimit: false } : null;
  }
  if (sent.response_format && mentions(error, /response[_ ]format|json_schema|json_object/i)) {
    return { ...dialect, format: dialect.format === "json_schema" ? "json_object" : "none" };
  }
  if (namesTokenField && mentions(error, /too large|at most|less than or equal|maximum allowed|valid range/i)) {
    return { ...dialect, tokenLimit: false };
  }
  if (namesTokenField && dialect.tokenField === first.tokenField) {
    return { ...dialect, tokenField: dialect.tokenField === "max_tokens" ? "max_completion_tokens" : "max_tokens" };
  }
  if (sent.temperature !== undefined && mentions(error, /temperature/i)) return { ...dialect, temperature: false };
  if (sent.stream_options && mentions(error, /stream_options|include_usage/)) return { ...dialect, streamUsage: false };
  if (sent.stream && mentions(error, /\bstream(ing)?\b/i)) return { ...dialect, stream: false };
  return null;
}
