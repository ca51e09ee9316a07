import { oneLine } from "../model/one-line";
import { type Problem, type Result, refuse, succeed } from "../protocol/result";
import { shorten } from "../protocol/unicode";
import { withholdSecrets } from "../secrets/gate";
import type { Settings } from "../settings/settings";
import type { Workspace } from "../workspace/workspace";
import type { Page } from "./page";
import { cachePages, readCachedPages } from "./search-cache";

const MAX_QUERY_CHARS = 400;

/** Why no search can be made, and how to change that; null if one can. */
export function researchBlocker(settings: Settings): Problem | null {
  if (settings.online_research && settings.tavily_api_key) return null;
  const message = settings.online_research
    ? "Online research has no key. Enter a Tavily key in Settings, or set PAPAYU_TAVILY_API_KEY."
    : "Online research is off. Turn it on in Settings, or set PAPAYU_ONLINE_RESEARCH=1 and PAPAYU_TAVILY_API_KEY.";
  return { code: "ERR_RESEARCH_OFF", message };
}

/** The query for a message or a model's summary: one short line, with no mode prefix, fenced code or secret. */
export function queryFrom(text: string): string {
  const request = withholdSecrets(text)
    .replace(/^\[… left out.*$/gm, "")
    .replace(/^\s*(online|plan|apply|NEEDS_ONLINE_RESEARCH):/i, "");
  return shorten(oneLine(request.replace(/```.*?(```|$)/gs, " ")), MAX_QUERY_CHARS);
}

/**
 * Searches the web, or answers from the last day's cache. Nothing but the query is sent, and nothing at all while
 * `researchBlocker` objects. A search that finds no page is a failure.
 */
export async function searchWeb(
  workspace: Workspace,
  settings: Settings,
  query: string,
  signal?: AbortSignal,
): Promise<Result<{ pages: Page[]; cache_hit: boolean }>> {
  const blocker = researchBlocker(settings);
  if (blocker) return refuse(blocker.code, blocker.message);
  const words = shorten(oneLine(query), MAX_QUERY_CHARS);
  if (words === "") return refuse("ERR_RESEARCH_FAILED", "The query is empty. Say what to search for.");

  const search = JSON.stringify([settings.tavily_api_url, settings.online_max_sources, words]);
  const cached = readCachedPages(workspace, search);
  if (cached) return succeed({ pages: cached, cache_hit: true });

  // The HTTP client is slow to load, and most runs only ask `researchBlocker`.
  const { requestPages } = await import("./request-pages");
  const pages = await requestPages(settings, words, signal);
  if (!pages.ok) return pages;
  cachePages(workspace, search, pages.value);
  return succeed({ pages: pages.value, cache_hit: false });
}
