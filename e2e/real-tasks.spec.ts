// Tasks on a copy of undici, with the default settings. Each ends by running the changed package.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import type { Page } from "@playwright/test";
import type { StandInModel } from "../lib/model/testing/stand-in-model";
import { planReply } from "../lib/run/testing/replies";
import { answerFromPrompts, editOf, filesIn, type SeenFile } from "./support/prompt-reader";
import { ROOT, type ServedApp } from "./support/served-app";
import { applyPreview, button, everythingIn, lastStep, press, preview, say, test, traceOf } from "./support/session";
import { expect, expectAccessible } from "./support/test";

const copyPackage = (app: ServedApp) =>
  fs.cpSync(path.join(ROOT, "node_modules/undici"), app.path(""), { recursive: true });

const evaluate = (app: ServedApp, code: string) =>
  execFileSync(process.execPath, ["-p", `const undici = require("./"); ${code}`], {
    cwd: app.workspace,
    encoding: "utf8",
  });

async function planAndPreview(page: Page, model: StandInModel, request: string) {
  await say(page, request);
  await press(page, "OK");
  await expect(preview(page)).toBeVisible();
  const prompts = model.requests.map(({ prompt }) => prompt);
  console.log(`Characters in each prompt: ${prompts.map(({ length }) => length).join(", ")}`);
  expect(prompts.length).toBeLessThanOrEqual(3);
  expect(prompts[0].length).toBeLessThan(60_000);
  for (const [index, prompt] of prompts.slice(1).entries()) expect(prompt.startsWith(prompts[index])).toBe(true);
}

test("a bug is fixed from its symptom alone", async ({ page, model, openWithModel }) => {
  const file = "lib/web/cookies/util.js";
  const [right, wrong] = ["getUTCMonth()]", "getUTCMonth() + 1]"];
  const app = await openWithModel({
    files: {},
    prepare: (served) => {
      copyPackage(served);
      served.write(file, served.read(file).replace(right, wrong));
    },
  });
  const cookie = `const headers = new undici.Headers();
    undici.setCookie(headers, { name: "a", value: "b", expires: new Date("2030-03-05") }); headers.get("set-cookie")`;
  expect(evaluate(app, cookie)).toContain("05 Apr 2030");

  const faulty = (files: SeenFile[]) => files.filter(({ lines }) => lines.some((line) => line.includes(wrong)));
  answerFromPrompts(model, {
    query: (files) => (faulty(files).length > 0 ? null : "Month"),
    actions: (files) => faulty(files).map((seen) => editOf(seen, [{ anchor: wrong, before: wrong, after: right }])),
  });
  await planAndPreview(page, model, "A cookie that should expire in March is sent with an expiry date in April.");
  expect(model.requests[0].prompt).toContain(`FILE[${file}]`);
  await applyPreview(page);
  expect(evaluate(app, cookie)).toContain("05 Mar 2030");
});

test("a function is renamed across eleven large files", async ({ page, model, openWithModel }) => {
  const [before, after] = ["argumentLengthCheck", "requireArguments"];
  const app = await openWithModel({ files: {}, prepare: copyPackage });
  const sources = () => everythingIn(app.path("lib")) + everythingIn(app.path("types"));
  const original = sources();
  answerFromPrompts(model, {
    query: () => before,
    actions: (files) =>
      files
        .filter(({ lines }) => lines.some((line) => line.includes(before)))
        .map((seen) => editOf(seen, [{ before, after, replace_all: true }])),
  });
  await planAndPreview(page, model, `Rename ${before} to ${after}`);
  await expect(preview(page)).toContainText(/replaced in \d+ places/);
  await applyPreview(page);

  const { files } = await traceOf(app, lastStep(page));
  expect(files.filter(({ bytes_before }) => (bytes_before ?? 0) > 8192).length).toBeGreaterThanOrEqual(11);
  expect(sources() === original.replaceAll(before, after)).toBe(true);
  expect(evaluate(app, "try { new undici.Headers().get() } catch (error) { error.message }")).toContain("1 argument");
});

test("a module is moved, with its imports", async ({ page, model, openWithModel }) => {
  const [from, to] = ["lib/core/connect.js", "lib/net/connector.js"];
  const app = await openWithModel({ files: {}, prepare: copyPackage });
  const moved = (file: string) => (file === from ? to : file);
  const importEdits = ({ path: file, lines }: SeenFile) =>
    [...new Set(lines)].flatMap((line) => {
      const [before, name] = /require\('(\.[^']*)'\)/.exec(line) ?? [];
      if (!before) return [];
      const target = path.posix.join(path.posix.dirname(file), name).replace(/(\.js)?$/, ".js");
      if (file !== from && target !== from) return [];
      const relative = path.posix.relative(path.posix.dirname(moved(file)), moved(target));
      return [{ anchor: line, before, after: `require('${relative.startsWith(".") ? "" : "./"}${relative}')` }];
    });
  answerFromPrompts(model, {
    query: () => "/connect",
    actions: (files) => [
      { kind: "MOVE_FILE", path: from, to },
      ...files.map((seen) => editOf(seen, importEdits(seen))).filter(({ edits }) => edits.length > 0),
    ],
  });
  await planAndPreview(page, model, `Move ${from} to ${to}`);
  await applyPreview(page);

  expect(fs.existsSync(app.path(from))).toBe(false);
  expect(everythingIn(app.path("lib"))).not.toContain("core/connect");
  expect(evaluate(app, `String(undici.buildConnector === require("./${to}"))`)).toBe("true\n");
});

const COOKIE_TEST = `const assert = require("node:assert");
const { Headers, setCookie, parseCookie } = require("./");
const headers = new Headers();
setCookie(headers, { name: "a", value: "b", expires: new Date("2030-03-05") });
assert.match(headers.get("set-cookie"), /05 Mar 2030/, "the month is wrong");
assert.equal(parseCookie("a=b; SameSite=Lax").sameSite, "Lax", "the enforcement is wrong");
`;

test("failing tests are fixed from one message and one click", async ({ page, model, openWithModel }) => {
  // The second fault shows only once the first is mended, so it takes two tries.
  const faults = [
    {
      file: "util.js",
      says: "the month is wrong",
      query: "Month",
      right: "getUTCMonth()]",
      wrong: "getUTCMonth() + 1]",
    },
    {
      file: "parse.js",
      says: "the enforcement is wrong",
      query: "sameSite",
      right: "sameSite = 'Lax'",
      wrong: "sameSite = 'Lux'",
    },
  ];
  const app = await openWithModel({
    files: { "cookie.test.js": COOKIE_TEST },
    env: { PAPAYU_CHECK_COMMAND: "node cookie.test.js" },
    prepare: (served) => {
      copyPackage(served);
      for (const { file, right, wrong } of faults) {
        served.write(`lib/web/cookies/${file}`, served.read(`lib/web/cookies/${file}`).replace(right, wrong));
      }
    },
  });
  const faultIn = (prompt: string) => faults.findLast(({ says }) => prompt.includes(`[ERR_ASSERTION]: ${says}`));
  answerFromPrompts(model, {
    needsCheck: true,
    query: (_, prompt) => faultIn(prompt).query,
    actions: (files, prompt) => {
      const { wrong, right } = faultIn(prompt);
      const faulty = files.filter(({ lines }) => lines.some((line) => line.includes(wrong)));
      return faulty.map((seen) => editOf(seen, [{ anchor: wrong, before: wrong, after: right }]));
    },
  });
  await say(page, "The tests fail, fix it");
  await expect(lastStep(page)).toContainText("It runs code that you have not read.");
  await expectAccessible(page);
  await press(page, "Keep trying");
  await expect(lastStep(page)).toContainText("Applied to 2 files.", { timeout: 60_000 });
  await expect(page.getByText("The check exited with 1, so the change was rolled back.")).toHaveCount(1);
  expect(evaluate(app, `require("./cookie.test.js"); "passes"`)).toBe("passes\n");
  // The repair sent one file, and the write had both.
  expect((await traceOf(app, lastStep(page))).validated_json.actions).toHaveLength(1);
});

test("a folder is renamed, with nothing left behind", async ({ page, model, openWithModel }) => {
  const [before, after] = ["web/cookies", "web/cookie-jar"];
  const app = await openWithModel({ files: { [`lib/${before}/.hidden`]: "x\n" }, prepare: copyPackage });
  const names = fs.readdirSync(app.path(`lib/${before}`));
  answerFromPrompts(model, {
    query: () => before,
    actions: (files) => [
      { kind: "MOVE_FILE", path: `lib/${before}`, to: `lib/${after}` },
      ...files
        .filter(({ lines }) => lines.some((line) => line.includes(before)))
        .map((seen) => editOf(seen, [{ before, after, replace_all: true }])),
    ],
  });
  await planAndPreview(page, model, `Rename the folder lib/${before} to lib/${after}`);
  await applyPreview(page);
  expect([fs.existsSync(app.path(`lib/${before}`)), fs.readdirSync(app.path(`lib/${after}`))]).toEqual([false, names]);
  expect(evaluate(app, `undici.parseCookie("a=b").value`)).toBe("b\n");
});

test("a hand edit survives a question, a follow-up on its very line, and a new tab", async ({
  page,
  context,
  model,
  openWithModel,
}) => {
  const file = "lib/web/cookies/constants.js";
  const app = await openWithModel({ files: {}, prepare: copyPackage });
  const original = app.read(file);
  const replacing = (before: string, after: string) => (request) => {
    const seen = filesIn(request.prompt).find(({ path }) => path === file);
    const anchor = seen.lines.find((line) => line.startsWith("const") && line.includes(before));
    return JSON.stringify({
      actions: [editOf(seen, [{ anchor, before: anchor, after: anchor.replace(before, after) }])],
      summary: "Done.",
    });
  };
  model.reply(replacing("1024", "2048"), planReply("It bounds an attribute."), replacing("2048", "512"));
  const newText = (tab: Page) => preview(tab).locator(".editor.modified:visible").first();

  await say(page, `apply: double the limit on an attribute's size in ${file}`);
  await press(page, "Edit the result");
  await page.keyboard.press("End");
  await page.keyboard.type(" // agreed with ops");
  await say(page, "what is that limit for?");
  await expect(lastStep(page)).toContainText("It bounds an attribute.");
  await expect(newText(page)).toContainText(/2048\s\/\/\sagreed\swith\sops/);

  // The draft's own run has ended by now, and the typing goes on unbroken all the same.
  await press(page, "Edit the result");
  await page.keyboard.press("End");
  await page.keyboard.press("Enter");
  await page.keyboard.type("// see the");
  await expect(preview(page)).toContainText("Preview of 1 file+2−1");
  await page.keyboard.type(" ticket");
  await expect(button(page, "Apply")).toBeEnabled();

  const tab = await context.newPage();
  await tab.goto(page.url());
  await page.close();
  await expect(newText(tab)).toContainText(/see\sthe\sticket/);
  await say(tab, "apply: halve it instead");
  await tab.getByRole("radio", { name: "Last turn" }).click();
  await expect(preview(tab).locator(".editor.original:visible")).toContainText(/2048\s\/\/\sagreed/);
  await applyPreview(tab);
  expect(app.read(file)).toBe(original.replace("= 1024", "= 512 // agreed with ops\n// see the ticket"));
});
