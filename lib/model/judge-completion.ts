import { MAX_REPLY_BYTES } from "../protocol/limits";
import { type Refusal, refuse } from "../protocol/result";
import { estimateUsage, type Usage } from "../protocol/usage";
import type { Message } from "../run/run-state";
import type { Completion, ModelApi } from "./apis/model-api";
import { quoteWithoutKey } from "./quote";

/** Tokenizers differ, so only a count far below the estimate shows a cut; and no context is shorter than this. */
const CUT_RATIO = 0.6;
const SMALLEST_CONTEXT_TOKENS = 2048;
/** A server that cuts a prompt fills its context, whose size is a power of two, to within this many tokens. */
const CUT_MARGIN_TOKENS = 100;

/** Why a completion can't be used; null only for one that the model finished itself, with text and no refusal. */
export function judgeCompletion(
  completion: Completion,
  api: ModelApi,
  limit: number,
  key: string | null,
): Refusal | null {
  const { finishReason, refusal, stray, text } = completion;
  const quote = (words: string): string => quoteWithoutKey(words, key);
  if (completion.tooLarge) {
    return refuse(
      "ERR_CONTENT_TOO_LARGE",
      `The reply passed ${MAX_REPLY_BYTES / 2 ** 20} MiB and was stopped. Ask for a smaller change.`,
    );
  }
  if (completion.isEndless) {
    return refuse(
      "ERR_LLM_BAD_RESPONSE",
      "The model wrote white space without end, and was stopped. Ask again, or turn PAPAYU_LLM_STRICT_JSON off.",
    );
  }
  if (stray !== null) {
    const what = /^\s*</.test(stray) ? "an HTML page" : quote(stray) || "an empty body";
    return refuse(
      "ERR_LLM_BAD_RESPONSE",
      `The server's answer is no ${api.answerName} (${what}). Check the URL, which usually ends in /v1, PAPAYU_LLM_API and any proxy.`,
    );
  }
  if (refusal.trim() !== "" || finishReason === "content_filter" || finishReason === "refusal") {
    return refuse(
      "ERR_LLM_REFUSED",
      `The model declined to answer (${quote(refusal) || finishReason}). Reword the request, or choose another model.`,
    );
  }
  // llama.cpp calls a response completed even when it stopped at its limit.
  const isAtLimit = api.path === "/responses" && completion.usage?.output_tokens === limit;
  if (finishReason === "length" || isAtLimit) return refuse("ERR_LLM_TRUNCATED", explainLength(completion, limit));
  if (finishReason === null) {
    return refuse("ERR_LLM_TRUNCATED", "The server stopped before the reply had ended, so it is not used. Ask again.");
  }
  if (finishReason !== "stop") {
    return refuse(
      "ERR_LLM_BAD_RESPONSE",
      `The reply ended with "${quote(finishReason)}" instead of "stop". Ask again, or choose another model.`,
    );
  }
  if (text.trim() === "") {
    const what = completion.reasoning ? "reasoned, but gave no answer" : "gave an empty answer";
    return refuse("ERR_LLM_BAD_RESPONSE", `The model ${what}. Ask again, or choose another model.`);
  }
  return null;
}

/** Whether the server or the connection ended an answer, and not the model or our limits on what it writes. */
export function isBrokenOff({ finishReason, stray, tooLarge, isEndless }: Completion): boolean {
  if (tooLarge || isEndless) return false;
  return stray !== null || finishReason === null || finishReason === "error";
}

function explainLength({ usage, text, reasoning }: Completion, limit: number): string {
  const hasReasoned = reasoning !== null || usage?.reasoning_tokens !== undefined;
  if (hasReasoned && text.trim() === "") {
    return "The model spent all of the reply's tokens on reasoning. Lower PAPAYU_LLM_EFFORT, or raise PAPAYU_LLM_MAX_TOKENS.";
  }
  if (usage && usage.output_tokens < limit) {
    return `The reply was cut off after ${usage.output_tokens} tokens, with ${usage.input_tokens} in the prompt: the model had no more room. Name fewer files, ask for a smaller change, or give the server a larger context.`;
  }
  return `The reply was cut off at its limit of ${limit} tokens. Ask for a smaller change, or raise PAPAYU_LLM_MAX_TOKENS.`;
}

/** A warning where the server counted far fewer tokens than were sent, as Ollama does when it cuts a prompt. */
export function cutPromptWarning(messages: Message[], usage: Usage | null): string | null {
  // A run of one character, such as indentation or a rule, makes few tokens.
  const chars = messages.reduce((sum, { content }) => sum + content.replace(/(.)\1{1,99}/gs, "$1").length, 0);
  const estimate = estimateUsage(chars, 0).input_tokens;
  if (!usage?.input_tokens || estimate < SMALLEST_CONTEXT_TOKENS) return null;
  const context = 2 ** Math.ceil(Math.log2(usage.input_tokens));
  const fillsContext = context - usage.input_tokens <= CUT_MARGIN_TOKENS && estimate > context;
  if (usage.input_tokens >= estimate * CUT_RATIO && !fillsContext) return null;
  return `The server read ${usage.input_tokens} tokens of a prompt of about ${estimate}, so the model may not have seen all of it. Give the server a larger context (for Ollama, OLLAMA_CONTEXT_LENGTH), or lower PAPAYU_CONTEXT_MAX_TOTAL_CHARS.`;
}
