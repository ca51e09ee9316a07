import { setTimeout as sleep } from "node:timers/promises";
import { Agent, fetch, type Response } from "undici";
import { messageOf } from "../protocol/result";

export type { Response };

const MAX_REDIRECTS = 3;
const FIRST_BACKOFF_MS = 500;
const MAX_RETRY_WAIT_MS = 30_000;

// Callers keep their own time. Left alone, fetch would give up on a slow local model after 300 s.
const patientAgent = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

/**
 * Posts JSON with a bearer key. Follows a redirect only if it repeats the POST on the same origin, so neither the key
 * nor the body reaches a server that the user did not name; any other redirect is returned. Throws as fetch does.
 */
export async function postJson(url: URL, key: string | null, body: object, signal: AbortSignal): Promise<Response> {
  const headers = { "content-type": "application/json", ...(key ? { authorization: `Bearer ${key}` } : {}) };
  const request = { method: "POST", headers, body: JSON.stringify(body), signal, dispatcher: patientAgent };
  let target = url;
  for (let redirects = 0; ; redirects++) {
    const response = await fetch(target, { ...request, redirect: "manual" });
    const next = redirectTarget(response, target);
    const repeatsPost = response.status === 307 || response.status === 308;
    if (!repeatsPost || next?.origin !== url.origin || redirects === MAX_REDIRECTS) return response;
    await response.body?.cancel();
    target = next;
  }
}

/** Where a 3xx answer to a request for `url` points. */
export function redirectTarget(response: Response, url: URL): URL | null {
  const location = response.headers.get("location");
  return location !== null && response.status >= 300 && response.status < 400 ? URL.parse(location, url.href) : null;
}

/** The body as text, piece by piece. Leaving the loop early closes the connection. */
export async function* textPieces(response: Response): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  for await (const bytes of response.body ?? []) yield decoder.decode(bytes, { stream: true });
}

/** The whole body as text, or null as soon as it passes `maxChars`. */
export async function readCapped(response: Response, maxChars: number): Promise<string | null> {
  let text = "";
  for await (const piece of textPieces(response)) {
    text += piece;
    if (text.length > maxChars) return null;
  }
  return text;
}

/** Undefined where the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** How long to wait before retry number `retry` (from 0), or null if the server asks for more than is worth waiting. */
export function retryDelayMs(retryAfter: string | null, retry: number, now: number = Date.now()): number | null {
  const header = retryAfter?.trim() ?? "";
  const asked = /^\d+(\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now;
  if (Number.isNaN(asked)) return FIRST_BACKOFF_MS * 2 ** retry;
  return asked > MAX_RETRY_WAIT_MS ? null : Math.max(0, asked);
}

/** Waits, but no longer than until `signal` aborts. */
export async function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  await sleep(ms, undefined, { signal }).catch(() => undefined);
}

/** Why a request threw. fetch says only "fetch failed", and keeps the reason in `cause`. */
export function networkReason(error: unknown): string {
  const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  return cause instanceof Error && "code" in cause && typeof cause.code === "string" ? cause.code : messageOf(cause);
}
