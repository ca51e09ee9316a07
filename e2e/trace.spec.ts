import fs from "node:fs";
import path from "node:path";
import type { Page } from "@playwright/test";
import { sha256 } from "../lib/protocol/sha256";
import type { Trace } from "../lib/traces/trace-format";
import { ROOT, type ServedApp } from "./support/served-app";
import { expect, expectAccessible, test } from "./support/test";

const SOURCE = [
  "export function width(box) {",
  "  if (!box) return 0;",
  "  return box.right - box.left;",
  "}",
  "",
  "export function height(box) {",
  "  if (!box) return 0;",
  "  return box.bottom - box.top;",
  "}",
  "",
].join("\r\n");

const AMBIGUOUS = { anchor: "function height", before: "return 0;", after: "return NaN;" };
const NOT_FOUND = /status of 404/;

function editAction(edits: object[], text = SOURCE, file = "box.js") {
  return { kind: "EDIT_FILE", path: file, base_sha256: sha256(text), edits };
}

/** Runs `papayu apply`, and gives the address of its trace. */
async function traceOf(app: ServedApp, reply: object, env: Record<string, string> = {}) {
  const { stdout } = await app.cli(["apply", "-", "--json"], { input: JSON.stringify(reply), env });
  return app.link(`/traces/${JSON.parse(stdout).trace_id}`);
}

const region = (page: Page, name: string | RegExp) => page.getByRole("region", { name, exact: true });
const field = (page: Page, name: string) => page.getByRole("textbox", { name, exact: true });
const verdict = (page: Page) => page.getByRole("status", { name: "Verdict" });

test("opens on the failing edit, and the verdict and the diff follow the typing", async ({
  page,
  startApp,
  allowConsoleError,
}) => {
  const app = await startApp({ files: { "box.js": SOURCE } });
  const good = { anchor: "function width", before: "export function width", after: "// Sizes.\nexport function width" };
  const bad = { anchor: "function height", before: "  return box.botom - box.top;", after: "  return box.h;" };
  const link = await traceOf(app, [editAction([good, bad])]);
  app.write("box.js", "// Nothing of it is left.\n");
  await page.goto(link);

  await expect(page.getByText("edit 2 of 2")).toBeVisible();
  await expect(field(page, "before")).toHaveValue(bad.before);
  await expect(region(page, /^The file, after/).locator(".view-lines")).toContainText("box.bottom");
  await expect(region(page, /against the nearest real text/).locator("mark")).toHaveText(["t"]);
  await expect(page.getByRole("button", { name: "Use this edit" })).toBeDisabled();
  await expectAccessible(page);

  await page.getByRole("button", { name: "Copy in the real text" }).click();
  await expect(region(page, "What it would change")).toContainText("box.h;");

  // The page asks now and then whether its trace has changed. Any other request would mean that the engine is not local.
  allowConsoleError(/ERR_INTERNET_DISCONNECTED .*\/api\/version\?/);
  await page.context().setOffline(true);
  await field(page, "before").fill("return box.");
  await expect(verdict(page)).toContainText("ERR_EDIT_AMBIGUOUS");
  await field(page, "before").press("b");
  await expect(verdict(page)).toContainText("Applies at line 9");
  await page.context().setOffline(false);
  await field(page, "after").fill("return box.rock_b");
  await expect(region(page, "What it would change")).toContainText("box.rock_bottom");
  await field(page, "anchor").fill("");
  await expect(verdict(page)).toContainText("An edit needs an anchor");
  await page.getByRole("button", { name: "Reset" }).click();
  await expect(verdict(page)).toContainText("ERR_EDIT_BEFORE_NOT_FOUND");
});

test("a candidate, chosen by key or by click, leads to a preview of the whole reply", async ({ page, startApp }) => {
  const app = await startApp({ files: { "box.js": SOURCE } });
  await page.goto(
    await traceOf(app, [{ kind: "CREATE_FILE", path: "new.txt", content: "x\n" }, editAction([AMBIGUOUS])]),
  );
  const labels = page.locator(".view-line .mark-label");
  await expect(labels).toHaveCount(2);

  await page.getByRole("button", { name: /Candidate 1/ }).press("Enter");
  await expect(verdict(page)).toContainText("Applies");
  await expect(field(page, "before")).not.toHaveValue(AMBIGUOUS.before);
  await labels.filter({ hasText: "2" }).click();
  await expect(page.getByRole("button", { name: /Candidate 2/ })).toHaveAttribute("aria-pressed", "true");
  await expectAccessible(page);

  await page.getByRole("button", { name: "Use this edit" }).click();
  await expect(page).toHaveURL(/\/sessions\//);
  const apply = page.getByRole("button", { name: /^Apply/ });
  await expect(apply).toBeVisible();
  expect(app.read("box.js")).toBe(SOURCE);
  await apply.click();
  await expect.poll(() => app.read("box.js")).toBe(SOURCE.replace(/0(?=;\s+return box.bottom)/, "NaN"));
  await expect.poll(() => fs.existsSync(app.path("new.txt"))).toBe(true);
});

test("a safe fix is one click, and a hash is swapped only when the user says so", async ({ page, startApp }) => {
  const app = await startApp({ files: { "box.js": SOURCE } });
  const curly = { anchor: "function width", before: "box.right – box.left", after: "box.right – box.x" };
  await page.goto(await traceOf(app, [editAction([curly])]));
  await expect(region(page, /against the nearest real text/)).toContainText("U+2013");
  await expect(page.locator(".monaco-editor .mark-text").first()).toBeVisible();
  await page.getByRole("button", { name: "Fill in the safe fix" }).click();
  await expect(field(page, "after")).toHaveValue("box.right - box.x");

  app.write("box.js", `${SOURCE}// Added since.\r\n`);
  await page.getByRole("button", { name: "Use this edit" }).click();
  await expect(page).toHaveURL(/\/sessions\//);
  await expect(page.getByText("ERR_EDIT_BASE_MISMATCH").first()).toBeVisible();

  await page.goto(await traceOf(app, [editAction([{ ...curly, before: "box.left", after: "box.x" }])]));
  await expect(page.getByText(sha256(app.read("box.js")), { exact: true })).toBeVisible();
  await expect(region(page, "What it would change")).toContainText("box.x");
  await page.getByRole("button", { name: "Use it with the file's hash" }).click();
  await expect(page.getByRole("button", { name: /^Apply/ })).toBeVisible();
});

test("a failed hunk, a suspicion and an edit with no anchor each show why", async ({ page, startApp }) => {
  const app = await startApp({ files: { "box.js": SOURCE } });
  const patch = "@@\n-  return box.right - box.lefts;\n+  return box.w;\n";
  await page.goto(await traceOf(app, [{ kind: "PATCH_FILE", path: "box.js", base_sha256: sha256(SOURCE), patch }]));
  await expect(region(page, /hunk against the nearest real text/).locator("mark")).toHaveText(["s"]);
  await expect(page.locator(".monaco-editor .mark-text").first()).toBeVisible();
  await field(page, "patch").fill(patch.replace("lefts", "left"));
  await expect(region(page, "What it would change")).toContainText("box.w;");

  const lazy = { anchor: "function width", before: "  return box.right - box.left;", after: "  // ... rest unchanged" };
  await page.goto(await traceOf(app, [editAction([lazy])]));
  await expect(verdict(page)).toContainText("placeholder");
  await expect(region(page, /if it were let through/)).toContainText("unchanged");

  app.write("edits.jsonl", JSON.stringify({ path: "box.js", file: SOURCE, old_string: "return 0;", new_string: "" }));
  const known = fs.readdirSync(app.path(".papa-yu/traces"));
  await app.cli(["import", "edits.jsonl"]);
  const imported = fs.readdirSync(app.path(".papa-yu/traces")).find((name) => !known.includes(name)) ?? "";
  await page.goto(app.link(`/traces/${path.basename(imported, ".json")}`));
  await expect(page.locator(".view-line .mark-label")).toHaveCount(2);
  await field(page, "occurrence").fill("2");
  await expect(verdict(page)).toContainText("Applies at line 7, match 2 of 2");
  await page.getByRole("button", { name: "Use this edit" }).click();
  await expect(page.getByRole("button", { name: /^Apply/ })).toBeVisible();
});

test("shows a run's attempts, texts, fields, diff, JSON, check and research", async ({ page, startApp }) => {
  const app = await startApp({ demo: true });
  const traces: Trace[] = fs
    .readdirSync(app.path(".papa-yu/traces"))
    .map((name) => JSON.parse(app.read(`.papa-yu/traces/${name}`)))
    .filter(({ experiment }) => !experiment);
  const open = (wanted: (trace: Trace) => unknown) => page.goto(app.link(`/traces/${traces.find(wanted)?.trace_id}`));

  await open((trace) => trace.recovered_by === "fallback" && trace.attempts.length === 3);
  await expect(page.getByText("scripted replies, no model")).toBeVisible();
  await expect(page.getByText("The model was shown the whole file.")).toBeVisible();
  await expect(page.getByRole("tablist", { name: "Attempts, in order" }).getByRole("tab")).toHaveText([
    /First reply v3.*ERR_EDIT_BEFORE_NOT_FOUND/,
    /Repair v3.*ERR_EDIT_BEFORE_NOT_FOUND/,
    /Fallback v2/,
  ]);
  await expect(region(page, "Fields").getByRole("link", { name: '["v3","v2"]' })).toBeVisible();
  await expect(region(page, "Events")).toContainText(/PROTOCOL_FALLBACK\s*from=v3 to=v2/);
  await expect(region(page, "Changes").locator(".monaco-diff-editor")).toContainText("250");
  await expect(region(page, "JSON").locator(".view-lines")).toContainText('"trace_id"');
  await expect(page.getByRole("link", { name: "Open session" })).toBeVisible();
  await expectAccessible(page);

  const attempts = region(page, "Attempts");
  await page.getByRole("tab", { name: /Repair v3/ }).click();
  await page.getByRole("tab", { name: "Prompt" }).click();
  await expect(attempts.locator(".view-lines")).toContainText("SYSTEM");
  await page.getByRole("tab", { name: "Raw reply" }).click();
  await expect(attempts.locator(".view-lines")).toContainText("INITIAL_DELAY_MS");
  await page.getByRole("tab", { name: "Against the attempt before" }).click();
  await expect(page).toHaveURL(/attempt=2&tab=diff/);
  await page.reload();
  await expect(attempts.locator(".editor.original")).toContainText("200");
  await expect(attempts.locator(".editor.modified")).toContainText("INITIAL_DELAY_MS");

  await open((trace) => trace.outcome === "rolled_back");
  await expect(region(page, "The check's output")).toContainText("timeoutMs");

  await open((trace) => trace.online_trace_id);
  await page.getByRole("link", { name: "Research used" }).click();
  await expect(region(page, "Answer")).toContainText("full jitter");
  await expect(page.getByRole("list", { name: "Sources" }).getByRole("link")).toHaveCount(1);
});

test("a papa-yu trace shows its edits and the code's cure, and markup is text", async ({ page, startApp }) => {
  const markup = '<img src="x" id="injected"><script>alert(1)</script>';
  const file = `<p>${markup}</p>\n`;
  const app = await startApp({ files: { "page.html": file } });
  fs.cpSync(path.join(ROOT, "lib/traces/fixtures/papa-yu"), app.path(".papa-yu/traces"), { recursive: true });
  const edit = { anchor: "<p>", before: markup.replace("alert", "alarm"), after: "gone" };
  const reply = { summary: markup, actions: [editAction([edit], file, "page.html")] };
  const error = `ERR_EDIT_AMBIGUOUS: ${markup}`;
  app.write(".papa-yu/traces/é 1.json", JSON.stringify({ error, validated_json: JSON.stringify(reply) }));

  await page.goto(app.link("/traces/é 1"));
  await expect(page.getByText("not replayable")).toBeVisible();
  await expect(page.getByText("until it is unique")).toBeVisible();
  await expect(page.getByRole("list", { name: "Actions" })).toContainText(edit.before);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(markup);
  await expect(page.locator("#injected")).toHaveCount(0);
  await expectAccessible(page);

  await page.goto(await traceOf(app, reply));
  await expect(region(page, /against the nearest real text/)).toContainText(markup);
  await expect(region(page, "The file as it was then").locator(".view-lines")).toContainText("<script>");
  await expect(page.locator("#injected")).toHaveCount(0);

  for (const name of fs.readdirSync(path.join(ROOT, "lib/traces/fixtures/papa-yu"))) {
    const response = await app.fetch(`/traces/${path.basename(name, ".json")}`);
    expect(await response.text(), name).toContain("Written by papa-yu");
  }
});

test("explains a trace that lacks its texts, can't be read or is not there", async ({
  page,
  startApp,
  allowConsoleError,
}) => {
  allowConsoleError(NOT_FOUND);
  const app = await startApp({ files: { "box.js": SOURCE, ".papa-yu/traces/cut.json": '{"format": 1, "tra' } });
  await page.goto(await traceOf(app, [editAction([AMBIGUOUS])], { PAPAYU_TRACE_RAW: "0" }));
  await expect(page.getByText("Recorded with PAPAYU_TRACE_RAW=0")).toBeVisible();
  await expect(region(page, "Attempts")).toContainText("repeated");

  const failed = await traceOf(app, [editAction([AMBIGUOUS])]);
  const applied = await traceOf(app, [editAction([{ ...AMBIGUOUS, occurrence: 2 }])]);
  fs.rmSync(app.path(".papa-yu/objects"), { recursive: true });
  await page.goto(failed);
  await expect(page.getByText("The file as it was then can't be shown")).toBeVisible();
  await page.goto(applied.replace(/-[0-9a-f]{12}\?/, "?"));
  await expect(region(page, "Changes").locator(".view-lines")).toContainText(/\+\s+if.*NaN/);

  await page.goto(app.link("/traces/cut"));
  await expect(page.getByText("The file is not valid JSON")).toBeVisible();
  expect((await page.goto(app.link("/traces/no-such-trace")))?.status()).toBe(404);
  await expect(page.getByText("No trace in this workspace has that id")).toBeVisible();
});
