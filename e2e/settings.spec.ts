import fs from "node:fs";
import path from "node:path";
import type { Locator, Page } from "@playwright/test";
import { startStandInModel } from "../lib/model/testing/stand-in-model";
import { fixture } from "../lib/research/testing/fixture";
import { blankTrace } from "../lib/traces/blank-trace";
import { sessionsFolder } from "../lib/traces/disk-use";
import { openWorkspace } from "../lib/workspace/workspace";
import { expect, expectAccessible, test } from "./support/test";

const KEY = "sk-Zq81mXw7Lr02TtVb55";
const NOTES = ".papa-yu/notes/domain_notes.json";

const form = (page: Page, name: string) => page.getByRole("form", { name, exact: true });
const press = (within: Locator, name: string) => within.getByRole("button", { name, exact: true }).click();

async function save(fields: Locator) {
  await press(fields, "Save");
  await expect(fields.getByText("Saved", { exact: true })).toBeVisible();
}

test("a model is connected and tested, and its key stays with its server", async ({ page, startApp }) => {
  const [server, other] = [await startStandInModel(), await startStandInModel()];
  const app = await startApp();
  await page.goto(app.link("/settings"));
  const model = page.locator("#model");

  await model.getByRole("radio", { name: "Ollama" }).click();
  await expect(model.getByLabel("Server URL")).toHaveValue("http://127.0.0.1:11434/v1");
  await expect(model.getByLabel("Temperature")).toHaveValue("0.2");
  await model.getByLabel("Server URL").fill(server.url);
  await expect(model.getByRole("radio", { name: "Any URL" })).toBeChecked();
  await model.getByLabel("API key").fill(KEY);
  await press(model, "Save and list models");
  await expect(model.getByText("sessions still go by copy and paste")).toBeVisible();
  await model.getByLabel("The server's models").selectOption("stand-in");
  await expect(model.getByLabel("Model name")).toHaveValue("stand-in");
  server.reply({ status: 401, body: { error: { message: `Incorrect key ${KEY}` } } }, '{"actions":[]}');
  await press(model, "Save and test connection");
  await expect(model.getByRole("alert")).toContainText("refused the key (HTTP 401: Incorrect key [key])");
  await press(model, "Test connection");
  await expect(model.getByText("The model answered in")).toBeVisible();
  await expect(page.getByRole("banner")).toContainText("stand-in");
  expect(server.requests.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${KEY}`, `Bearer ${KEY}`]);
  expect((await page.content()) + (await (await app.fetch("/settings")).text()) + app.log).not.toContain(KEY);

  other.reply('{"actions":[]}');
  await model.getByLabel("Server URL").fill(other.url);
  await press(model, "Save and test connection");
  await expect(model.getByText("The model answered in")).toBeVisible();
  await expect(model.getByText("is not sent to this server")).toBeVisible();
  expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);

  await press(model, "Remove the key");
  await save(model);
  await expect(model.getByText("The model answered in")).toHaveCount(0);

  // A silent server holds up neither Save nor Cancel.
  const hungUp = new Promise((resolve) => other.reply({ handle: (response) => response.on("close", resolve) }));
  await press(model, "Test connection");
  await expect.poll(() => other.requests.length).toBe(2);
  await form(page, "Edits").getByLabel("Local repair").uncheck();
  await save(form(page, "Edits"));
  await press(model, "Cancel");
  await hungUp;
  expect(fs.readFileSync(path.join(app.home, "settings.json"), "utf8")).not.toContain(KEY);

  // Nor does a named model's, which is asked at its own URL.
  await press(page.locator("#named-models"), "Add a model");
  await form(page, "New model").getByLabel("Name", { exact: true }).fill("second");
  await form(page, "New model").getByLabel("URL").fill(server.url);
  await press(form(page, "New model"), "Save");
  const second = page.getByRole("article", { name: "second" });
  const gaveUp = new Promise((resolve) => server.reply({ handle: (response) => response.on("close", resolve) }));
  await press(second, "Test");
  await expect.poll(() => server.requests.length).toBe(3);
  await form(page, "Edits").getByLabel("Local repair").check();
  await save(form(page, "Edits"));
  await press(second, "Cancel");
  await gaveUp;
  server.reply('{"actions":[]}');
  await press(second, "Test");
  await expect(second).toContainText("The model answered in");
  await Promise.all([server.close(), other.close()]);
});

test("the environment is shown as such, and a bad value is refused or mended", async ({ page, startApp }) => {
  const app = await startApp({ env: { PAPAYU_NORMALIZE_EOL: "lf", PAPAYU_TAVILY_API_KEY: KEY } });
  const file = path.join(app.home, "settings.json");
  fs.writeFileSync(file, JSON.stringify({ format: 1, values: { context_max_files: "many" }, key_origins: {} }));
  await page.goto(app.link("/settings"));

  await expect(page.getByLabel("Line endings")).toBeDisabled();
  await expect(page.getByLabel("Line endings")).toHaveValue("lf");
  await expect(page.getByText("Set by PAPAYU_TAVILY_API_KEY")).toBeVisible();
  expect(await page.content()).not.toContain(KEY);

  const context = form(page, "Context");
  await expect(context).toContainText('not "many"');
  await context.getByLabel("Characters in all").fill("lots");
  await press(context, "Save");
  await expect(context.getByRole("alert")).toContainText("“Characters in all” must be a whole number");
  await context.getByLabel("Characters in all").fill("60000");
  await save(context);
  await expect(page.getByText('not "many"')).toHaveCount(0);

  await form(page, "Edits").getByLabel("Protocol").selectOption("2");
  await form(page, "Edits").getByLabel("Local repair").uncheck();
  await save(form(page, "Edits"));
  const saved = { context_max_total_chars: 60_000, protocol_default: 2, local_repair: false };
  expect(JSON.parse(fs.readFileSync(file, "utf8")).values).toEqual(saved);
});

test("a check belongs to one folder, and an old tab can't set it for another", async ({ page, context, startApp }) => {
  const app = await startApp({ files: { "package.json": '{"scripts":{"test":"node t.js"}}', "süb dir/a.txt": "" } });
  await page.goto(app.link("/settings"));
  await expect(page.getByLabel("Check command")).toHaveValue("");
  await press(form(page, "Check"), "npm test");
  await save(form(page, "Check"));

  const tab = await context.newPage();
  await tab.goto(app.link("/settings"));
  await expect(tab.getByLabel("Check command")).toHaveValue("npm test");
  const folder = form(tab, "Open another folder");
  await folder.getByLabel("Another folder").fill(app.path("missing"));
  await press(folder, "Open");
  await expect(folder.getByRole("alert")).toContainText("There is no folder");
  await folder.getByLabel("Another folder").fill(`"${app.path("süb dir")}"`);
  await press(folder, "Open");
  await expect(tab.getByRole("banner")).toContainText("süb dir");
  await expect(tab.getByLabel("Check command")).toHaveValue("");

  await page.getByLabel("Check command").fill("make test");
  await press(form(page, "Check"), "Save");
  await expect(form(page, "Check").getByRole("alert")).toContainText("Another folder is open now");
});

test("notes and memory are edited, and an unreadable file is reported", async ({ page, startApp }) => {
  const files = { [NOTES]: fixture("domain_notes.json"), ".papa-yu/project.json": fixture("project.json") };
  const app = await startApp({ files });
  await page.goto(app.link("/settings#notes"));
  const parser = page.getByRole("article", { name: "The YAML parser" });
  await expect(parser).toContainText("expired");
  await expect(parser).toContainText("<b>Not a page</b>");
  await expect(parser.getByRole("link")).toHaveCount(0);
  await expectAccessible(page);

  await page.getByLabel("Online research").check();
  await save(form(page, "Research"));
  await expect(page.locator("#research")).toContainText("no search is made");

  await press(parser, "Pin");
  await expect(parser).toContainText("pinned");
  await press(parser, "Edit");
  await page.getByLabel("Text, in Markdown").fill("Quote the word.");
  await press(form(page, "Edit The YAML parser"), "Save");
  await expect(parser).toContainText("Quote the word.");
  const backoff = page.getByRole("article", { name: "Retries" });
  await press(backoff, "Delete");
  await press(backoff, "Delete for good");
  await expect(backoff).toHaveCount(0);
  expect(JSON.parse(app.read(NOTES)).notes).toMatchObject([{ content_md: "Quote the word.", pinned: true }]);

  await page.getByLabel("Test command").fill("");
  await page.getByLabel("Test folders").fill("e2e, test");
  await save(form(page, "Project memory"));
  const project = { package_manager: null, src_roots: ["src", "lib"], test_roots: ["e2e", "test"], owner: "platform" };
  expect(JSON.parse(app.read(".papa-yu/project.json")).project).toEqual(project);

  app.write(NOTES, "{ broken");
  await press(parser, "Unpin");
  await expect(parser.getByRole("alert")).toContainText("is not valid JSON");
  await page.reload();
  await expect(page.locator("#notes").getByRole("alert")).toContainText("is not valid JSON");
  expect(app.read(NOTES)).toBe("{ broken");
});

test("pruning shows what would go, and removes it only when confirmed", async ({ page, startApp }) => {
  const trace = (id: string, at: Date) =>
    JSON.stringify({ ...blankTrace(id, at.toISOString(), "apply"), outcome: "failed" });
  const files = {
    ".papa-yu/traces/old.json": trace("old", new Date(0)),
    ".papa-yu/traces/new.json": trace("new", new Date()),
  };
  const app = await startApp({ files });
  const traces = () => fs.readdirSync(app.path(".papa-yu/traces"));
  const sessions = sessionsFolder(openWorkspace(app.path("."), app.home).value);
  const id = "8fce4e8c-dbf0-437a-b58c-9fa700e9499d";
  fs.cpSync(path.join(import.meta.dirname, "../lib/session/store/fixtures/format-2/sessions"), sessions, {
    recursive: true,
  });
  const record = path.join(sessions, id, "session.json");
  fs.writeFileSync(record, JSON.stringify({ ...JSON.parse(fs.readFileSync(record, "utf8")), updated_at: new Date(0) }));
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto(app.link("/settings"));
  const storage = page.locator("#storage");
  await expect(storage).toContainText("2 files");
  await expect(storage).toContainText("1 session");

  await press(storage, "Prune…");
  await expect(storage).toContainText("This removes 1 trace, 0 objects and 1 session");
  await expectAccessible(page);
  expect(traces()).toHaveLength(2);
  await press(storage, "Remove for good");
  await expect(storage).toContainText("Removed 1 trace");
  await expect(storage).toContainText("1 file");
  expect(traces()).toEqual(["new.json"]);
  expect(fs.readdirSync(sessions)).toEqual([]);
});

test("what is typed during a save is kept", async ({ page, startApp }) => {
  const app = await startApp();
  await page.goto(app.link("/settings"));
  const model = page.locator("#model");
  await model.getByLabel("Model name").fill("first");
  let letGo = () => {};
  const held = new Promise<void>((resolve) => (letGo = resolve));
  await page.route("**/settings", (route) => held.then(() => route.continue()));
  const answered = page.waitForResponse("**/settings");
  await press(model, "Save");
  await model.getByLabel("Temperature").fill("0.7");
  letGo();
  await answered;
  await expect(model.getByRole("button", { name: "Save", exact: true })).toBeEnabled();
  await save(model);
  await page.reload();
  await expect(model.getByLabel("Model name")).toHaveValue("first");
  await expect(model.getByLabel("Temperature")).toHaveValue("0.7");
});

test("an editor stays open for what is typed while the saved page is still being drawn", async ({ page, startApp }) => {
  const app = await startApp({ files: { [NOTES]: fixture("domain_notes.json") } });
  // A save's answer comes first, and the figures of disk use last. They are held back, as on a slow disk.
  await page.addInitScript(() => {
    const { fetch } = window;
    window.fetch = async (url, init) => {
      const answer = await fetch(url, init);
      if (init?.method !== "POST" || sessionStorage.held) return answer;
      const text = await answer.text();
      const cut = text.lastIndexOf("\n", text.indexOf("Snapshots and prompts")) + 1;
      const start = (stream) => {
        stream.enqueue(new TextEncoder().encode(text.slice(0, cut)));
        setTimeout(() => sessionStorage.setItem("held", "yes"), 200);
        addEventListener("let-go", () => {
          stream.enqueue(new TextEncoder().encode(text.slice(cut)));
          stream.close();
        });
      };
      return new Response(new ReadableStream({ start }), { headers: answer.headers });
    };
  });
  await page.goto(app.link("/settings"));
  await press(page.getByRole("article", { name: "The YAML parser" }), "Edit");
  const editor = form(page, "Edit The YAML parser");
  await editor.getByLabel("Text, in Markdown").fill("First.");
  await press(editor, "Save");
  await page.waitForFunction(() => sessionStorage.held);
  await editor.getByLabel("Text, in Markdown").fill("First. Second.");
  await page.evaluate(() => dispatchEvent(new Event("let-go")));
  await expect(editor.getByRole("button", { name: "Save", exact: true })).toBeEnabled();
  await expect(editor.getByLabel("Text, in Markdown")).toHaveValue("First. Second.");
  await press(editor, "Save");
  await expect(page.getByRole("article", { name: "The YAML parser" })).toContainText("First. Second.");
});
