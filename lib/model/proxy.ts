// Loaded only where a proxy is set, since undici is slow to load.
import { type Dispatcher, EnvHttpProxyAgent, request } from "undici";

/** Sends a request on its own connection, through the proxy unless NO_PROXY rules that out. Callers keep the time. */
export function requestThrough(
  proxies: { httpProxy: string; httpsProxy: string },
  url: URL,
  options: Parameters<typeof request<null>>[1],
): Promise<Dispatcher.ResponseData> {
  // Most proxies refuse a tunnel to a plain HTTP port.
  const dispatcher = new EnvHttpProxyAgent({ ...proxies, proxyTunnel: false });
  return request(url, { ...options, dispatcher, reset: true, headersTimeout: 0, bodyTimeout: 0 });
}
