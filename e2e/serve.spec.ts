import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { expect, expectAccessible, test } from "./support/test";

const CREATE_A_FILE = JSON.stringify({
  summary: "Add a note",
  actions: [{ kind: "CREATE_FILE", path: "note.txt", content: "hello\n" }],
});

test("the frame: the workspace and the model in view, a skip link, and a theme that is kept", async ({
  page,
  startApp,
  allowConsoleError,
}) => {
  allowConsoleError(/status of 404/);
  const app = await startApp({ env: { PAPAYU_LLM_API_URL: "http://127.0.0.1:1/v1", PAPAYU_LLM_MODEL: "tiny-coder" } });
  const requested: string[] = [];
  page.on("request", (request) => requested.push(request.url()));
  await page.goto(app.link("/no-such-page"));
  await expect(page.getByRole("heading", { name: "Not found" })).toBeVisible();
  await expect(page.getByRole("banner")).toContainText(app.workspace);
  await expect(page.getByRole("banner")).toContainText("tiny-coder");
  await expectAccessible(page);

  await page.keyboard.press("Tab");
  await expect(page.getByRole("link", { name: "Skip to content" })).toBeInViewport();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("main")).toBeFocused();

  await page.getByRole("button", { name: "Switch to light" }).click();
  await page.getByRole("button", { name: "Switch to dark" }).click();
  // The cookie outlives the server, and the page arrives dark: no script has to turn it so.
  await app.restart();
  const response = await page.reload();
  expect(await response?.text()).toContain('data-theme="dark"');
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  await expectAccessible(page);
  expect(requested.filter((url) => url.includes("/monaco/"))).toEqual([]);
});

test("banners tell of a change that a crash cut short, and of settings that can't be read", async ({
  page,
  startApp,
}) => {
  const app = await startApp({
    async prepare(app) {
      const crash = new AbortController();
      const check = ["--check", "touch checking && sleep 30"];
      const applying = app.cli(["apply", "-", ...check], { input: CREATE_A_FILE, crash: crash.signal });
      await expect.poll(() => fs.existsSync(app.path("checking"))).toBe(true);
      crash.abort();
      await applying;
      expect(app.read("note.txt")).toBe("hello\n");
    },
  });
  expect(fs.existsSync(app.path("note.txt"))).toBe(false);
  await page.goto(app.link("/settings"));
  const recovery = page.getByRole("status").filter({ hasText: "A change was interrupted" });
  await recovery.getByRole("button", { name: "Dismiss" }).click();
  await expect(recovery).toBeHidden();

  const saved = { format: 1, values: { llm_max_tokens: "plenty" }, key_origins: {} };
  fs.writeFileSync(path.join(app.home, "settings.json"), JSON.stringify(saved));
  await app.restart();
  await page.reload();
  await expect(page.getByRole("alert").filter({ hasText: "PAPAYU_LLM_MAX_TOKENS" }).first()).toBeVisible();
  await expect(recovery).toBeHidden();
});

test("serve refuses a taken port, a missing folder and a bad variable, and stops cleanly on Ctrl+C", async ({
  startApp,
}) => {
  const app = await startApp();
  const { port } = new URL(app.origin);
  const taken = await app.cli(["serve", "--port", port]);
  expect(taken).toMatchObject({ code: 2, stderr: expect.stringContaining(`Port ${port} is in use`) });
  const missing = await app.cli(["serve", "no-such-folder"]);
  expect(missing).toMatchObject({ code: 2, stderr: expect.stringContaining("no-such-folder") });
  const badSetting = await app.cli(["serve"], { env: { PAPAYU_TRACE: "maybe" } });
  expect(badSetting).toMatchObject({ code: 2, stderr: expect.stringContaining("PAPAYU_TRACE") });
  expect(await app.stop("SIGINT")).toBe(0);
});

test("with no --port, serve takes a free one when the default is in use", async ({ startApp }) => {
  const holder = net.createServer().listen(4870, "127.0.0.1");
  // If it is held already, that does as well.
  await once(holder, "listening").catch(() => {});
  try {
    const app = await startApp({ flags: [] });
    expect(new URL(app.origin).port).not.toBe("4870");
    expect((await app.fetch("/api/health")).status).toBe(200);
  } finally {
    holder.close();
  }
});
