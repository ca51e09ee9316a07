import * as z from "zod";
import { endpointUrl } from "../model/endpoint";
import { bearerHeader, describeFailure, pause, readCapped, requestJson, retryDelayMs } from "../model/http";
import { oneLine, quoteWithoutKey } from "../model/quote";
import { errorOfBody } from "../model/server-error";
import { type Refusal, type Result, refuse, succeed } from "../protocol/result";
import { shorten } from "../protocol/unicode";
import type { Settings } from "../settings/settings";
import { quietly } from "../system/system-error";
import { isWebUrl, type Page } from "./page";

const MAX_RETRIES = 2;
const MAX_BODY_CHARS = 8 * 1024 * 1024;
const MAX_PAGE_CHARS = 20_000;
const MAX_TITLE_CHARS = 200;

const ADVICE_BY_STATUS: Record<number, string> = {
  400: "Reword the query.",
  401: "Enter a valid Tavily key in Settings, or set PAPAYU_TAVILY_API_KEY.",
  429: "It is limiting requests: wait a little, then search again.",
  432: "The plan's limit is reached: raise it in your Tavily account.",
  433: "The pay-as-you-go limit is reached: raise it in your Tavily account.",
  500: "Search again in a while.",
};

const optionalText = z.string().nullish().catch(null);
const resultSchema = z.object({
  url: z.string(),
  title: optionalText,
  content: optionalText,
  raw_content: optionalText,
});
const bodySchema = z.object({ results: z.array(resultSchema.nullable().catch(null)) });

/** Asks Tavily for the pages that match a query. The time-out covers the retries too. */
export async function requestPages(settings: Settings, query: string, cancel?: AbortSignal): Promise<Result<Page[]>> {
  const { tavily_api_key: key, online_timeout_sec: seconds, online_max_sources: max_results } = settings;
  const url = endpointUrl(settings.tavily_api_url, "/search");
  const deadline = AbortSignal.timeout(seconds * 1000);
  const signal = cancel ? AbortSignal.any([deadline, cancel]) : deadline;
  let wholePages = true;
  let retries = 0;
  try {
    while (true) {
      const request = { query, max_results, include_raw_content: wholePages && "markdown" };
      const response = await requestJson(url, bearerHeader(key), request, signal);
      const body = await readCapped(response, MAX_BODY_CHARS);
      if (response.ok && body !== null) return pagesOf(body, max_results);
      if (response.ok) {
        if (!wholePages) return failed("Tavily's answer is too large to read. Lower PAPAYU_ONLINE_MAX_SOURCES.");
        // One huge page must not sink the search: the excerpts alone are small.
        wholePages = false;
        continue;
      }

      const { status } = response;
      const said = quoteWithoutKey(errorOfBody(body ?? "", status).message, key);
      const advice = ADVICE_BY_STATUS[Math.min(status, 500)] ?? "Check PAPAYU_TAVILY_API_URL.";
      const refusal = failed(`Tavily refused the search (HTTP ${status}${said && `: ${said}`}). ${advice}`);
      const mayRetry = (status === 429 || status === 500) && retries < MAX_RETRIES;
      const delay = mayRetry ? retryDelayMs(response.retryAfter, retries++) : null;
      if (delay === null || delay >= seconds * 1000) return refusal;
      await pause(delay, signal);
      if (signal.aborted) return refusal;
    }
  } catch (error) {
    if (cancel?.aborted) return failed("The search was cancelled.");
    if (deadline.aborted)
      return failed(`Tavily did not answer in ${seconds} s. Search again, or raise PAPAYU_ONLINE_TIMEOUT_SEC.`);
    return failed(
      `Tavily does not answer (${describeFailure(url, error, key)}). Check the connection, then search again.`,
    );
  }
}

function pagesOf(body: string, limit: number): Result<Page[]> {
  const results = quietly(() => bodySchema.parse(JSON.parse(body)).results);
  if (!results) return failed("The answer is not a list of search results. Check PAPAYU_TAVILY_API_URL and any proxy.");
  const pages = new Map<string, Page>();
  for (const result of results) {
    if (!result || !isWebUrl(result.url) || pages.has(result.url)) continue;
    // The excerpt is what matched the query, so it goes first and survives a cut.
    const text = shorten(`${result.content ?? ""}\n\n${result.raw_content ?? ""}`.trim(), MAX_PAGE_CHARS);
    const title = shorten(oneLine(result.title ?? "") || result.url, MAX_TITLE_CHARS);
    if (text !== "") pages.set(result.url, { url: result.url, title, text });
  }
  if (pages.size === 0) return failed("The search found nothing. Reword the query, or go on without it.");
  return succeed([...pages.values()].slice(0, limit));
}

function failed(message: string): Refusal {
  return refuse("ERR_RESEARCH_FAILED", message);
}
