import fs from "node:fs";
import path from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { defaultSettings, type Settings } from "../settings/settings";
import { scratchWorkspace } from "../workspace/testing/scratch";
import type { Workspace } from "../workspace/workspace";
import { queryFrom, searchWeb } from "./tavily";
import { fixture } from "./testing/fixture";
import { type StandInTavily, startStandInTavily, tavilyError } from "./testing/stand-in-tavily";

const KEY = "tvly-Zq81mXw7Lr02TtVb55";
const RESULT = { url: "https://docs.example/a", title: "A", content: "Excerpt.", raw_content: "Whole page." };
const FOUND = { ok: true, value: { pages: [{ url: RESULT.url, title: "A", text: "Excerpt.\n\nWhole page." }] } };

let server: StandInTavily;
let workspace: Workspace;

beforeEach(async () => {
  server = await startStandInTavily();
  workspace = scratchWorkspace();
});

afterEach(async () => {
  vi.useRealTimers();
  await server.close();
});

function search(changes: Partial<Settings> = {}, query = "retry backoff", signal?: AbortSignal) {
  const on = { online_research: true, tavily_api_key: KEY, tavily_api_url: server.url };
  return searchWeb(workspace, { ...defaultSettings(), ...on, ...changes }, query, signal);
}

const failed = (words: string) => ({ ok: false, code: "ERR_RESEARCH_FAILED", message: expect.stringContaining(words) });

test("a search sends the query and the key, and nothing else", async () => {
  server.reply([RESULT]);
  expect(await search()).toMatchObject(FOUND);
  expect(server.requests).toMatchObject([{ path: "/search", headers: { authorization: `Bearer ${KEY}` } }]);
  expect(server.requests[0]?.body).toEqual({ query: "retry backoff", max_results: 5, include_raw_content: "markdown" });
});

test("no request is made when research is off, has no key, has no query or is cancelled", async () => {
  const off = (words: string) => ({ code: "ERR_RESEARCH_OFF", message: expect.stringContaining(words) });
  expect(await search({ online_research: false })).toMatchObject(off("PAPAYU_ONLINE_RESEARCH=1"));
  expect(await search({ tavily_api_key: null })).toMatchObject(off("PAPAYU_TAVILY_API_KEY"));
  expect(await search({}, " \n")).toEqual(failed("empty"));
  expect(await search({}, "q", AbortSignal.abort())).toEqual(failed("cancelled"));
  expect(server.requests).toEqual([]);
});

test.each([
  [400, 1, "Reword"],
  [401, 1, "PAPAYU_TAVILY_API_KEY"],
  [429, 3, "wait a little"],
  [432, 1, "plan's limit"],
  [433, 1, "pay-as-you-go"],
  [500, 3, "in a while"],
])("HTTP %i ends after %i request(s), and says what to do without the key", async (status, requests, advice) => {
  server.reply(...Array(4).fill(tavilyError(status, `No, ${KEY}`)));
  const result = await search();
  expect(result).toEqual(failed(advice));
  expect(result).toEqual(failed(`(HTTP ${status}: No, [key])`));
  expect(server.requests).toHaveLength(requests);
});

test("a passing fault is retried, unless the wait would outlast the time-out", async () => {
  server.reply({ status: 429, headers: { "retry-after": "25" } }, tavilyError(429, "slow"), tavilyError(500, "oops"), [
    RESULT,
  ]);
  expect(await search()).toEqual(failed("HTTP 429"));
  expect(await search()).toMatchObject(FOUND);
});

test("a null raw_content leaves the excerpt; useless results are left out; a huge page is cut", async () => {
  const huge = { ...RESULT, url: "https://docs.example/huge", raw_content: "x".repeat(1_000_000) };
  const useless = [
    null,
    { url: 5 },
    RESULT,
    { ...RESULT, url: "javascript:alert(1)" },
    { url: "https://empty.example" },
  ];
  server.reply({ status: 200, body: { results: [{ ...RESULT, raw_content: null }, ...useless, huge] } });
  const result = await search();
  expect(result.ok && result.value.pages.map(({ text }) => text.length)).toEqual(["Excerpt.".length, 20_000]);
});

test("an answer over the cap is asked for again without the whole pages", async () => {
  const oversized = [{ ...RESULT, raw_content: "x".repeat(9 * 2 ** 20) }];
  server.reply(oversized, oversized, oversized, [RESULT]);
  expect(await search()).toEqual(failed("too large"));
  expect(await search()).toMatchObject(FOUND);
  expect(server.requests[3]?.body.include_raw_content).toBe(false);
});

test("empty results, a proxy's page, a stalled body and a stopped server each say why", async () => {
  server.reply([], { status: 200, body: "<html>" }, { handle: (response) => response.write("{") });
  expect(await search()).toEqual(failed("found nothing"));
  expect(await search()).toEqual(failed("not a list of search results"));
  expect(await search({ online_timeout_sec: 0.2 })).toEqual(failed("PAPAYU_ONLINE_TIMEOUT_SEC"));
  await server.close();
  expect(await search()).toEqual(failed("does not answer"));
});

describe("the cache", () => {
  const folder = () => path.join(workspace.stateFolder, "research-cache");
  const onlyEntry = () => path.join(folder(), fs.readdirSync(folder())[0] ?? "");

  test("answers the same search for a day, from outside the workspace, and then drops it", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    server.reply([RESULT], [RESULT], [RESULT]);
    const hits = [await search()];
    vi.advanceTimersByTime(23 * 3_600_000);
    hits.push(await search(), await search({ online_max_sources: 2 }));
    vi.advanceTimersByTime(25 * 3_600_000);
    hits.push(await search());
    expect(hits.map((hit) => hit.ok && hit.value.cache_hit)).toEqual([false, true, false, false]);
    expect(fs.readdirSync(folder())).toHaveLength(1);
    expect(fs.readdirSync(workspace.root)).toEqual([]);
  });

  test("reads format 1, replaces a broken entry, and leaves a newer one", async () => {
    vi.useFakeTimers({ toFake: ["Date"], now: Date.UTC(2026, 0, 1, 1) });
    server.reply([RESULT], [RESULT], [RESULT]);
    await search();
    fs.writeFileSync(onlyEntry(), fixture("search-cache.json"));
    expect(await search()).toMatchObject({ value: { pages: [{ title: "Cached" }] } });
    fs.writeFileSync(onlyEntry(), "{");
    expect([await search(), await search()]).toMatchObject([FOUND, { value: { cache_hit: true } }]);
    fs.writeFileSync(onlyEntry(), '{"format":2}');
    expect(await search()).toMatchObject(FOUND);
    expect(fs.readFileSync(onlyEntry(), "utf8")).toBe('{"format":2}');
  });
});

test("a query is one short line with no prefix and no fenced code", () => {
  expect(queryFrom("Online:  how to\n```js\nconst secret = 1\n```\nretry?")).toBe("how to retry?");
  expect(queryFrom("NEEDS_ONLINE_RESEARCH: версия API")).toBe("версия API");
  expect(queryFrom("word ".repeat(200))).toHaveLength(400);
});
