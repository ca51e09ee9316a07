import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { isIPv6 } from "node:net";
import os from "node:os";
import { MAX_BODY_BYTES, sendRefusal } from "./send-refusal";

/** It reads its upload line by line, so that may be of any size. */
const STREAMED_ROUTE = "/api/import";

const COOKIE_PREFIX = "papayu_";
const COOKIE_LIFE_SEC = 365 * 24 * 60 * 60;

const LOOPBACK = ["127.0.0.1", "localhost", "::1"];
const EVERY_INTERFACE = new Map([
  ["0.0.0.0", "127.0.0.1"],
  ["::", "::1"],
]);

/** Puts the access rules and the security headers in front of the app. Every request is judged here, by its head alone. */
export function guard(token: string, hosts: ReadonlySet<string>, app: RequestListener): RequestListener {
  const isOwn = (host: string | undefined): boolean => host !== undefined && hosts.has(canonicalHost(host));
  return (request, response) => {
    setSecurityHeaders(request, response);
    const { method, url: target = "", headers } = request;
    if (!isOwn(headers.host)) return sendRefusal(response, "foreign_host");
    const address = `http://${headers.host}${target}`;
    if (!target.startsWith("/") || !URL.canParse(address)) return sendRefusal(response, "bad_address");
    const url = new URL(address);

    const writes = method !== "GET" && method !== "HEAD";
    const isFromOwnPage = isOwn(/^https?:\/\/(.+)$/.exec(headers.origin ?? "")?.[1]);
    if (writes && headers.origin !== undefined && !isFromOwnPage) return sendRefusal(response, "foreign_origin");
    if (!writes && sameSecret(url.searchParams.get("token"), token)) return logIn(response, url, token);

    if (!sameSecret(/^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1], token)) {
      if (!hasCookie(headers.cookie ?? "", token)) return sendRefusal(response, "no_token");
      // A browser adds the cookie by itself, so only the Origin shows that our own page asked for the write.
      if (writes && !isFromOwnPage) return sendRefusal(response, "foreign_origin");
    }
    const isTooLarge = Number(headers["content-length"]) > MAX_BODY_BYTES && url.pathname !== STREAMED_ROUTE;
    return isTooLarge ? sendRefusal(response, "too_large") : app(request, response);
  };
}

function setSecurityHeaders(request: IncomingMessage, response: ServerResponse): void {
  const policy = [
    "default-src 'self'",
    `script-src 'self' 'nonce-${randomBytes(16).toString("base64")}'`,
    // Monaco and the charts lay themselves out with inline styles.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");
  // Next reads the nonce for its inline scripts from the request.
  request.headers["content-security-policy"] = policy;
  response.setHeader("content-security-policy", policy);
  response.setHeader("cross-origin-resource-policy", "same-origin");
  response.setHeader("referrer-policy", "same-origin");
  response.setHeader("x-content-type-options", "nosniff");
}

/** Swaps the link's token for a cookie, and takes it out of the address bar. */
function logIn(response: ServerResponse, url: URL, token: string): void {
  url.searchParams.delete("token");
  // Cookies ignore ports: without the port in its name, two servers would log each other's user out.
  const name = `${COOKIE_PREFIX}${url.port || 80}`;
  response.writeHead(303, {
    "set-cookie": `${name}=${cookieValue(token)}; Path=/; Max-Age=${COOKIE_LIFE_SEC}; HttpOnly; SameSite=Lax`,
    // A path that starts with two slashes would name another host.
    location: url.pathname.replace(/^\/+/, "/") + url.search,
  });
  response.end();
}

/** Under any port's name: behind a port mapping, Next follows an action's redirect by the server's inner port. */
function hasCookie(header: string, token: string): boolean {
  const expected = cookieValue(token);
  return header.split(";").some((pair) => {
    const [name = "", value = ""] = pair.trim().split("=");
    return name.startsWith(COOKIE_PREFIX) && sameSecret(value, expected);
  });
}

/** A digest, because a token that the user chose may hold characters that a cookie can't. */
function cookieValue(token: string): string {
  return digest(`cookie:${token}`).toString("hex");
}

function sameSecret(given: string | null | undefined, expected: string): boolean {
  return typeof given === "string" && timingSafeEqual(digest(given), digest(expected));
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

/** `host:port` as a browser writes it in a Host header: lower case, and without port 80. */
function canonicalHost(hostAndPort: string): string {
  return hostAndPort.toLowerCase().replace(/:80$/, "");
}

function joinHost(host: string, port: number): string {
  return canonicalHost(`${isIPv6(host) ? `[${host}]` : host}:${port}`);
}

/** The origin at which this machine reaches a server that listens on `host`. */
export function localOrigin(host: string, port: number): string {
  return `http://${joinHost(EVERY_INTERFACE.get(host) ?? host, port)}`;
}

/** Every name that the server answers to. Any other may be a hostile site's, resolved to this machine. */
export function ownHosts(host: string, port: number, allowedHosts: readonly string[]): Set<string> {
  const names = [...LOOPBACK, ...(EVERY_INTERFACE.has(host) ? machineNames() : [host])];
  return new Set([...names.map((name) => joinHost(name, port)), ...allowedHosts.map(canonicalHost)]);
}

function machineNames(): string[] {
  const interfaces = Object.values(os.networkInterfaces()).flatMap((addresses) => addresses ?? []);
  return [os.hostname(), ...interfaces.map(({ address }) => address)];
}
