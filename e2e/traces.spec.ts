import fs from "node:fs";
import type { Page } from "@playwright/test";
import { sha256 } from "../lib/protocol/sha256";
import { DAY } from "../lib/query/time-range";
import { editReply } from "../lib/run/testing/replies";
import { variedTrace, writeVariedTraces } from "../lib/trace-index/testing/varied-traces";
import type { Trace } from "../lib/traces/trace-format";
import type { ServedApp } from "./support/served-app";
import { expect, expectAccessible, test } from "./support/test";

const COUNT = 400;
const VARIETY = { now: Date.now(), days: 50, failing: 0.4 };
const TRACES = Array.from({ length: COUNT }, (_, n) => variedTrace(n, VARIETY)).sort((a, b) =>
  b.created_at.localeCompare(a.created_at),
);

const prepare = (app: ServedApp) => writeVariedTraces(app.path(""), COUNT, VARIETY);
const rowsOf = (page: Page) => page.locator("tr[data-trace]");
const facet = (page: Page, key: string, value: string) =>
  page.getByRole("region", { name: key, exact: true }).getByRole("link", { name: new RegExp(`^${value} `) });

/** The list is compared with a plain look at the traces that were written. */
async function expectRows(page: Page, matches: (trace: Trace) => boolean) {
  const wanted = TRACES.filter(matches).map(({ trace_id }) => trace_id);
  expect(wanted).not.toEqual([]);
  await expect(page.getByRole("heading", { name: new RegExp(`^${wanted.length} traces?$`) })).toBeVisible();
  await expect
    .poll(() => rowsOf(page).evaluateAll((rows) => rows.map((row) => row.dataset.trace)))
    .toEqual(wanted.slice(0, 50));
}

test("facets filter by each ERR_EDIT_ code and each indexed field, and reload and Back keep the filter", async ({
  page,
  startApp,
}) => {
  const app = await startApp({ prepare });
  await page.goto(app.link("/traces"));
  await expectRows(page, () => true);
  await expectAccessible(page);

  const codes = [...new Set(TRACES.flatMap(({ error_codes }) => error_codes))].filter((code) =>
    code.startsWith("ERR_EDIT_"),
  );
  expect(codes).toHaveLength(8);
  const filters: [string, string, (trace: Trace) => boolean][] = [
    ...codes.map((code): (typeof filters)[number] => ["code", code, (trace) => trace.error_codes.includes(code)]),
    ["protocol_attempts", "v2", (trace) => trace.protocol_attempts.includes("v2")],
    ["repair_injected_sha256", "true", (trace) => trace.repair_injected_sha256],
    ["online_context_injected", "true", (trace) => trace.online_context_injected],
  ];
  for (const [key, value, matches] of filters) {
    await expect(facet(page, key, value)).toHaveText(`${value} ${TRACES.filter(matches).length}`);
    await facet(page, key, value).click();
    await expect(page.getByRole("combobox", { name: "Query" })).toHaveValue(`${key}:${value}`);
    await expectRows(page, matches);
    await facet(page, key, value).click();
    await expect(page).toHaveURL(/\/traces$/);
  }

  const isAmbiguous = (trace: Trace) => trace.error_codes.includes("ERR_EDIT_AMBIGUOUS");
  await facet(page, "code", "ERR_EDIT_AMBIGUOUS").click();
  await expectRows(page, isAmbiguous);
  await page.reload();
  await facet(page, "outcome", "applied").click();
  await expectRows(page, (trace) => isAmbiguous(trace) && trace.outcome === "applied");
  await page.goBack();
  await expectRows(page, isAmbiguous);
  await expect(page.getByRole("combobox", { name: "Query" })).toHaveValue("code:ERR_EDIT_AMBIGUOUS");
});

test("unticking under a prefix keeps the other codes, quick ticks add up, and the page stays where it is", async ({
  page,
  startApp,
}) => {
  const app = await startApp({ prepare });
  await app.cli(["index"]);
  await page.setViewportSize({ width: 1024, height: 768 });
  await page.goto(app.link("/traces?q=ERR_EDIT_"));
  for (const key of ["repair_injected_sha256", "online_context_injected"])
    await expect(facet(page, key, "true")).toBeInViewport();
  await facet(page, "code", "ERR_EDIT_AMBIGUOUS").click();
  const hasOtherCode = ({ error_codes }: Trace) => error_codes.some((code) => /^ERR_EDIT_(?!AMBIGUOUS)/.test(code));
  await expectRows(page, hasOtherCode);
  await expect(facet(page, "code", "ERR_EDIT_AMBIGUOUS")).toHaveAttribute("aria-current", "false");

  // No answer comes until both ticks are made.
  let release = () => {};
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(/_rsc=/, (route) => held.then(() => route.continue()));
  await page.evaluate(() => scrollTo(0, 200));
  await facet(page, "online_context_injected", "false").click();
  await facet(page, "repair_injected_sha256", "false").click();
  release();
  await expectRows(
    page,
    (trace) => hasOtherCode(trace) && !trace.online_context_injected && !trace.repair_injected_sha256,
  );
  expect(await page.evaluate(() => scrollY)).toBeGreaterThan(100);

  await page.getByRole("combobox", { name: "Query" }).fill("AMBIGUOUS");
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "code:ERR_EDIT_AMBIGUOUS" }).click();
  await expectRows(page, (trace) => trace.error_codes.includes("ERR_EDIT_AMBIGUOUS"));
});

test("the keyboard alone completes a query, pages through rows and opens one", async ({
  page,
  startApp,
  allowConsoleError,
}) => {
  // These invented traces name objects that were never written.
  allowConsoleError(/404.*\/objects\//);
  const app = await startApp({ prepare });
  await page.goto(app.link("/traces"));
  await expectRows(page, () => true);
  await page.getByRole("link", { name: "Older", exact: true }).click();
  await expect(rowsOf(page).first()).toHaveAttribute("data-trace", TRACES[50].trace_id);

  await page.keyboard.press("/");
  await page.keyboard.type("cod");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.keyboard.type("ambig");
  await expect(page.getByRole("option")).toHaveText([/^ERR_EDIT_AMBIGUOUS\d+$/]);
  await expectAccessible(page);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  const isAmbiguous = (trace: Trace) => trace.error_codes.includes("ERR_EDIT_AMBIGUOUS");
  await expectRows(page, isAmbiguous);

  for (const key of ["Escape", "j", "j", "j", "k", "Enter"]) await page.keyboard.press(key);
  await expect(page).toHaveURL(
    new RegExp(`/traces/${TRACES.filter(isAmbiguous)[1].trace_id}\\?q=code:ERR_EDIT_AMBIGUOUS$`),
  );
  await page.goBack();
  await expectRows(page, isAmbiguous);
  await page.keyboard.press("j");
  await expect(rowsOf(page).nth(2).getByRole("link")).toBeFocused();

  await page.getByRole("combobox", { name: "Query" }).fill(TRACES[7].trace_id);
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: `id:${TRACES[7].trace_id}*` }).press("Enter");
  await expectRows(page, (trace) => trace === TRACES[7]);

  await page.getByRole("combobox", { name: "Query" }).fill("colour:red");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("main").getByRole("alert")).toContainText(/colour.*outcome/);
});

test("traces of other processes appear by themselves, a broken one is listed, and a dropped file is imported", async ({
  page,
  startApp,
}) => {
  const app = await startApp({ files: { "a.py": "x = 1\n" } });
  await page.goto(app.link("/traces"));
  await expect(page.getByText("No traces yet")).toBeVisible();
  await expectAccessible(page);

  app.write(".papa-yu/traces/broken.json", "{ cut");
  await app.cli(["apply"], { input: editReply("a.py", "x = 1\n", "x = 2", "x = 3", { anchor: "x =" }) });
  await expect(rowsOf(page)).toHaveText([/failed.*ERR_EDIT_BEFORE_NOT_FOUND.*differs/]);
  await page.getByText("1 file in .papa-yu/traces can't be read").click();
  await expect(page.getByRole("listitem").filter({ hasText: "broken.json" })).toContainText("JSON");

  const lines = `${JSON.stringify({ path: "<img src=x>.py", file: "a\na\n", before: "a", after: "b" })}\nnonsense\n`;
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "edits.jsonl"));
    return transfer;
  }, lines);
  await page.getByRole("table").dispatchEvent("drop", { dataTransfer });
  await expect(page.getByText("edits.jsonl: imported 1 edit, 1 of them failing.")).toBeVisible();
  await expect(page.getByText(/^Line 2: /)).toBeVisible();
  await expect(rowsOf(page).first()).toContainText(/Edit <img src=x>\.py.*ERR_EDIT_AMBIGUOUS/);

  await facet(page, "code", "ERR_EDIT_AMBIGUOUS").click();
  await expect(rowsOf(page)).toHaveCount(1);
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export as CSV" }).click();
  const csv = fs.readFileSync(await (await download).path(), "utf8");
  expect(csv.split("\r\n")).toEqual([
    expect.stringMatching(/^\uFEFFtrace_id,/),
    expect.stringContaining("ERR_EDIT_AMBIGUOUS"),
    "",
  ]);
  await rowsOf(page).getByRole("button", { name: "Save as golden" }).click();
  await expect(rowsOf(page).getByRole("link", { name: /^Golden passes/ })).toBeVisible();
});

test("the overview's figures each lead to exactly the traces that they count", async ({ page, startApp }) => {
  const app = await startApp({ prepare });
  app.write(".papa-yu/traces/foreign.json", '{"event": "LLM_PLAN_OK", "mode": "apply"}');
  await app.cli(["index"]);
  await page.goto(app.link("/overview"));
  const tile = (label: string) => page.locator("dl", { hasText: label }).first();
  const gaveChange = TRACES.filter(
    ({ mode, outcome, error_codes, created_at }) =>
      mode === "apply" &&
      outcome !== "no_changes" &&
      error_codes.length === 0 &&
      Date.parse(created_at) > Date.now() - 30 * DAY,
  );
  await expect(tile("First try").locator("dd").last()).toHaveText(new RegExp(`^${gaveChange.length} of`));
  await expect(tile("Unknown").locator("dd").last()).toHaveText(/^1 of/);
  for (const label of ["First try", "Repaired", "Fell back", "Failed"])
    await expect(tile(label).getByRole("img")).toBeVisible();
  await expect(page.getByText(/^was \d/).first()).toBeVisible();
  await expectAccessible(page);

  const section = (title: string) => page.locator("section", { has: page.getByRole("heading", { name: title }) });
  const figures = [
    ...["Failed", "No changes", "Unknown", "Repair success"].map((label) =>
      tile(label).locator("dd").last().getByRole("link").first(),
    ),
    ...["By code", "By cause", "By model", "By file"].map((title) => section(title).getByRole("link").nth(1)),
    page.getByRole("link", { name: /: Repaired \d+$/ }).first(),
  ];
  for (const figure of figures) {
    const count = /\d+$/.exec((await figure.getAttribute("aria-label")) ?? (await figure.innerText()))?.[0];
    expect(Number(count)).toBeGreaterThan(0);
    await figure.click();
    await expect(page.getByRole("heading", { name: new RegExp(`^${count} traces?$`) })).toBeVisible();
    await page.goBack();
    // The list has period links of the same names, and stays until the overview is drawn.
    await expect(tile("First try")).toBeVisible();
  }

  await page.getByRole("link", { name: "All", exact: true }).click();
  await expect(page.getByText(`among ${COUNT + 1} traces`)).toBeVisible();
});

test("a dropped folder of traces comes in with its texts and times, once, and its broken files are named", async ({
  page,
  startApp,
}) => {
  const app = await startApp();
  const text = "\uFEFFa stored text\r\n";
  app.write("old/traces/p1.json", '{"trace_id":"p1","error":"ERR_EDIT_AMBIGUOUS: twice"}');
  app.write("old/traces/online_1.json", '{"event":"ONLINE_RESEARCH","online_pages_ok":2}');
  app.write("old/traces/cut.json", '{"con');
  app.write("old/package.json", "{}");
  app.write(`old/objects/${sha256(text)}`, text);
  fs.utimesSync(app.path("old/traces/online_1.json"), 1_700_000_000, 1_700_000_000);
  await page.goto(app.link("/traces"));
  await page.waitForLoadState("networkidle");
  const browser = await page.context().newCDPSession(page);
  const drop = async (name: string): Promise<void> => {
    const data = { items: [], files: [app.path(name)], dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"] as const)
      await browser.send("Input.dispatchDragEvent", { type, x: 700, y: 10, data });
  };
  await drop("old");
  await expect(page.getByText("old: imported 2 edits")).toBeVisible();
  await expect(page.getByText("Could not read")).toHaveText([/old\/traces\/cut.json: The file is not valid JSON/]);
  expect(fs.readFileSync(app.path(`.papa-yu/objects/${sha256(text)}`), "utf8")).toBe(text);
  expect(fs.statSync(app.path(".papa-yu/traces/online_1.json")).mtimeMs).toBe(1_700_000_000_000);
  await drop("old/traces/online_1.json");
  await expect(page.getByText("online_1.json: imported 0 edits. Skipped 1 already here.")).toBeVisible();
});
