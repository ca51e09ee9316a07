import fs from "node:fs";
import { startStandInModel } from "../lib/model/testing/stand-in-model";
import { editReply } from "../lib/run/testing/replies";
import { expect, expectAccessible, test } from "./support/test";

const OLD = "export const tries = 3;\n";
const GOOD = editReply("retry.ts", OLD, "tries = 3", "tries = 5");
const MISS = editReply("retry.ts", OLD, "attempts: 99", "tries = 5");
const KEY = "sk-of-the-careful-model";

/** Seven edits that missed, and one that did not. */
const EDITS = Array.from({ length: 8 }, (_, n) => {
  const before = n === 7 ? "tries = 3" : `attempts: 9${n}`;
  return JSON.stringify({
    path: "retry.ts",
    file: OLD,
    before,
    after: "tries = 5",
    model: "old",
    prompt: `Request ${n}`,
  });
});

test("from a filtered list, through two models, to the matrix and a saved golden", async ({
  page,
  context,
  startApp,
}) => {
  const [hasty, careful] = [await startStandInModel(), await startStandInModel()];
  hasty.reply(...Array(60).fill(({ prompt }: { prompt: string }) => (prompt.includes("Request 0") ? GOOD : MISS)));
  // Its third reply never comes, so that there is something to cancel.
  careful.reply(GOOD, GOOD, () => new Promise(() => {}), ...Array(10).fill(GOOD));
  const app = await startApp({
    files: { "retry.ts": OLD },
    env: { PAPAYU_LLM_API_URL: hasty.url, PAPAYU_LLM_MODEL: "hasty" },
    prepare: (served) => served.cli(["import", "-"], { input: EDITS.join("\n") }),
  });

  await page.goto(app.link("/settings"));
  await page.getByRole("button", { name: "Add a model" }).click();
  const model = page.getByRole("form", { name: "New model" });
  const fields = { Name: "careful", URL: careful.url, Key: KEY, "Input price": "3", "Output price": "15" };
  for (const [label, value] of Object.entries(fields)) await model.getByLabel(label, { exact: true }).fill(value);
  await model.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("article", { name: "careful" })).toContainText("key saved");
  await page.getByRole("button", { name: "Change a copy" }).click();
  const prompt = page.getByRole("form", { name: "New prompt" });
  await prompt.getByLabel("Name").fill("exact");
  await prompt.getByLabel("Rules").fill("Copy exactly. {{actions}}");
  await prompt.getByRole("button", { name: "Save" }).click();
  await page.getByRole("button", { name: "Use in sessions" }).click();
  await expect(page.getByRole("article", { name: "Prompt exact" })).toContainText("used by sessions");
  expect(await (await app.fetch("/settings")).text()).not.toContain(KEY);

  await page.goto(app.link("/traces?q=outcome:failed"));
  await expect(page.getByRole("heading", { name: "7 traces" })).toBeVisible();
  await page.getByRole("link", { name: "Ask again with…" }).click();
  await page.getByRole("checkbox", { name: /^hasty/ }).check();
  await page.getByRole("checkbox", { name: /^careful/ }).check();
  await page.getByLabel("Name", { exact: true }).fill("вторник 5/6 100%");
  await page.getByRole("button", { name: "Estimate" }).click();
  await expect(page.getByText(/It will take 14 calls, with about [\d,]+ tokens in/)).toBeVisible();
  await expectAccessible(page);
  expect(hasty.requests.length + careful.requests.length).toBe(0);
  await page.getByRole("button", { name: "Start 14 runs" }).click();

  await expect(page.getByText("13 of 14 runs")).toBeVisible();

  // It stays in sight while another folder is open, and the list follows it.
  const other = await context.newPage();
  const openFolder = async (folder: string) => {
    await other.locator("#folder").fill(folder);
    await other.locator("#folder").press("Enter");
    await expect(other.locator("#folder")).toHaveValue("");
  };
  await page.goto(app.link("/experiments"));
  await expect(page.getByText("running at 13 of 14")).toBeVisible();
  fs.mkdirSync(app.path("elsewhere"));
  await other.goto(app.link("/settings"));
  await openFolder(app.path("elsewhere"));
  const banner = other.getByText("The experiment “вторник 5/6 100%” is still running");
  await expect(banner).toBeVisible();
  await other.getByRole("button", { name: "Cancel" }).click();
  await expect(banner).toHaveCount(0);
  await openFolder(app.path(""));
  await other.close();
  await expect(page.getByText("1 of 14 runs missing")).toBeVisible();
  await page.getByRole("link", { name: "вторник" }).click();
  await page.getByRole("button", { name: "Resume…" }).click();
  await page.getByRole("button", { name: "Start 1 run" }).click();
  await expect(
    page.getByText(/careful is better than hasty\. Of 7 cases, it did better on 6 and worse on 0/),
  ).toBeVisible();
  await expect(page.getByText("An edit that applies may still be wrong.")).toBeVisible();
  await expect(page.getByRole("row", { name: /^Applies at last/ })).toContainText(/14%1 of 7.*100%7 of 7/);
  expect(careful.requests).toHaveLength(7 + 1);
  expect(careful.requests[0]).toMatchObject({
    headers: { authorization: `Bearer ${KEY}` },
    prompt: expect.stringMatching(/^Copy exactly/),
  });
  await expectAccessible(page);

  const judge = page.getByRole("region", { name: "Judge" });
  await judge.getByRole("textbox").fill("node missing.mjs");
  await judge.getByRole("button", { name: "Judge…" }).click();
  await expect(judge.getByRole("alert")).toContainText("Cannot find module");
  await judge.getByRole("textbox").fill("grep -q 'tries = 5'");
  await judge.getByRole("button", { name: "Judge…" }).click();
  await judge.getByRole("button", { name: "Judge 8 runs" }).click();
  await expect(page.getByRole("row", { name: /^Passes your judge/ })).toContainText(/1 of 7.*7 of 7/);
  expect(careful.requests).toHaveLength(7 + 1);

  const cases = page.getByRole("region", { name: "Cases" });
  await cases.getByRole("link", { name: "Where they disagree" }).click();
  await expect(cases.getByRole("row")).toHaveCount(1 + 6);
  await cases
    .getByRole("row", { name: /Request 3/ })
    .getByRole("link", { name: "first try" })
    .click();
  await expect(page.getByText("A result of careful in the experiment")).toBeVisible();
  await expect(page.getByText("tries = 5").first()).toBeVisible();
  await page.getByRole("button", { name: "Save as golden" }).click();
  await expect(page.getByRole("link", { name: /Golden passes: v3\/001_request_3/ })).toBeVisible();
  expect([app.read("retry.ts"), fs.readdirSync(app.path("docs/golden_traces/v3")).length]).toEqual([OLD, 1]);

  await page.goto(app.link("/traces"));
  await expect(page.getByRole("heading", { name: "8 traces" })).toBeVisible();
  await page.getByRole("link", { name: "Compare" }).click();
  await page.getByLabel("Query B").fill("variant:careful");
  await page.getByRole("button", { name: "Compare" }).click();
  await expect(page.getByText("B is better than A. 0 of its 7 runs failed (0%), against 7 of 8")).toBeVisible();
  await expect(page.getByRole("region", { name: "Model by cause" }).getByRole("row")).toHaveCount(1 + 2);
  await expectAccessible(page);
  await Promise.all([hasty.close(), careful.close()]);
});
