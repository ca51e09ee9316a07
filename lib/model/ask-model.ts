import { type Refusal, refuse, succeed } from "../protocol/result";
import { totalUsage, type Usage } from "../protocol/usage";
import type { Settings } from "../settings/settings";
import { type Call, FULLEST } from "./apis/model-api";
import { adaptCall, type Dialect, recallDialect, rememberDialect } from "./dialect";
import { endpointUrl, NO_SERVER } from "./endpoint";
import { APIS, exchange } from "./exchange";
import { pause, retryDelayMs } from "./http";
import { cutPromptWarning, isBrokenOff, judgeCompletion } from "./judge-completion";
import type { Question } from "./question";
import { isModelsOwn } from "./server-error";

const MAX_RETRIES = 3;
/** More than there are parts to drop. A server that lowers its limit a token at a time must not go on for ever. */
const MAX_ADAPTATIONS = 16;
const NO_NAME = refuse(
  "ERR_LLM_NOT_CONFIGURED",
  "The model has no name. Enter it in Settings, or set PAPAYU_LLM_MODEL.",
);

interface ModelAnswer {
  /** As the model wrote it, with any inline `<think>` block. */
  text: string;
  usage: Usage | null;
  warnings: string[];
  /** The one of those that says that the server cut the prompt. */
  cut_prompt?: string;
}

/** Why there is no reply to use. */
interface NoAnswer extends Refusal {
  /** What it cost all the same, as far as the server said. */
  usage: Usage | null;
  /** The model's reply was cut off, empty or a refusal. Otherwise the network, the server or the account is at fault. */
  by_model: boolean;
}

/**
 * Asks the configured model, and gives the reply only if it is whole. Fields that the server refuses are stepped down,
 * and passing faults are retried. No message holds the key.
 * Once `question.signal` aborts, it returns promptly with a result in which only the usage means anything.
 */
export async function askModel(
  configured: Settings,
  question: Question,
): Promise<{ ok: true; value: ModelAnswer } | NoAnswer> {
  const spent: (Usage | null)[] = [];
  const fail = (refusal: Refusal, by_model = false): NoAnswer => ({ ...refusal, usage: totalUsage(spent), by_model });
  const model = configured.llm_model;
  if (!configured.llm_api_url) return fail(NO_SERVER);
  if (!model) return fail(NO_NAME);
  const first = recallDialect(configured);
  let dialect = first;
  let [retries, adaptations] = [0, 0];

  while (!question.signal?.aborted) {
    const settings = { ...configured, llm_api: dialect.api ?? configured.llm_api };
    const api = APIS[settings.llm_api];
    const call = callOf(settings, model, question, dialect);
    const outcome = await exchange(settings, endpointUrl(configured.llm_api_url, api.path), call, question);
    spent.push(outcome.usage ?? null);

    const change = adaptCall(api, call, first, outcome);
    if (change && adaptations++ < MAX_ADAPTATIONS) {
      if (change.format) question.onFormatFallback?.(call.format, change.format);
      dialect = { ...dialect, ...change };
    } else if ("problem" in outcome) {
      const { problem, transient, retryAfter = null, error } = outcome;
      const delay = transient && retries < MAX_RETRIES ? retryDelayMs(retryAfter, retries++) : null;
      if (delay === null) return fail(problem, error && isModelsOwn(error));
      await pause(delay, question.signal);
    } else {
      rememberDialect(configured, dialect);
      const fault = judgeCompletion(outcome, api, call.maxTokens ?? settings.llm_max_tokens, settings.llm_api_key);
      if (fault) return fail(fault, !isBrokenOff(outcome));
      const cut_prompt = cutPromptWarning(call.messages, outcome.usage);
      const warnings = [...(cut_prompt ? [cut_prompt] : []), ...warningsOf(configured, call, dialect)];
      return succeed({ text: outcome.text, usage: totalUsage(spent), warnings, ...(cut_prompt && { cut_prompt }) });
    }
  }
  return fail(refuse("ERR_LLM_TRUNCATED", "The request was cancelled."));
}

function callOf(settings: Settings, model: string, { messages, schema }: Question, dialect: Dialect): Call {
  const { llm_max_tokens: maxTokens, llm_temperature: temperature, llm_effort: effort } = settings;
  const asked = { ...FULLEST, model, messages, schema, maxTokens, temperature, effort };
  const call = { ...asked, ...dialect, ...APIS[settings.llm_api].lacks };
  return settings.llm_strict_json && schema ? call : { ...call, format: "none" };
}

function warningsOf(settings: Settings, call: Call, dialect: Dialect): string[] {
  return [
    settings.llm_temperature !== call.temperature &&
      "This model refuses a temperature, so none was sent. Clear PAPAYU_LLM_TEMPERATURE for it.",
    settings.llm_effort !== call.effort &&
      `This model refuses the effort "${settings.llm_effort}", so none was sent. Change or clear PAPAYU_LLM_EFFORT for it.`,
    dialect.api && "This model speaks only OpenAI's Responses, so that was used. Set PAPAYU_LLM_API to responses.",
  ].filter((warning) => typeof warning === "string");
}
