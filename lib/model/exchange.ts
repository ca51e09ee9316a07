import { type Refusal, refuse } from "../protocol/result";
import type { Usage } from "../protocol/usage";
import type { Settings } from "../settings/settings";
import { APIS } from "./apis/table";
import type { Completion } from "./completion";
import { quoteWithoutKey, showUrl } from "./hide-key";
import { networkReason, type Response, readCapped, redirectTarget, requestJson } from "./http";
import { showRoute } from "./proxy";
import type { Question } from "./question";
import { readCompletion } from "./read-completion";
import { errorOfBody, explainServerError, retryAfterIn, type ServerError } from "./server-error";

const MAX_ERROR_CHARS = 1024 * 1024;

/** How one request ended. */
export type Exchange = ({ kind: "answered"; completion: Completion } | FailedExchange) & {
  /** What the server had counted by then, also of an answer that broke off. */
  usage?: Usage | null;
};

export type FailedExchange =
  | { kind: "error"; error: ServerError; retryAfter: string | null }
  | { kind: "failed"; refusal: Refusal; transient: boolean };

/** Sends one request and reads its answer, giving up when the model is silent for too long. Never retries. */
export async function exchange(settings: Settings, url: URL, body: object, question: Question): Promise<Exchange> {
  const api = APIS[settings.llm_api];
  const stop = new AbortController();
  const cancel = (): void => stop.abort();
  const silence = setTimeout(cancel, settings.llm_timeout_sec * 1000);
  question.signal?.addEventListener("abort", cancel);
  try {
    let response: Response;
    try {
      response = await requestJson(url, api.headers(settings.llm_api_key, url), body, stop.signal);
    } catch (error) {
      return stop.signal.aborted ? timedOut(settings) : unreachable(settings, url, networkReason(error));
    }
    if (!response.ok) return await readFailure(settings, url, response);

    const completion = await readCompletion(api, response, (progress) => {
      silence.refresh();
      question.onProgress?.(progress);
    });
    const { usage } = completion;
    if (completion.error) return { ...errorExchange(completion.error, response), usage };
    // A finished reply stands, even if the server then holds the connection open.
    if (stop.signal.aborted && completion.finishReason === null) return { ...timedOut(settings), usage };
    return { kind: "answered", completion, usage };
  } finally {
    clearTimeout(silence);
    question.signal?.removeEventListener("abort", cancel);
    stop.abort();
  }
}

/** What a status other than 2xx says. */
export async function readFailure(settings: Settings, url: URL, response: Response): Promise<FailedExchange> {
  const target = redirectTarget(response, url);
  if (target) {
    const place = quoteWithoutKey(showUrl(target), settings.llm_api_key);
    const message = `The model server redirects to ${place}, and nothing was sent there. If that is the right server, set it as the URL.`;
    return { kind: "failed", refusal: refuse("ERR_LLM_BAD_RESPONSE", message), transient: false };
  }
  const text = await readCapped(response, MAX_ERROR_CHARS).catch(() => null);
  return errorExchange(errorOfBody(text ?? "", response.status), response);
}

function errorExchange(error: ServerError, response: Response): FailedExchange {
  return { kind: "error", error, retryAfter: response.headers.get("retry-after") ?? retryAfterIn(error) };
}

function timedOut(settings: Settings): Exchange {
  const message = `The model wrote nothing for ${settings.llm_timeout_sec} s. Ask again, or raise PAPAYU_LLM_TIMEOUT_SEC: a model can take minutes to read a long prompt, or to think.`;
  return { kind: "failed", refusal: refuse("ERR_LLM_TIMEOUT", message), transient: false };
}

export function unreachable(settings: Settings, url: URL, reason: string): FailedExchange {
  const detail = quoteWithoutKey(`${showRoute(url)}: ${reason}`, settings.llm_api_key);
  const message = `The model server does not answer (${detail}). Check the URL, and that the server is running.`;
  // A kept-alive connection that the server has just closed fails once, and works when made anew.
  const transient = reason === "ECONNRESET" || reason === "UND_ERR_SOCKET";
  return { kind: "failed", refusal: refuse("ERR_LLM_UNREACHABLE", message), transient };
}

export function refusalOf(failed: FailedExchange, settings: Settings): Refusal {
  return failed.kind === "error" ? explainServerError(failed.error, settings.llm_api_key) : failed.refusal;
}
