import { BlockList, isIP } from "node:net";
import { Agent, type Dispatcher, EnvHttpProxyAgent } from "undici";
import { showUrl } from "./hide-key";

// Callers keep their own time. Left alone, fetch would give up on a slow model after 300 s.
const PATIENT = { headersTimeout: 0, bodyTimeout: 0 };

const direct = new Agent(PATIENT);
const byProxies = new Map<string, Dispatcher>();

const loopback = new BlockList();
loopback.addSubnet("127.0.0.0", 8);
loopback.addAddress("0.0.0.0");
loopback.addAddress("::1", "ipv6");

/** The way to a URL: through the proxy that the environment names, unless NO_PROXY or loopback rules that out. */
export function dispatcherFor(url: URL): Dispatcher {
  if (isLoopback(url)) return direct;
  const proxies = { httpProxy: proxyIn("http_proxy"), httpsProxy: proxyIn("https_proxy") };
  const key = JSON.stringify(proxies);
  // Most proxies refuse a tunnel to a plain HTTP port.
  const dispatcher = byProxies.get(key) ?? new EnvHttpProxyAgent({ ...PATIENT, ...proxies, proxyTunnel: false });
  byProxies.set(key, dispatcher);
  return dispatcher;
}

/** A URL for a message about a failed connection, which may be the proxy's fault. The proxy's URL may hold a password. */
export function showRoute(url: URL): string {
  const variables = url.protocol === "https:" ? ["https_proxy", "http_proxy"] : ["http_proxy"];
  const variable = isLoopback(url) ? undefined : variables.find(proxyIn);
  return showUrl(url) + (variable ? `, with ${variable.toUpperCase()} set` : "");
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
