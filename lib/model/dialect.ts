// Servers and models differ in the optional parts of a request that they take. A refusal shows what to leave out.

import { processWide } from "../protocol/process-wide";
import { promptChars } from "../protocol/usage";
import type { Settings } from "../settings/settings";
import type { Call, Completion, ModelApi } from "./apis/model-api";
import type { Fault } from "./exchange";
import { isFinal, isOverflow, isTransient, mentions, numberAfter, type ServerError } from "./server-error";

/** How the calls to one model differ from the fullest, as far as its refusals have shown. */
export type Dialect = Partial<Call> & { api?: Settings["llm_api"] };

/** A reply needs at least this much room to be of use. */
const FEWEST_TOKENS = 256;

const TOKEN_FIELD = /max_(completion_|output_|new_)?tokens/;
const SCHEMA_REFUSED =
  /response[_ ]format|json_object|schema|structured output|(text|output_config)\.format|output_format|grammar|too many states/i;
const OVER_LIMIT = /too (large|high|big)|at most|(less|more|greater|larger) than|maximum|range|between|exceed|<=/i;
const ONLY_RESPONSES =
  /\/responses|responses (api|endpoint)|not a chat model|chat.?completions? .*not (supported|work)/i;

/** The words by which an error names a part of the request, and the call without that part. The first that fits wins. */
const DROPPED: [RegExp, Partial<Call>][] = [
  [/temperature/i, { temperature: null }],
  [/effort/i, { effort: null }],
  [/thinking|reasoning|summar/i, { showsReasoning: false }],
  [/thinking|reasoning|output_config/i, { effort: null }],
  [/output_config/, { format: "none" }],
  [/cache_control|prompt_cache/, { caches: false }],
  [/\bphase\b/, { phases: false }],
  [/stream_options|include_usage/, { streamUsage: false }],
  [/\bstream(ing)?\b/i, { stream: false }],
];

const learned = processWide("dialects", () => new Map<string, Dialect>());

/** The effort is part of the key, because a model that refuses one level may take another. */
const keyOf = (of: Settings): string => [of.llm_api, of.llm_api_url, of.llm_model, of.llm_effort].join(" ");

/** What worked last in this process, or else what the server's name suggests. */
export function recallDialect(settings: Settings): Dialect {
  const host = URL.parse(settings.llm_api_url ?? "")?.hostname ?? "";
  const isOpenAi = /(^|\.)api\.openai\.com$|\.openai\.azure\.com$/.test(host);
  return learned.get(keyOf(settings)) ?? { tokenField: isOpenAi ? "max_completion_tokens" : "max_tokens" };
}

/** Keeps a dialect that the server accepted. Whether a token limit fits depends on the prompt, so that is not kept. */
export function rememberDialect(settings: Settings, { maxTokens: _, ...dialect }: Dialect): void {
  learned.set(keyOf(settings), dialect);
}

/**
 * What to change after a server refused a call, or misfiled its answer; null if no change would help.
 * `first` is the dialect that the question began with, so that the token field is swapped only once.
 */
export function adaptCall(api: ModelApi, call: Call, first: Dialect, outcome: Completion | Fault): Dialect | null {
  if (!("problem" in outcome))
    return call.format !== "none" && isAnswerInReasoning(outcome) ? { format: "none" } : null;
  const { error } = outcome;
  if (!error) return null;
  if (api.path === "/chat/completions" && [400, 404].includes(error.status)) {
    if (mentions(error, ONLY_RESPONSES)) return { api: "responses" };
  }
  const limit = lowerLimit(api, call, error);
  if (limit || (error.status !== 400 && error.status !== 422)) return limit;
  // These may speak of a schema or a limit, and yet no simpler request would do better.
  if (isTransient(error) || isFinal(error)) return null;
  if (call.format !== "none" && mentions(error, SCHEMA_REFUSED) && !isOverflow(error)) {
    return { format: api.formats[api.formats.indexOf(call.format) + 1] ?? "none" };
  }
  if (isOverflow(error)) return null;
  const namesField = api.path === "/chat/completions" && call.maxTokens !== null && mentions(error, TOKEN_FIELD);
  if (namesField && call.tokenField === first.tokenField) {
    return { tokenField: call.tokenField === "max_tokens" ? "max_completion_tokens" : "max_tokens" };
  }
  const isSent = (without: Partial<Call>): boolean =>
    Object.entries(without).some(([part, value]) => call[part as keyof Call] !== value);
  return DROPPED.find(([words, without]) => mentions(error, words) && isSent(without))?.[1] ?? null;
}

/** Under a schema, LM Studio files the whole answer of some models as their reasoning. */
function isAnswerInReasoning({ text, reasoning, finishReason }: Completion): boolean {
  return finishReason === "stop" && text.trim() === "" && (reasoning ?? "").includes("{");
}

/** The reply's limit counts against the model's own, its context, the account's credit and its tokens for a minute. */
function lowerLimit(api: ModelApi, { maxTokens, messages }: Call, error: ServerError): Dialect | null {
  if (maxTokens === null) return null;
  const lowerTo = (room: number): Dialect | null =>
    room >= FEWEST_TOKENS && room < maxTokens ? { maxTokens: room } : null;
  if (error.status === 402) return lowerTo(numberAfter(error, "afford"));
  if (error.status === 429 || error.status === 413) {
    const promptTokens = numberAfter(error, "requested") - maxTokens;
    const chars = promptChars({ messages });
    const countsReply = isOverflow(error) && promptTokens >= 0 && promptTokens <= chars;
    return countsReply ? lowerTo(numberAfter(error, "limit") - Math.max(promptTokens, Math.ceil(chars / 3))) : null;
  }
  if (error.status !== 400 && error.status !== 422) return null;
  const namesLimit =
    mentions(error, TOKEN_FIELD) || mentions(error, /(in|for) the (completion|output)|(output|completion) tokens/i);
  if (!namesLimit || !(isOverflow(error) || mentions(error, OVER_LIMIT))) return null;
  // With no limit, the server uses all the room that it has.
  return api.needsTokenLimit
    ? (lowerTo(numberAfter(error, ">|at most")) ?? lowerTo(maxTokens >> 1))
    : { maxTokens: null };
}
