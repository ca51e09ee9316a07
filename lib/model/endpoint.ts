import { refuse } from "../protocol/result";
import type { Settings } from "../settings/settings";

export const NO_SERVER = refuse(
  "ERR_LLM_NOT_CONFIGURED",
  "No model server is set. Choose one in Settings, or set PAPAYU_LLM_API_URL and PAPAYU_LLM_MODEL.",
);

/** False until both a server and a model are set; sessions then go by copy and paste. */
export function hasModel(settings: Settings): boolean {
  return settings.llm_api_url !== null && settings.llm_model !== null;
}

/** The model server's host and port, which is how a trace names its provider. */
export function providerOf(settings: Settings): string | null {
  return URL.parse(settings.llm_api_url ?? "")?.host ?? null;
}

/** The URL of `path` under `base`. The base may end in an endpoint already, and keeps its query. */
export function endpointUrl(base: string, path: string): URL {
  const url = new URL(base);
  const folder = url.pathname.replace(/\/+$/, "");
  url.pathname = folder.endsWith(path)
    ? folder
    : folder.replace(/\/(chat\/completions|messages|responses)$/, "") + path;
  return url;
}
