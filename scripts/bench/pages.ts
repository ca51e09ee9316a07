// The pages of imported sessions, in a real browser whose cache is warm.
import fs from "node:fs";
import path from "node:path";
import { chromium, type Page } from "@playwright/test";
import { claudeSession, jsonl } from "../../lib/agents/testing/made-up-logs";
import type { Workspace } from "../../lib/workspace/workspace";
import { CHROMIUM_FLAGS, findChromium } from "../chromium.mjs";
import { type BenchOptions, median, type Ratio, ratioOf, timeOf, timeSides } from "./measure";
import { COMMAND, runNode, type Server, serve, workspaceIn } from "./server";
import { sourceCode } from "./source-code";

const ROUNDS = 7;
const MISSED_FILE = "steps.py";

export async function run({ scratch }: BenchOptions): Promise<Ratio[]> {
  const [small, large] = [imported(scratch, 200, 100), imported(scratch, 2000, 1000)];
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

/** A workspace with one long session, many short ones, and one that misses in a file of 20 KB. */
function imported(scratch: string, edits: number, sessions: number): Workspace {
  const ws = workspaceIn(scratch, `edits-${edits}`);
  const logs = fs.mkdtempSync(path.join(scratch, "logs-"));
  const write = (id: string, rows: object[]): void => fs.writeFileSync(path.join(logs, `${id}.jsonl`), jsonl(rows));
  write("long", rowsOfSession("long", edits));
  for (let n = 0; n < sessions; n += 1) write(`short-${n}`, rowsOfSession(`short-${n}`, 1));

  const [session, text] = [claudeSession("/project", "miss"), sourceCode(20_000)];
  const lines = text.slice(text.indexOf("\ndef ", 10_000) + 1).split("\n", 6);
  const before = lines.join("\n").replace(".get(", ".fetch(");
  write("miss", [
    ...session.ask("Tidy up."),
    ...session.read(MISSED_FILE, text),
    ...session.miss(MISSED_FILE, before, ""),
  ]);
  runNode(ws, [COMMAND, "import", logs]);
  runNode(ws, [COMMAND, "index"]);
  return ws;
}

/** One edit in ten misses, a request comes every 40, and the tests run every 8. */
function rowsOfSession(id: string, edits: number): object[] {
  const session = claudeSession("/project", id);
  const limits = new Map<string, number>();
  const rows: object[] = [];
  for (let n = 0; n < edits; n += 1) {
    const file = `src/file-${n % 149}.txt`;
    const [before, after] = [`limit = ${limits.get(file) ?? 0}`, `limit = ${n + 1}`];
    if (n % 40 === 0) rows.push(...session.ask(`Step ${n}: raise the limit`));
    if (n % 10 === 3) rows.push(...session.miss(file, `  ${before}`, after));
    else {
      rows.push(...session.hit(file, before, after, `first\n${before}\nlast\n`));
      limits.set(file, n + 1);
    }
    if (n % 8 === 1) rows.push(...session.call("Bash", { command: "npm test" }, { content: "3 passed" }));
  }
  return rows;
}
