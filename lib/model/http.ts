import http from "node:http";
import https from "node:https";
import { BlockList, isIP } from "node:net";
import { pipeline, type Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../protocol/result";
import { errnoOf } from "../system/system-error";
import { quoteWithoutKey } from "./quote";

const MAX_REDIRECTS = 3;
const FIRST_BACKOFF_MS = 500;
const MAX_RETRY_WAIT_MS = 120_000;
const CONNECT_MS = 10_000;
/** Routers drop a connection that seems idle, as it does while a model thinks. */
const PROBE_MS = 60_000;
const OWN_HEADERS = { "user-agent": "papayu-web", accept: "*/*", "accept-encoding": "identity" };

const loopback = new BlockList();
loopback.addSubnet("127.0.0.0", 8);
loopback.addAddress("0.0.0.0");
loopback.addAddress("::1", "ipv6");

/** A server's answer, whose body is still to be read. */
export interface HttpAnswer {
  status: number;
  /** The status is 2xx. */
  ok: boolean;
  retryAfter: string | null;
  /** Where a 3xx points. */
  redirect: URL | null;
  /** The body, piece by piece. Leaving the loop early closes the connection. */
  text: AsyncGenerator<string>;
}

interface HttpRequest {
  method: "GET" | "POST";
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
}

type Received = { statusCode?: number; headers: Record<string, string | string[] | undefined>; body: Readable };

export function bearerHeader(key: string | null): Record<string, string> {
  return key ? { authorization: `Bearer ${key}` } : {};
}

/**
 * Posts JSON, or with no body gets it. Follows a redirect only if it repeats the request on the same origin, so neither
 * the key nor the body reaches a server that the user did not name; any other redirect is returned.
 * Throws if the server can't be reached. Callers keep their own time.
 */
export async function requestJson(
  url: URL,
  headers: Record<string, string>,
  json: object | null,
  signal: AbortSignal,
): Promise<HttpAnswer> {
  const request: HttpRequest = { method: json ? "POST" : "GET", headers: { ...OWN_HEADERS, ...headers }, signal };
  if (json) {
    request.headers["content-type"] = "application/json";
    request.body = JSON.stringify(json);
  }
  const send = proxyVariableFor(url) ? sendByProxy : sendDirectly;
  let target = url;
  for (let redirects = 0; ; redirects++) {
    const { statusCode: status = 0, headers: given, body } = await send(target, request);
    const isRedirect = given.location && status >= 300 && status < 400;
    const redirect = isRedirect ? URL.parse(String(given.location), target.href) : null;
    const repeatsRequest = status === 307 || status === 308;
    if (!repeatsRequest || redirect?.origin !== url.origin || redirects === MAX_REDIRECTS) {
      const [ok, retryAfter] = [status >= 200 && status < 300, given["retry-after"]?.toString() ?? null];
      return { status, ok, retryAfter, redirect, text: textOf(body, String(given["content-encoding"])) };
    }
    body.on("error", () => {}).destroy();
    target = redirect;
  }
}

/** By Node's own client, which is ready at once. Loading undici would hold up the first prompt. */
function sendDirectly(url: URL, { body, ...options }: HttpRequest): Promise<Received> {
  return new Promise((resolve, reject) => {
    const [client, connected] = url.protocol === "https:" ? [https, "secureConnect"] : [http, "connect"];
    const request = client.request(url, { ...options, agent: false, timeout: CONNECT_MS }, (answer) =>
      resolve({ statusCode: answer.statusCode, headers: answer.headers, body: answer }),
    );
    request.on("socket", (socket) => socket.once(connected, () => socket.setTimeout(0)));
    request.on("timeout", () => request.destroy(new Error("ETIMEDOUT")));
    request.on("error", reject).setSocketKeepAlive(true, PROBE_MS);
    request.end(body);
  });
}

async function sendByProxy(url: URL, request: HttpRequest): Promise<Received> {
  const { requestThrough } = await import("./proxy");
  return requestThrough({ httpProxy: proxyIn("http_proxy"), httpsProxy: proxyIn("https_proxy") }, url, request);
}

/** Some gateways compress an answer although they were asked not to. */
async function* textOf(body: Readable, coding: string): AsyncGenerator<string> {
  const zlib = /gzip|deflate|br/i.test(coding) && (await import("node:zlib"));
  const unpacker = zlib && (/br/i.test(coding) ? zlib.createBrotliDecompress() : zlib.createUnzip());
  const decoder = new TextDecoder();
  for await (const bytes of unpacker ? pipeline(body, unpacker, () => {}) : body) {
    yield decoder.decode(bytes, { stream: true });
  }
}

/** The whole body as text, or null as soon as it passes `maxChars`. */
export async function readCapped(response: HttpAnswer, maxChars: number): Promise<string | null> {
  let text = "";
  for await (const piece of response.text) {
    text += piece;
    if (text.length > maxChars) return null;
  }
  return text;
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

/** Why a request threw. The reason may lie in its `cause`. */
export function networkReason(error: unknown): string {
  let cause = error;
  while (cause instanceof Error && cause.cause instanceof Error) cause = cause.cause;
  const code = errnoOf(cause);
  // A proxy's refusal comes as an abort, with the status in its message.
  return code && code !== "UND_ERR_ABORTED" ? code : messageOf(cause);
}

/** A URL for a message, without the parts in which people put keys. */
export function showUrl(url: URL): string {
  return url.origin + url.pathname;
}

/** Where a request went, and why it threw. It may be the proxy's fault, whose own URL may hold a password. */
export function describeFailure(url: URL, error: unknown, key: string | null): string {
  const variable = proxyVariableFor(url);
  const proxy = variable ? `, with ${variable.toUpperCase()} set` : "";
  return quoteWithoutKey(`${showUrl(url)}${proxy}: ${networkReason(error)}`, key);
}

/** The variable that names a proxy for this URL, if any. Loopback never has one. */
function proxyVariableFor(url: URL): string | undefined {
  const variables = url.protocol === "https:" ? ["https_proxy", "http_proxy"] : ["http_proxy"];
  return isLoopback(url) ? undefined : variables.find(proxyIn);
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
