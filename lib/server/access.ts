import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { canonicalHost } from "./own-hosts";

/** Room for an 8 MiB reply or a 16 MiB edited file once it is escaped as JSON. next.config.mjs has the same figure. */
export const MAX_BODY_BYTES = 40 * 1024 * 1024;

/** It reads its upload line by line, so that may be of any size. */
const STREAMED_ROUTE = "/api/import";

const COOKIE_PREFIX = "papayu_";
const COOKIE_LIFE_SEC = 365 * 24 * 60 * 60;

export interface AccessRules {
  token: string;
  hosts: ReadonlySet<string>;
}

export type RefusalReason = "bad_address" | "foreign_host" | "foreign_origin" | "no_token" | "too_large";

type Verdict =
  { kind: "allow" } | { kind: "log_in"; cookie: string; location: string } | { kind: "refuse"; reason: RefusalReason };

/** Decides, from its head alone, whether a request may reach the app. Every request passes through here. */
export function judgeRequest(
  request: Pick<IncomingMessage, "method" | "url" | "headers">,
  rules: AccessRules,
): Verdict {
  const { method, url: target = "", headers } = request;
  const host = canonicalHost(headers.host ?? "");
  if (!rules.hosts.has(host)) return refuse("foreign_host");
  if (!target.startsWith("/") || !URL.canParse(`http://${host}${target}`)) return refuse("bad_address");
  const url = new URL(`http://${host}${target}`);

  const writes = method !== "GET" && method !== "HEAD";
  if (writes && headers.origin !== undefined && !isOwnOrigin(headers.origin, rules)) return refuse("foreign_origin");

  const linkToken = writes ? null : url.searchParams.get("token");
  if (linkToken !== null && sameSecret(linkToken, rules.token)) return logIn(url, rules.token);

  const bearer = /^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1];
  if (bearer === undefined || !sameSecret(bearer, rules.token)) {
    if (!hasCookie(headers.cookie ?? "", rules.token)) return refuse("no_token");
    // A browser adds the cookie by itself, so only the Origin shows that our own page asked for the write.
    if (writes && headers.origin === undefined) return refuse("foreign_origin");
  }

  if (Number(headers["content-length"]) > MAX_BODY_BYTES && url.pathname !== STREAMED_ROUTE) return refuse("too_large");
  return { kind: "allow" };
}

function refuse(reason: RefusalReason): Verdict {
  return { kind: "refuse", reason };
}

function isOwnOrigin(origin: string, rules: AccessRules): boolean {
  const host = /^https?:\/\/(.+)$/.exec(origin)?.[1];
  return host !== undefined && rules.hosts.has(canonicalHost(host));
}

/** Swaps the link's token for a cookie, and takes it out of the address bar. */
function logIn(url: URL, token: string): Verdict {
  url.searchParams.delete("token");
  // Cookies ignore ports: without the port in its name, two servers would log each other's user out.
  const name = `${COOKIE_PREFIX}${url.port || 80}`;
  return {
    kind: "log_in",
    cookie: `${name}=${cookieValue(token)}; Path=/; Max-Age=${COOKIE_LIFE_SEC}; HttpOnly; SameSite=Lax`,
    // A path that starts with two slashes would name another host.
    location: url.pathname.replace(/^\/+/, "/") + url.search,
  };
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

function sameSecret(given: string, expected: string): boolean {
  return timingSafeEqual(digest(given), digest(expected));
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
