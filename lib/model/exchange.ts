import { type Refusal, refuse } from "../protocol/result";
import type { Settings } from "../settings/settings";
import { quoteWithoutKey, showUrl } from "./hide-key";
import { networkReason, postJson, type Response, readCapped, redirectTarget } from "./http";
import type { Question } from "./question";
import { type Completion, readCompletion } from "./read-completion";
import { errorOfBody, type ServerError } from "./server-error";

const MAX_ERROR_CHARS = 1024 * 1024;

/** How one request ended. */
export type Exchange =
  | { kind: "answered"; completion: Completion }
  | { kind: "error"; error: ServerError; retryAfter: string | null }
  | { kind: "failed"; refusal: Refusal; transient: boolean };

/** Sends one request and reads its answer, giving up when the model is silent for too long. Never retries. */
export async function exchange(settings: Settings, url: URL, body: object, question: Question): Promise<Exchange> {
  const stop = new AbortController();
  const cancel = (): void => stop.abort();
  const silence = setTimeout(cancel, settings.llm_timeout_sec * 1000);
  question.signal?.addEventListener("abort", cancel);
  try {
    let response: Response;
    try {
      response = await postJson(url, settings.llm_api_key, body, stop.signal);
    } catch (error) {
      return stop.signal.aborted ? timedOut(settings) : unreachable(settings, url, networkReason(error));
    }
    if (!response.ok) return await readFailure(settings, url, response);

    const completion = await readCompletion(response, (progress) => {
      silence.refresh();
      question.onProgress?.(progress);
    });
    if (completion.error) return { kind: "error", error: completion.error, retryAfter: retryAfterOf(response) };
    // A finished reply stands, even if the server then holds the connection open.
    if (stop.signal.aborted && completion.finishReason === null) return timedOut(settings);
    return { kind: "answered", completion };
  } finally {
    clearTimeout(silence);
    question.signal?.removeEventListener("abort", cancel);
    stop.abort();
  }
}

async function readFailure(settings: Settings, url: URL, response: Response): Promise<Exchange> {
  const target = redirectTarget(response, url);
  if (target) {
    const place = quoteWithoutKey(showUrl(target), settings.llm_api_key);
    const message = `The model server redirects to ${place}, and nothing was sent there. If that is the right server, set it as the URL.`;
    return { kind: "failed", refusal: refuse("ERR_LLM_BAD_RESPONSE", message), transient: false };
  }
  const text = await readCapped(response, MAX_ERROR_CHARS).catch(() => null);
  return { kind: "error", error: errorOfBody(text ?? "", response.status), retryAfter: retryAfterOf(response) };
}

function retryAfterOf(response: Response): string | null {
  return response.headers.get("retry-after");
}

function timedOut(settings: Settings): Exchange {
  const message = `The model wrote nothing for ${settings.llm_timeout_sec} s. Ask again, or raise PAPAYU_LLM_TIMEOUT_SEC: a local model can take minutes to read a long prompt.`;
  return { kind: "failed", refusal: refuse("ERR_LLM_TIMEOUT", message), transient: false };
}

function unreachable(settings: Settings, url: URL, reason: string): Exchange {
  const detail = quoteWithoutKey(`${showUrl(url)}: ${reason}`, settings.llm_api_key);
  const message = `The model server does not answer (${detail}). Check the URL, and that the server is running.`;
  // A kept-alive connection that the server has just closed fails once, and works when made anew.
  const transient = reason === "ECONNRESET" || reason === "UND_ERR_SOCKET";
  return { kind: "failed", refusal: refuse("ERR_LLM_UNREACHABLE", message), transient };
}
