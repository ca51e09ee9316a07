// One request to a model server, and its answer.

import { createParser } from "eventsource-parser";
import { isRecord } from "../protocol/is-record";
import { MAX_REPLY_BYTES } from "../protocol/limits";
import { type Refusal, refuse } from "../protocol/result";
import type { Usage } from "../protocol/usage";
import type { Settings } from "../settings/settings";
import { quietly } from "../system/system-error";
import { anthropicApi } from "./apis/anthropic";
import { chatApi } from "./apis/chat";
import { type Call, Completion, type ModelApi } from "./apis/model-api";
import { responsesApi } from "./apis/responses";
import { describeFailure, type HttpAnswer, networkReason, readCapped, requestJson, showUrl } from "./http";
import type { Progress, Question } from "./question";
import { quoteWithoutKey } from "./quote";
import { errorIn, errorOfBody, explainServerError, isTransient, retryAfterIn, type ServerError } from "./server-error";

const MAX_ERROR_CHARS = 1024 * 1024;
/** The most that a plain body or one event may hold; JSON escapes make it longer than its text. */
const MAX_PENDING_CHARS = 3 * MAX_REPLY_BYTES;

export const APIS: Record<Settings["llm_api"], ModelApi> = {
  chat: chatApi,
  anthropic: anthropicApi,
  responses: responsesApi,
};

/** Why a request got no answer. */
export interface Fault {
  problem: Refusal;
  /** The same request may succeed a little later, after the wait that the server names, if any. */
  transient?: boolean;
  retryAfter?: string | null;
  /** What the server said, if anything. Unlike the problem, it may hold the key. */
  error?: ServerError;
  /** What it had counted by the time the answer broke off. */
  usage?: Usage | null;
}

/** Sends one request and reads its answer, giving up when the model is silent for too long. Never retries. */
export async function exchange(
  settings: Settings,
  url: URL,
  call: Call,
  question: Question,
): Promise<Completion | Fault> {
  const api = APIS[settings.llm_api];
  const stop = new AbortController();
  const signal = question.signal ? AbortSignal.any([stop.signal, question.signal]) : stop.signal;
  const silence = setTimeout(() => stop.abort(), settings.llm_timeout_sec * 1000);
  const timedOut = refuse(
    "ERR_LLM_TIMEOUT",
    `The model wrote nothing for ${settings.llm_timeout_sec} s. Ask again, or raise PAPAYU_LLM_TIMEOUT_SEC: a model can take minutes to read a long prompt, or to think.`,
  );
  try {
    const headers = api.headers(settings.llm_api_key, url);
    const response = await requestJson(url, headers, api.request(call), signal).catch((error: unknown) =>
      signal.aborted ? { problem: timedOut } : unreachable(settings, url, error),
    );
    if ("problem" in response) return response;
    if (!response.ok) return await readFault(settings, response);

    const completion = await readCompletion(api, response, (progress) => {
      silence.refresh();
      question.onProgress?.(progress);
    });
    const { usage, error } = completion;
    if (error) return { ...faultOf(settings, error, response), usage };
    // A finished reply stands, even if the server then holds the connection open.
    return signal.aborted && completion.finishReason === null ? { problem: timedOut, usage } : completion;
  } finally {
    clearTimeout(silence);
    stop.abort();
  }
}

/** What a status other than 2xx says. */
export async function readFault(settings: Settings, response: HttpAnswer): Promise<Fault> {
  if (response.redirect) {
    const place = quoteWithoutKey(showUrl(response.redirect), settings.llm_api_key);
    const message = `The model server redirects to ${place}, and nothing was sent there. If that is the right server, set it as the URL.`;
    return { problem: refuse("ERR_LLM_BAD_RESPONSE", message) };
  }
  const text = await readCapped(response, MAX_ERROR_CHARS).catch(() => null);
  return faultOf(settings, errorOfBody(text ?? "", response.status), response);
}

function faultOf({ llm_api_key }: Settings, error: ServerError, response: HttpAnswer): Fault {
  const retryAfter = response.retryAfter ?? retryAfterIn(error);
  return { problem: explainServerError(error, llm_api_key), error, transient: isTransient(error), retryAfter };
}

export function unreachable({ llm_api_key }: Settings, url: URL, error: unknown): Fault {
  const message = `The model server does not answer (${describeFailure(url, error, llm_api_key)}). Check the URL, and that the server is running.`;
  // A connection that was reset may work when made anew.
  const transient = ["ECONNRESET", "EPIPE", "UND_ERR_SOCKET"].includes(networkReason(error));
  return { problem: refuse("ERR_LLM_UNREACHABLE", message), transient };
}

/**
 * Reads a 200 answer, streamed or plain; the body decides, since proxies mislabel it. `onOutput` is called for the
 * model's own work, never for keep-alives or white space. A connection that breaks or is aborted gives what had arrived.
 */
async function readCompletion(
  api: ModelApi,
  response: HttpAnswer,
  onOutput: (progress: Progress) => void,
): Promise<Completion> {
  const completion = new Completion();
  let sinceLastEvent = "";
  let streamed = false;
  const parser = createParser({
    onEvent({ event, data }): void {
      streamed = true;
      sinceLastEvent = "";
      if (completion.isOver || data.trim() === "") return;
      if (data.startsWith("[DONE]")) completion.isOver = true;
      else if (event === "error") completion.error = errorOfBody(data, 200);
      else if (event !== "ping") absorb(api, completion, data);
    },
  });

  for await (const piece of untilBroken(response.text)) {
    const signsBefore = completion.signsOfWork;
    sinceLastEvent += piece;
    parser.feed(piece);
    completion.tooLarge = sinceLastEvent.length > MAX_PENDING_CHARS || completion.outputBytes > MAX_REPLY_BYTES;
    if (completion.tooLarge || completion.error || completion.stray !== null) return completion;
    if (completion.signsOfWork > signsBefore) {
      const { text, reasoning } = completion;
      onOutput({ text, reasoning_chars: reasoning?.length ?? 0, ...(reasoning !== null && { reasoning }) });
    }
    if (completion.isOver || completion.isEndless) return completion;
  }

  // A last event may lack its blank line. If it is only half an event, the stream was cut off and is not stray.
  parser.feed("\n\n");
  completion.stray = null;
  if (!streamed) {
    absorb(api, completion, sinceLastEvent);
    if (completion.outputBytes === 0 && completion.finishReason === null) completion.stray = sinceLastEvent;
  }
  completion.tooLarge = completion.outputBytes > MAX_REPLY_BYTES;
  return completion;
}

async function* untilBroken(pieces: AsyncGenerator<string>): AsyncGenerator<string> {
  try {
    yield* pieces;
  } catch {
    // The missing finish reason tells the caller that the reply is not whole.
  }
}

function absorb(api: ModelApi, completion: Completion, json: string): void {
  const body: unknown = quietly(() => JSON.parse(json));
  completion.error ??= errorIn(body, 200);
  try {
    if (isRecord(body)) api.absorb(completion, body);
    else completion.stray ??= json;
  } catch {
    completion.stray ??= json;
  }
}
