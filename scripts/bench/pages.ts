// The pages of imported sessions, in a real browser whose cache is warm.
import { chromium, type Page } from "@playwright/test";
import { CHROMIUM_FLAGS, findChromium } from "../chromium.mjs";
import { importedSessions, MISSED_FILE } from "./imported-sessions";
import { type BenchOptions, median, type Ratio, ratioOf, timeOf, timeSides } from "./measure";
import { type Server, serve } from "./server";

const ROUNDS = 7;

export async function run({ scratch }: BenchOptions): Promise<Ratio[]> {
  const [small, large] = [importedSessions(scratch, 200, 100), importedSessions(scratch, 2000, 1000)];
  const browser = await chromium.launch({ executablePath: findChromium(), args: CHROMIUM_FLAGS });
  const [smallServer, largeServer] = await Promise.all([serve(small), serve(large)]);
  try {
    const open = async ({ link }: Server): Promise<Page> => {
      const page = await browser.newPage({ baseURL: link.origin });
      await page.goto(link.href);
      return page;
    };
    const [smallPage, largePage] = [await open(smallServer), await open(largeServer)];
    const growth = async (name: string, address: string, shown: string): Promise<Ratio> => {
      const load = async (page: Page): Promise<void> => {
        await page.goto(address);
        await page.locator(shown).first().waitFor();
      };
      const times = await timeSides({ small: () => load(smallPage), large: () => load(largePage) }, { rounds: 5 });
      return ratioOf(name, times.large, times.small, 3);
    };
    return [
      await clickOnMiss(smallServer, smallPage),
      await growth("A session's page, 2,000 edits / 200 edits", "/stories/long", ".timeline [data-kind=edit]"),
      await growth("The list of 1,000 sessions / 100 sessions", "/", "a[href*='/short-']"),
    ];
  } finally {
    await Promise.all([browser.close(), smallServer.stop(), largeServer.stop()]);
  }
}

/** Each round loads the list afresh, so the click also pays for the scripts of a trace's page. */
async function clickOnMiss(server: Server, page: Page): Promise<Ratio> {
  const [clicks, html]: [number[], number[]] = [[], []];
  for (let round = 0; round <= ROUNDS; round += 1) {
    await page.goto(`/traces?q=path:${MISSED_FILE}`, { waitUntil: "networkidle" });
    const href = await page.locator("a.row-link").getAttribute("href");
    html.push(await timeOf(() => server.get(href ?? "")));
    clicks.push(await page.locator("a.row-link").evaluate(timeUntilReadable));
  }
  return ratioOf("A click until the miss is readable / its HTML", median(clicks.slice(1)), median(html.slice(1)), 4);
}

/** Runs in the browser. It ends once a frame has been painted with the file's lines and the model's text. */
async function timeUntilReadable(link: HTMLElement): Promise<number> {
  const started = performance.now();
  link.click();
  const parts = ["[aria-label^='The file as it was'] div.mark-lines", "[aria-label$='nearest real text'] mark"];
  while (!parts.every((part) => document.querySelector(part))) {
    if (performance.now() - started > 30_000) throw new Error("The miss was not shown.");
    await new Promise(requestAnimationFrame);
  }
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now() - started;
}
