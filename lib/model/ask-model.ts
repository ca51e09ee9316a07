import { type Result, refuse, succeed } from "../protocol/result";
import type { Settings } from "../settings/settings";
import { adaptDialect, buildRequest, type Dialect, recallDialect, rememberDialect } from "./dialect";
import { endpointUrl } from "./endpoint";
import { exchange } from "./exchange";
import { pause, retryDelayMs } from "./http";
import { cutPromptWarning, faultOf } from "./judge-completion";
import type { ModelAnswer, Question } from "./question";
import type { Completion } from "./read-completion";
import { explainServerError, isTransient } from "./server-error";

const MAX_RETRIES = 3;

/**
 * Asks the configured OpenAI-compatible server, and gives the reply only if it is whole. Fields that the server
 * refuses are stepped down, and passing faults are retried. No message holds the key.
 * Once `question.signal` aborts, it returns promptly with a result that means nothing.
 */
export async function askModel(settings: Settings, question: Question): Promise<Result<ModelAnswer>> {
  const target = targetOf(settings, question);
  if (!target.ok) return target;
  const { url, model } = target.value;
  const first = recallDialect(url, model);
  let dialect = first;
  let retries = 0;

  while (!question.signal?.aborted) {
    const request = buildRequest(settings, model, question, dialect);
    const outcome = await exchange(settings, url, request, question);
    if (outcome.kind === "answered") {
      rememberDialect(url, model, dialect);
      return answerOf(outcome.completion, settings, question, dialect);
    }

    const adapted = outcome.kind === "error" ? adaptDialect(dialect, first, request, outcome.error) : null;
    if (adapted) {
      if (adapted.format !== dialect.format) question.onFormatFallback?.(dialect.format, adapted.format);
      dialect = adapted;
      continue;
    }

    const { refusal, transient, retryAfter } =
      outcome.kind === "error"
        ? {
            refusal: explainServerError(outcome.error, settings.llm_api_key),
            transient: isTransient(outcome.error),
            retryAfter: outcome.retryAfter,
          }
        : { ...outcome, retryAfter: null };
    const delay = transient && retries < MAX_RETRIES ? retryDelayMs(retryAfter, retries++) : null;
    if (delay === null) return refusal;
    await pause(delay, question.signal);
  }
  return refuse("ERR_LLM_TRUNCATED", "The request was cancelled.");
}

function targetOf(settings: Settings, question: Question): Result<{ url: URL; model: string }> {
  const url = endpointUrl(settings.llm_api_url ?? "", "/chat/completions");
  const model = question.model || settings.llm_model;
  if (!url) {
    return refuse(
      "ERR_LLM_NOT_CONFIGURED",
      "No model server is set. Choose one in Settings, or set PAPAYU_LLM_API_URL and PAPAYU_LLM_MODEL.",
    );
  }
  if (!model) {
    return refuse("ERR_LLM_NOT_CONFIGURED", "The model has no name. Enter it in Settings, or set PAPAYU_LLM_MODEL.");
  }
  return succeed({ url, model });
}

function answerOf(
  completion: Completion,
  settings: Settings,
  question: Question,
  dialect: Dialect,
): Result<ModelAnswer> {
  const fault = faultOf(completion, settings);
  if (fault) return fault;
  const warnings = [
    cutPromptWarning(question.messages, completion.usage),
    settings.llm_temperature !== null && !dialect.temperature
      ? "This model refuses a temperature, so none was sent. Clear PAPAYU_LLM_TEMPERATURE for it."
      : null,
  ];
  return succeed({ text: completion.text, usage: completion.usage, warnings: warnings.filter((w) => w !== null) });
}
