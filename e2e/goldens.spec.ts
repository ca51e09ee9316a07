import fs from "node:fs";
import path from "node:path";
import { editReply } from "../lib/run/testing/replies";
import { ROOT, type ServedApp } from "./support/served-app";
import { expect, expectAccessible, test } from "./support/test";

const RETRY = "export const tries = 3;\n";
const FOLDER = "docs/golden_traces/v3";

const own = (name: string) => fs.readFileSync(path.join(ROOT, FOLDER, name), "utf8");
const saved = (app: ServedApp) => (fs.existsSync(app.path(FOLDER)) ? fs.readdirSync(app.path(FOLDER)) : []);

async function apply(app: ServedApp, reply: string, ...flags: string[]): Promise<string> {
  const { stdout } = await app.cli(["apply", "-", "--json", ...flags], { input: reply });
  return JSON.parse(stdout).trace_id;
}

test("one click saves a golden that passes in an empty folder, and a likely secret is asked about", async ({
  page,
  startApp,
}) => {
  const config = `const key = "${"AKIA"}Q7ZP3RT5XW2LMN4B";\nconst port = 80;\n`;
  const app = await startApp({ files: { "retry.ts": RETRY, "config.ts": config } });
  await page.goto(app.link("/goldens"));
  await expect(page.getByText("No goldens yet")).toBeVisible();

  const save = async (reply: string) => {
    // A click counts only once the page's scripts have come.
    await page.goto(app.link(`/traces/${await apply(app, reply)}`), { waitUntil: "networkidle" });
    await page.getByRole("button", { name: "Save as golden" }).click();
  };
  await save(editReply("retry.ts", RETRY, "tries = 3", "tries = 5"));
  await expect(page.getByRole("link", { name: "Golden passes: v3/001_change_it" })).toBeVisible();

  const empty = path.join(app.workspace, "..", "empty");
  fs.cpSync(app.path(`${FOLDER}/001_change_it.json`), path.join(empty, "golden.json"));
  const tested = await app.cli(["golden", "test", ".", "-C", empty, "--json"]);
  expect(JSON.parse(tested.stdout)).toEqual({
    passed: 1,
    failed: 0,
    results: [{ path: "golden.json", ok: true, kind: "replay" }],
  });

  await save(editReply("config.ts", config, "port = 80", "port = 81"));
  await expect(page.getByText("an access token or key in config.ts, line 1")).toBeVisible();
  expect(saved(app)).toHaveLength(1);
  await page.getByRole("button", { name: "Keep it" }).click();
  await page.getByRole("link", { name: /^Golden passes: v3\/002_/ }).click();
  await expect(page.getByRole("heading", { name: "What it pins" })).toBeVisible();
});

test("the page runs goldens, shows expected against actual, and accepts, renames and deletes", async ({
  page,
  startApp,
}) => {
  const clean = own("001_clean_edit.json");
  const app = await startApp({
    files: {
      [`${FOLDER}/001_clean_edit.json`]: clean,
      [`${FOLDER}/002_fallback.json`]: own("007_fallback.json"),
      [`${FOLDER}/003_cut.json`]: clean.slice(0, 200),
    },
  });
  await page.goto(app.link("/goldens"));
  await expect(page.getByText("2 passed, 1 failed")).toBeVisible();
  const row = (name: string) => page.getByRole("row").filter({ hasText: name });
  await expect(row("002_fallback")).toContainText(/scripted.*ERR_EDIT_BEFORE_NOT_FOUND.*v3 → v2/);
  await expect(row("003_cut")).toContainText("not valid JSON");
  await expectAccessible(page);

  await page.getByRole("button", { name: "Delete v3/003_cut" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByText("2 passed, 0 failed")).toBeVisible();

  const changed = clean.replace('MAX_TRIES = 5;\\"', 'MAX_TRIES = 9;\\"');
  app.write(`${FOLDER}/001_clean_edit.json`, changed);
  await page.getByRole("button", { name: "Run v3/001_clean_edit" }).click();
  await expect(row("001_clean_edit")).toContainText("src/retry.ts has other bytes");
  app.write(`${FOLDER}/002_fallback.json`, changed);
  await page.getByRole("button", { name: "Run all" }).click();
  await expect(page.getByText("0 passed, 2 failed")).toBeVisible();

  await page.getByRole("link", { name: "v3/001_clean_edit" }).click();
  await expect(page.locator(".editor.original")).toContainText(/\+const\sMAX_TRIES\s=\s5;/);
  await expect(page.locator(".editor.modified")).toContainText(/\+const\sMAX_TRIES\s=\s9;/);
  await page.getByRole("button", { name: "Accept the new result" }).click();
  await expect(page.getByText("Replayed just now")).toBeVisible();
  expect(app.read(`${FOLDER}/001_clean_edit.json`)).toContain("+const MAX_TRIES = 9;");

  await page.getByRole("button", { name: "Rename" }).click();
  await page.getByRole("textbox", { name: "Name" }).fill("Девять попыток");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toContainText("v3/001_девять_попыток");
  expect(saved(app)).toEqual(["001_девять_попыток.json", "002_fallback.json"]);

  await page.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByText("0 passed, 1 failed")).toBeVisible();
  expect(saved(app)).toEqual(["002_fallback.json"]);
});

test("replaying a query sorts its traces, and links to each", async ({ page, startApp }) => {
  let differing = "";
  const app = await startApp({
    files: { "retry.ts": RETRY, ".papa-yu/traces/foreign.json": '{"trace_id": "foreign", "event": "LLM_PLAN_OK"}' },
    async prepare(served) {
      await apply(served, editReply("retry.ts", RETRY, "tries = 4", "tries = 5"));
      differing = await apply(served, editReply("retry.ts", RETRY, "tries = 3", "tries = 5"));
      // More than are listed.
      for (let n = 0; n < 600; n++) served.write(`.papa-yu/traces/f${n}.json`, `{"trace_id": "f${n}"}`);
      // As an engine that wrote other bytes would have recorded it.
      const file = `.papa-yu/traces/${differing}.json`;
      served.write(file, served.read(file).replace(/("sha256_after": ")\w+/, `$1${"0".repeat(64)}`));
    },
  });
  await page.goto(app.link("/goldens/replay"));
  await expect(page.getByText("Replayed 603 traces")).toBeVisible();
  for (const name of ["Broken 0", "Different bytes 1", "Fixed 0", "Same 1", "Not replayable 601"]) {
    await expect(page.getByRole("button", { name })).toBeVisible();
  }
  await expect(page.getByRole("link", { name: differing.slice(0, 8) })).toHaveAttribute("href", `/traces/${differing}`);
  await expectAccessible(page);
  await page.getByRole("button", { name: "Not replayable" }).click();
  await expect(page.getByText("And 101 more.")).toBeVisible();

  await page.getByLabel("Query").fill("ERR_EDIT_");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Replayed 1 trace")).toBeVisible();
  await page.getByLabel("Query").fill("colour:red");
  await page.keyboard.press("Enter");
  await expect(page.getByText("ERR_BAD_QUERY")).toBeVisible();
});
