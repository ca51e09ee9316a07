import fs from "node:fs";
import { editReply } from "../lib/run/testing/replies";
import { expect, expectAccessible, test } from "./support/test";

const FOLDER = "docs/golden_traces/v3";

test("labelled failures are sorted, walked by key, noted, found again and saved as goldens", async ({
  page,
  startApp,
}) => {
  const edits = [
    { path: "c.py", file: "a\na\n", before: "a", after: "b", model: "gamma" },
    { path: "a.py", file: "a\nx\na\n", before: "a", after: "b", model: "alpha" },
    { path: "b.py", file: "value = 1\n", before: "value = 2", after: "b", model: "beta" },
  ];
  const app = await startApp({
    files: { "x.py": "x = 1\n" },
    async prepare(served) {
      const input = edits.map((edit) => JSON.stringify(edit)).join("\n");
      await served.cli(["import", "-", "--label", "env=ci"], { input, env: { PAPAYU_LABELS: "env=dev,team=web" } });
      await served.cli(["apply", "--label", "env=dev"], { input: editReply("x.py", "x = 1\n", "x = 1", "x = 2") });
    },
  });
  const rows = page.locator("tr[data-trace]");
  await page.goto(app.link("/traces"));
  await expect(page.getByRole("region", { name: "label:team" })).toContainText("web 3");
  await page.getByRole("link", { name: "Model", exact: true }).click();
  await expect(page).toHaveURL(/sort=model/);
  await page.getByRole("region", { name: "label:env" }).getByRole("link", { name: "ci 3" }).click();
  await expect(rows).toHaveText([/alpha/, /beta/, /gamma/]);

  await rows.first().getByRole("link").click();
  const title = page.getByRole("heading", { level: 1 });
  const note = page.getByRole("textbox", { name: "Note" });
  await expect(page.getByRole("button", { name: "Previous trace" })).toBeDisabled();
  await page.keyboard.press("r");
  await page.keyboard.press("n");
  await page.keyboard.type("Жук: jar of twins");
  // The page is left before the last letters can have been saved.
  await page.keyboard.press("Escape");
  await page.keyboard.press("j");
  await expect(title).toContainText("b.py");
  await expect(note).toHaveValue("");
  await page.keyboard.press("k");
  await expect(note).toHaveValue("Жук: jar of twins");
  await expect(page.getByRole("checkbox", { name: "Reviewed" })).toBeChecked();
  await expectAccessible(page);
  const found = await app.cli(["traces", "жук", "reviewed:true", "--json"]);
  expect(JSON.parse(found.stdout).traces).toMatchObject([{ model: "alpha", labels: { env: "ci", team: "web" } }]);

  await page.getByRole("link", { name: "label:env=ci" }).click();
  await expect(rows.first()).toContainText(/reviewed.*Жук/);
  await page.getByRole("button", { name: "Save as goldens" }).click();
  await expect(page.getByRole("button", { name: "All (3)" })).toBeVisible();
  await page.getByRole("button", { name: "One for each code and cause (2)" }).click();
  await expect(page.getByText("Saved 2 goldens.")).toBeVisible();
  await expect(rows.getByRole("link", { name: /^Golden passes/ })).toHaveCount(2);

  // The open list follows a golden that starts to fail, and one that is deleted.
  const [first, second] = fs.readdirSync(app.path(FOLDER)).map((name) => `${FOLDER}/${name}`);
  app.write(first, app.read(first).replace('"outcome": "failed"', '"outcome": "applied"'));
  fs.rmSync(app.path(second));
  await expect(rows.getByRole("link", { name: /^Golden fails/ })).toBeVisible();
  await expect(rows.getByRole("link", { name: /^Golden passes/ })).toHaveCount(0);
});

test("keys typed ahead reach the next trace, an unsaved note is kept, and the list's place too", async ({
  page,
  startApp,
  allowConsoleError,
}) => {
  const edits = Array.from({ length: 60 }, (_, n) => ({
    ...{ path: `f${n}.py`, file: "a\n", before: "x", after: "b", session: "s" },
    created_at: new Date(Date.UTC(2026, 0, 2) - n * 3_600_000).toISOString(),
  }));
  const input = edits.map((edit) => JSON.stringify(edit)).join("\n");
  const app = await startApp({ prepare: (served) => served.cli(["import", "-"], { input }) });
  const [title, note] = [page.getByRole("heading", { level: 1 }), page.getByRole("textbox", { name: "Note" })];
  const pathsOf = async (query: string) =>
    JSON.parse((await app.cli(["traces", query, "--json"])).stdout).traces.map(({ path }) => path);

  // The legend leaves a bar that is gone.
  await page.goto(app.link("/traces?q=outcome:failed"));
  const chart = page.getByRole("figure");
  await chart.getByRole("link").first().click();
  await expect(page).toHaveURL(/since/);
  await page.goBack();
  await page.mouse.move(0, 0);
  await expect(chart).toContainText(/Failed 60/i);

  await page.locator('a[href*="after="]').last().click();
  await expect(page.locator("tr[data-trace]")).toHaveCount(10);
  const listPage = page.url();
  await page.locator("tr[data-trace]").first().getByRole("link").first().click();
  await expect(title).toContainText("f50.py");
  await expect(page.locator(".view-lines").first()).toBeVisible();

  let letGo = () => {};
  const held = new Promise<void>((resolve) => (letGo = resolve));
  await page.route(/_rsc=/, (route) => held.then(() => route.continue()));
  await page.keyboard.type("rjjrnfirst half, ");
  letGo();
  await expect(title).toContainText("f52.py");
  await page.keyboard.type("second half");
  await expect(note).toHaveValue("first half, second half");
  await expect.poll(() => pathsOf("note:second")).toEqual(["f52.py"]);
  expect([await pathsOf("note:*"), await pathsOf("reviewed:true")]).toEqual([["f52.py"], ["f50.py", "f52.py"]]);

  allowConsoleError(/net::ERR_FAILED/);
  let isDown = true;
  await page.route("**/traces/*", (route) =>
    isDown && route.request().method() === "POST" ? route.abort() : route.fallback(),
  );
  await page.keyboard.type(", and more");
  await page.keyboard.press("Escape");
  await page.getByRole("region", { name: "Edits in this session" }).getByRole("link", { name: "f55.py" }).click();
  await expect(title).toContainText("f55.py");
  await expect(page.getByText("on another trace is not saved yet")).toBeVisible();
  isDown = false;
  await page.getByRole("button", { name: "Try again" }).click();
  await expect.poll(() => pathsOf("note:more")).toEqual(["f52.py"]);
  await page.getByTitle("Back to the list").click();
  await expect(page).toHaveURL(listPage);
});

test("an open trace follows its file, and a static fixture's button remembers it", async ({ page, startApp }) => {
  const reply = JSON.stringify({ actions: [{ kind: "CREATE_FILE", path: "a.txt", content: "a" }], summary: "Adds a" });
  const foreign = { event: "LLM_PLAN_OK", schema_version: 2, validated_json: reply, outcome: "previewed" };
  const app = await startApp({ files: { ".papa-yu/traces/t.json": JSON.stringify(foreign) } });
  // Until its script has come, a page takes no click and no typing, and does not look dimmed for it.
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/_next/**/*.js", (route) => released.then(() => route.continue()));
  await page.goto(app.link("/traces/t"), { waitUntil: "commit" });
  const save = page.getByRole("button", { name: "Save as golden" });
  await expect(save).toBeDisabled();
  await expect(page.getByRole("textbox", { name: "Note" })).toBeDisabled();
  await expect(save).toHaveCSS("opacity", "1");
  await expect(page.getByRole("button", { name: "Next trace" })).toHaveCSS("opacity", "0.5");
  release();
  await save.click();
  await expect(page.getByRole("link", { name: /^Static fixture passes/ })).toBeVisible();
  await page.reload();
  await expect(page.getByRole("link", { name: /^Static fixture passes/ })).toBeVisible();
  await expect(page.locator("[data-outcome]")).toHaveText("previewed");
  app.write(".papa-yu/traces/t.json", JSON.stringify({ ...foreign, outcome: "applied" }));
  await expect(page.locator("[data-outcome]")).toHaveText("applied");
});

test("a tab with an old note asks before it writes over a newer one", async ({ page, context, startApp }) => {
  const app = await startApp({ files: { ".papa-yu/traces/t.json": JSON.stringify({ event: "LLM_PLAN_OK" }) } });
  const noteOf = (tab) => tab.getByRole("textbox", { name: "Note" });
  const stored = () => JSON.parse(app.read(".papa-yu/triage/t.json")).note;
  // Like a hidden tab, this one does not hear of changes.
  await page.route("**/api/version?*", () => {});
  await page.goto(app.link("/traces/t"));
  const other = await context.newPage();
  await other.goto(page.url());
  await noteOf(other).fill("theirs");
  await noteOf(other).pressSequentially(", typed fast");
  await expect(() => expect(stored()).toBe("theirs, typed fast")).toPass();

  await noteOf(page).fill("mine");
  await expect(page.getByRole("region", { name: "Triage" })).toContainText("to “theirs, typed fast”");
  expect(stored()).toBe("theirs, typed fast");
  await page.getByRole("button", { name: "Keep mine" }).click();
  await expect.poll(stored).toBe("mine");
  await noteOf(page).fill("mine again");
  await expect.poll(stored).toBe("mine again");
});

test("a double click picks the candidate under the pointer, also one past the twentieth", async ({
  page,
  startApp,
}) => {
  const file = Array.from({ length: 30 }, (_, index) => `def f${index}():\n    return 0\n`).join("");
  const app = await startApp({ files: { "a.py": file } });
  const input = editReply("a.py", file, "return 0", "pass", { anchor: "def f" });
  await page.goto(app.link(`/traces/${JSON.parse((await app.cli(["apply", "--json"], { input })).stdout).trace_id}`));
  await expect(page.locator(".view-lines").first()).toContainText("return");
  const candidate = page.getByRole("button", { name: /^Candidate 25 / });
  await candidate.scrollIntoViewIfNeeded();
  const place = await candidate.boundingBox();
  await candidate.dblclick({ delay: 100 });
  await expect(page.getByRole("status", { name: "Verdict" })).toContainText(/Applies at lines? (49\D+)?50/);
  expect(await candidate.boundingBox()).toEqual(place);
});
