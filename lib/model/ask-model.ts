import { type Refusal, refuse } from "../protocol/result";
import { totalUsage, type Usage } from "../protocol/usage";
import type { Settings } from "../settings/settings";
import type { Call } from "./apis/model-api";
import { APIS } from "./apis/table";
import type { Completion } from "./completion";
import { adaptCall, type Dialect, recallDialect, rememberDialect } from "./dialect";
import { endpointUrl, NO_SERVER } from "./endpoint";
import { exchange, refusalOf } from "./exchange";
import { pause, retryDelayMs } from "./http";
import { cutPromptWarning, isBrokenOff, judgeCompletion } from "./judge-completion";
import type { ModelAnswer, NoAnswer, Question } from "./question";
import { isModelsOwn, isTransient } from "./server-error";

const MAX_RETRIES = 3;
/** More than there are parts to drop. A server that lowers its limit a token at a time must not go on for ever. */
const MAX_ADAPTATIONS = 16;

/**
 * Asks the configured model, and gives the reply only if it is whole. Fields that the server refuses are stepped down,
 * and passing faults are retried. No message holds the key.
 * Once `question.signal` aborts, it returns promptly with a result in which only the usage means anything.
 */
export async function askModel(
  configured: Settings,
  question: Question,
): Promise<{ ok: true; value: ModelAnswer } | NoAnswer> {
  const spent: Usage[] = [];
  const fail = (refusal: Refusal, by_model = false): NoAnswer => ({ ...refusal, usage: totalUsage(spent), by_model });
  const model = question.model || configured.llm_model;
  if (!configured.llm_api_url) return fail(NO_SERVER);
  if (!model) {
    return fail(
      refuse("ERR_LLM_NOT_CONFIGURED", "The model has no name. Enter it in Settings, or set PAPAYU_LLM_MODEL."),
    );
  }
  const first = recallDialect(configured, model);
  let dialect = first;
  let [retries, adaptations] = [0, 0];

  while (!question.signal?.aborted) {
    const settings = { ...configured, llm_api: dialect.api ?? configured.llm_api };
    const api = APIS[settings.llm_api];
    const url = endpointUrl(configured.llm_api_url, api.path);
    if (!url) return fail(NO_SERVER);
    const call = callOf(settings, model, question, dialect);
    const outcome = await exchange(settings, url, api.request(call), question);
    if (outcome.usage) spent.push(outcome.usage);

    let change: Dialect | null = outcome.kind === "error" ? adaptCall(api, call, first, outcome.error) : null;
    if (outcome.kind === "answered") {
      const { completion } = outcome;
      if (call.format === "none" || !isAnswerInReasoning(completion)) {
        rememberDialect(configured, model, dialect);
        const warnings = warningsOf(configured, call, dialect, completion);
        const fault = judgeCompletion(completion, {
          ...settings,
          llm_max_tokens: call.maxTokens ?? settings.llm_max_tokens,
        });
        if (fault) return fail(fault, !isBrokenOff(completion));
        return { ok: true, value: { text: completion.text, usage: totalUsage(spent), warnings } };
      }
      change = { format: "none" };
    } else if (!change || adaptations++ >= MAX_ADAPTATIONS) {
      const isPassing = outcome.kind === "error" ? isTransient(outcome.error) : outcome.transient;
      const retryAfter = outcome.kind === "error" ? outcome.retryAfter : null;
      const delay = isPassing && retries < MAX_RETRIES ? retryDelayMs(retryAfter, retries++) : null;
      if (delay === null) {
        return fail(refusalOf(outcome, settings), outcome.kind === "error" && isModelsOwn(outcome.error));
      }
      await pause(delay, question.signal);
      continue;
    }
    if (change.format) question.onFormatFallback?.(call.format, change.format);
    dialect = { ...dialect, ...change };
  }
  return fail(refuse("ERR_LLM_TRUNCATED", "The request was cancelled."));
}

function callOf(settings: Settings, model: string, { messages, schema }: Question, dialect: Dialect): Call {
  return {
    model,
    messages,
    schema,
    format: "json_schema",
    maxTokens: settings.llm_max_tokens,
    tokenField: "max_tokens",
    temperature: settings.llm_temperature,
    effort: settings.llm_effort,
    showsReasoning: true,
    caches: true,
    phases: true,
    stream: true,
    streamUsage: true,
    ...dialect,
    ...APIS[settings.llm_api].lacks,
    ...(!(settings.llm_strict_json && schema) && { format: "none" }),
  };
}

/** Under a schema, LM Studio files the whole answer of some models as their reasoning. */
function isAnswerInReasoning({ text, reasoning, finishReason }: Completion): boolean {
  return finishReason === "stop" && text.trim() === "" && (reasoning ?? "").includes("{");
}

function warningsOf(settings: Settings, call: Call, dialect: Dialect, { usage }: Completion): string[] {
  return [
    cutPromptWarning(call.messages, usage),
    settings.llm_temperature !== call.temperature &&
      "This model refuses a temperature, so none was sent. Clear PAPAYU_LLM_TEMPERATURE for it.",
    settings.llm_effort !== call.effort &&
      `This model refuses the effort "${settings.llm_effort}", so none was sent. Change or clear PAPAYU_LLM_EFFORT for it.`,
    dialect.api && "This model speaks only OpenAI's Responses, so that was used. Set PAPAYU_LLM_API to responses.",
  ].filter((warning) => typeof warning === "string");
}
