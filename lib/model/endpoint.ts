import type { Settings } from "../settings/settings";

/** False when no server is set; sessions then go by copy and paste. */
export function hasModel(settings: Settings): boolean {
  return settings.llm_api_url !== null;
}

/** The model server's host and port, which is how a trace names its provider. */
export function providerOf(settings: Settings): string | null {
  return URL.parse(settings.llm_api_url ?? "")?.host ?? null;
}

/** The URL of `path` under `base`. The base may end in that path already, and keeps its query. Null unless http(s). */
export function endpointUrl(base: string, path: string): URL | null {
  const url = URL.parse(base);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") return null;
  const folder = url.pathname.replace(/\/+$/, "");
  url.pathname = folder.endsWith(path) ? folder : folder + path;
  return url;
}
