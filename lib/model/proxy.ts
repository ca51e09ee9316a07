// Loaded only where a proxy is set, since undici is slow to load.
import { type Dispatcher, EnvHttpProxyAgent, request } from "undici";

const byProxies = new Map<string, Dispatcher>();

/** Sends a request through its proxy, unless NO_PROXY rules that out. It waits for the answer as long as it takes. */
export function requestThrough(
  proxies: { httpProxy: string; httpsProxy: string },
  url: URL,
  options: Parameters<typeof request<null>>[1],
): Promise<Dispatcher.ResponseData> {
  const key = JSON.stringify(proxies);
  // Most proxies refuse a tunnel to a plain HTTP port.
  const dispatcher = byProxies.get(key) ?? new EnvHttpProxyAgent({ ...proxies, proxyTunnel: false });
  byProxies.set(key, dispatcher);
  return request(url, { ...options, dispatcher, headersTimeout: 0, bodyTimeout: 0 });
}
