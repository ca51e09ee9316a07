// Three tasks on a copy of undici, with the default settings. Each ends by running the changed package.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import type { Page } from "@playwright/test";
import type { StandInModel } from "../lib/model/testing/stand-in-model";
import { answerFromPrompts, editOf, type SeenFile } from "./support/prompt-reader";
import { ROOT, type ServedApp } from "./support/served-app";
import { applyPreview, everythingIn, lastStep, press, preview, say, test, traceOf } from "./support/session";
import { expect } from "./support/test";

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
