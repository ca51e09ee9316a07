import { BlockList, isIP } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Agent, type Dispatcher, EnvHttpProxyAgent, fetch, type Response } from "undici";
import { messageOf } from "../protocol/result";
import { errnoOf } from "../system/system-error";
import { quoteWithoutKey } from "./quote";

const MAX_REDIRECTS = 3;
const FIRST_BACKOFF_MS = 500;
const MAX_RETRY_WAIT_MS = 120_000;
// Callers keep their own time. Left alone, fetch would give up on a slow model after 300 s.
const PATIENT = { headersTimeout: 0, bodyTimeout: 0 };

const direct = new Agent(PATIENT);
const byProxies = new Map<string, Dispatcher>();

const loopback = new BlockList();
loopback.addSubnet("127.0.0.0", 8);
loopback.addAddress("0.0.0.0");
loopback.addAddress("::1", "ipv6");

export function bearerHeader(key: string | null): Record<string, string> {
  return key ? { authorization: `Bearer ${key}` } : {};
}

/**
 * Posts JSON, or with no body gets it. Follows a redirect only if it repeats the request on the same origin, so neither
 * the key nor the body reaches a server that the user did not name; any other redirect is returned. Throws as fetch does.
 */
export async function requestJson(
  url: URL,
  headers: Record<string, string>,
  body: object | null,
  signal: AbortSignal,
): Promise<Response> {
  const content = body && {
    method: "POST",
    headers: { ...headers, "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  const request = { headers, ...content, signal, dispatcher: dispatcherFor(url) };
  let target = url;
  for (let redirects = 0; ; redirects++) {
    const response = await fetch(target, { ...request, redirect: "manual" });
    const next = redirectTarget(response, target);
    const repeatsRequest = response.status === 307 || response.status === 308;
    if (!repeatsRequest || next?.origin !== url.origin || redirects === MAX_REDIRECTS) return response;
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
  let cause = error;
  while (cause instanceof Error && cause.cause instanceof Error) cause = cause.cause;
  const code = errnoOf(cause);
  // A proxy's refusal comes as an abort, with the status in its message.
  return code && code !== "UND_ERR_ABORTED" ? code : messageOf(cause);
}

/** The way to a URL: through the proxy that the environment names, unless NO_PROXY or loopback rules that out. */
function dispatcherFor(url: URL): Dispatcher {
  if (isLoopback(url)) return direct;
  const proxies = { httpProxy: proxyIn("http_proxy"), httpsProxy: proxyIn("https_proxy") };
  const key = JSON.stringify(proxies);
  // Most proxies refuse a tunnel to a plain HTTP port.
  const dispatcher = byProxies.get(key) ?? new EnvHttpProxyAgent({ ...PATIENT, ...proxies, proxyTunnel: false });
  byProxies.set(key, dispatcher);
  return dispatcher;
}

/** A URL for a message, without the parts in which people put keys. */
export function showUrl(url: URL): string {
  return url.origin + url.pathname;
}

/** Where a request went, and why it threw. It may be the proxy's fault, whose own URL may hold a password. */
export function describeFailure(url: URL, error: unknown, key: string | null): string {
  const variables = url.protocol === "https:" ? ["https_proxy", "http_proxy"] : ["http_proxy"];
  const variable = isLoopback(url) ? undefined : variables.find(proxyIn);
  const proxy = variable ? `, with ${variable.toUpperCase()} set` : "";
  return quoteWithoutKey(`${showUrl(url)}${proxy}: ${networkReason(error)}`, key);
}

/** As with curl, a proxy may be given as `host:port`. */
function proxyIn(variable: string): string {
  const value = (process.env[variable] || process.env[variable.toUpperCase()] || "").trim();
  return value === "" || value.includes("://") ? value : `http://${value}`;
}

function isLoopback({ hostname }: URL): boolean {
  const host = hostname.replace(/^\[|[\].]$/g, "");
  const family = isIP(host);
  return family === 0 ? /(^|\.)localhost$/.test(host) : loopback.check(host, family === 6 ? "ipv6" : "ipv4");
}
