import fs from "node:fs";
import path from "node:path";
import * as z from "zod";
import { oneLine } from "../model/quote";
import { type Problem, type Result, refuse, succeed } from "../protocol/result";
import { sha256 } from "../protocol/sha256";
import { shorten } from "../protocol/unicode";
import { withholdSecrets } from "../secrets/gate";
import type { Settings } from "../settings/settings";
import { removeTree } from "../system/rename-and-remove";
import { readStoredJson, storedFormat, writeStoredJson } from "../system/stored-json";
import type { Workspace } from "../workspace/workspace";
import { type Page, pageSchema } from "./page";

const CACHE_MS = 24 * 60 * 60 * 1000;
const MAX_QUERY_CHARS = 400;

const CACHE_FORMAT = storedFormat({
  upgrades: [],
  schema: () => z.object({ searched_at: z.number(), pages: z.array(pageSchema) }),
});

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
  // Outside the workspace, so that a cloned folder can't bring results of its own.
  const file = path.join(workspace.stateFolder, "research-cache", `${sha256(search)}.json`);
  const cached = readStoredJson(file, CACHE_FORMAT);
  if (cached.ok && cached.value && isFresh(cached.value))
    return succeed({ pages: cached.value.pages, cache_hit: true });

  // The HTTP client is slow to load, and most runs only ask `researchBlocker`.
  const { requestPages } = await import("./request-pages");
  const pages = await requestPages(settings, words, signal);
  if (!pages.ok) return pages;
  if (cached.ok || cached.code !== "ERR_NEWER_FORMAT") cachePages(file, pages.value);
  return succeed({ pages: pages.value, cache_hit: false });
}

/** Keeps a search's pages and drops outdated ones. A cache that can't be written costs only another search. */
function cachePages(file: string, pages: Page[]): void {
  if (!writeStoredJson(file, CACHE_FORMAT, { searched_at: Date.now(), pages }).ok) return;
  const folder = path.dirname(file);
  for (const name of fs.readdirSync(folder)) {
    const other = path.join(folder, name);
    const entry = name.endsWith(".json") ? readStoredJson(other, CACHE_FORMAT) : null;
    if (entry?.ok && entry.value && !isFresh(entry.value)) removeTree(other);
  }
}

function isFresh({ searched_at }: { searched_at: number }): boolean {
  return Math.abs(Date.now() - searched_at) < CACHE_MS;
}
