// `npm run test:package [-- --git]`: installs the package outside the checkout, and uses it as a user would.
// It installs the tarball of `npm pack`, or with --git the last commit, by a git+file:// URL.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import { THREADS } from "./build/cli.mjs";
import { filesUnder } from "./build/hash-sources.mjs";
import { ROOT, runNpm } from "./run-program.mjs";

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "papayu-package-")));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));

const consumer = path.join(scratch, "consumer");
const installed = path.join(consumer, "node_modules/papayu-web");
const command = path.join(consumer, "node_modules/.bin/papayu");
const workspace = path.join(scratch, "my projé");
for (const name of Object.keys(process.env)) {
  if (name.startsWith("PAPAYU_")) delete process.env[name];
}
const env = { ...process.env, NO_COLOR: "1", HOME: scratch, PAPAYU_HOME: path.join(scratch, "home"), TMPDIR: scratch };

const BEFORE = "// Retries\nexport const retries = 3;\n";
const AFTER = "// Retries\nexport const retries = 5;\n";
const EDIT = { op: "replace", anchor: "// Retries", before: "retries = 3", after: "retries = 5" };
const ACTION = {
  kind: "EDIT_FILE",
  path: "retry.ts",
  base_sha256: createHash("sha256").update(BEFORE).digest("hex"),
  edits: [EDIT],
};
const REPLY = JSON.stringify({ summary: "Retry five times", actions: [ACTION] });

/** One for each parser, and a text that none of them takes. */
const EXTENSIONS = ["py", "ts", "json", "yml", "toml", "sh", "cs", "cpp", "go", "java", "php", "ps1", "rb", "rs"];
const BROKEN = "{ (\n<?php { (\n";
const NATIVE_MODULES = ["libsql", "koffi"];

/** @returns {void} */
function install() {
  let source = `git+${pathToFileURL(ROOT)}`;
  if (!process.argv.includes("--git")) {
    runNpm(["pack", "--loglevel=warn", "--pack-destination", scratch]);
    source = filesUnder(scratch)[0] ?? assert.fail("npm pack wrote no tarball");
    console.error(`The tarball is ${(fs.statSync(source).size / 1e6).toFixed(1)} MB.`);
  }
  fs.mkdirSync(consumer);
  fs.writeFileSync(path.join(consumer, "package.json"), '{ "private": true, "type": "module" }');
  runNpm(["install", "--prefer-offline", "--no-audit", "--no-fund", source], { cwd: consumer });
}

/**
 * Every file and folder of the installed package, with the time that it last changed.
 * @returns {string[]}
 */
function inventory() {
  const names = ["", ...fs.readdirSync(installed, { recursive: true, encoding: "utf8" })];
  return names.sort().map((name) => `${name} ${fs.lstatSync(path.join(installed, name)).ctimeMs}`);
}

/**
 * Runs the installed command, which must succeed, and gives what it printed.
 * @param {string[]} args
 * @param {string} [input]
 * @returns {string}
 */
function papayu(args, input) {
  return execFileSync(command, args, { cwd: workspace, env, input, encoding: "utf8", stdio: "pipe" });
}

/** @returns {string} The id of the trace that the commands left. */
function checkCommands() {
  const file = path.join(workspace, "retry.ts");
  fs.mkdirSync(workspace);
  fs.writeFileSync(file, BEFORE);
  const { trace_id: id } = JSON.parse(papayu(["apply", "-", "--json"], REPLY));
  assert.equal(fs.readFileSync(file, "utf8"), AFTER);
  assert.match(papayu(["show", id]), /retries = 5/);
  assert.equal(JSON.parse(papayu(["traces", "outcome:applied", "--json"])).total, 1);
  assert.equal(JSON.parse(papayu(["export", "--format", "jsonl"])).trace_id, id);
  assert.match(papayu(["report"]), /^#/);
  papayu(["golden", "save", id]);
  assert.equal(JSON.parse(papayu(["golden", "test", "--json"])).passed, 1);
  papayu(["undo"]);
  assert.equal(fs.readFileSync(file, "utf8"), BEFORE);
  papayu(["redo"]);
  assert.equal(fs.readFileSync(file, "utf8"), AFTER);
  return id;
}

/** @returns {void} */
function checkParsers() {
  const broken = EXTENSIONS.map((extension) => ({ kind: "CREATE_FILE", path: `a.${extension}`, content: BROKEN }));
  /** @type {{ damage: { kind: string, path: string }[] }} */
  const { damage } = JSON.parse(papayu(["apply", "-", "--json", "--dry-run", "--force"], JSON.stringify(broken)));
  // A parser that did not come along gives `unchecked`.
  assert.deepEqual(
    damage.map(({ kind, path }) => `${kind} ${path}`).sort(),
    broken.map(({ path }) => `syntax ${path}`).sort(),
  );
  assert.deepEqual(
    fs.readdirSync(path.join(installed, "dist/parsers")),
    fs.readdirSync(path.join(ROOT, "dist/parsers")),
  );
}

/**
 * Loads each native module as the package does. A write falls back on plain calls without some, and would not show it.
 * @returns {void}
 */
function checkNativeModules() {
  const program = NATIVE_MODULES.map((name) => `require("${name}");`).join("");
  execFileSync(process.execPath, ["--input-type=commonjs", "-e", program], { cwd: installed, env });
}

/**
 * Each plugin is whole, and its hook answers.
 * @returns {void}
 */
function checkPlugins() {
  const namesIn = (/** @type {string} */ folder) => filesUnder(folder).map((file) => path.relative(folder, file));
  assert.deepEqual(namesIn(path.join(installed, "dist/plugins")), namesIn(path.join(ROOT, "dist/plugins")));
  const { folder } = JSON.parse(papayu(["hook", "codex", "--setup", "--json"])).plugin;
  const tool_input = { command: "*** Begin Patch\n*** Update File: retry.ts\n@@\n-//  Retries\n+//\n*** End Patch" };
  const input = JSON.stringify({ cwd: workspace, hook_event_name: "PreToolUse", tool_name: "apply_patch", tool_input });
  const args = [path.join(folder, "papayu.cjs"), "hook", "codex"];
  assert.match(execFileSync(process.execPath, args, { env, input, encoding: "utf8" }), /cause: whitespace/);
}

/**
 * Starts each thread's script. Some only save time, so no page or command would show that they are missing.
 * @returns {Promise<void>}
 */
async function checkThreads() {
  for (const name of Object.keys(THREADS)) {
    const worker = new Worker(path.join(installed, "dist", `${name}.cjs`));
    // A script that has loaded answers even a task that it does not know.
    worker.postMessage({ id: 1, name: "none", given: [] });
    assert.equal((await once(worker, "message"))[0].id, 1, name);
    await worker.terminate();
  }
}

/** @returns {void} */
function checkLibrary() {
  const program = `import { findDamage, parseReply } from "papayu-web";
    import * as record from "papayu-web/record";
    const reply = parseReply(${JSON.stringify(REPLY)}, 3);
    console.log(reply.ok && reply.value.actions.length, Object.keys(record).length > 0, findDamage("a.go", null, "{").length);`;
  const compiler = path.join(ROOT, "node_modules/typescript/bin/tsc");
  const types = ["--types", "node", "--typeRoots", path.join(ROOT, "node_modules/@types")];
  fs.writeFileSync(path.join(consumer, "use.ts"), program);
  const options = { cwd: consumer, env, encoding: /** @type {const} */ ("utf8") };
  execFileSync(process.execPath, [compiler, "--strict", "--module", "nodenext", ...types, "use.ts"], options);
  assert.equal(execFileSync(process.execPath, ["use.js"], options), "1 true 1\n");
}

/**
 * Starts `papayu serve`, and checks that each page shows its text and that the assets which it names are there.
 * @param {string} folderOrDemo
 * @param {Record<string, string>} pages
 * @returns {Promise<void>}
 */
async function checkPages(folderOrDemo, pages) {
  const args = ["serve", folderOrDemo, "--port", "0", "--no-open"];
  const server = spawn(command, args, { cwd: scratch, env, stdio: ["ignore", "pipe", "inherit"] });
  // Before the scratch folder is removed, which a running server would write to again.
  process.prependListener("exit", () => server.kill());
  let link;
  for await (const line of createInterface(server.stdout)) {
    link = /http:\S+token=\S+/.exec(line)?.[0];
    if (link) break;
  }
  const { origin, searchParams } = new URL(link ?? assert.fail("The server printed no link."));
  /** @type {(route: string) => Promise<string>} */
  const get = async (route) => {
    const response = await fetch(origin + route, { headers: { authorization: `Bearer ${searchParams.get("token")}` } });
    assert.equal(response.status, 200, route);
    return response.text();
  };

  const assets = new Set(["/monaco/monaco.js", "/monaco/monaco.css", "/monaco/editor.worker.js", "/icon.svg"]);
  for (const [page, text] of Object.entries(pages)) {
    let html = await get(page);
    // The index fills in the background, and no page waits for it.
    for (const deadline = Date.now() + 30_000; !html.includes(text) && Date.now() < deadline; html = await get(page)) {
      await setTimeout(200);
    }
    assert.ok(html.includes(text), `${page} shows "${text}"`);
    for (const [asset] of html.matchAll(/\/_next\/static\/[^"\\]+\.(js|css)(?=")/g)) assets.add(asset);
  }
  for (const asset of assets) await get(asset);
  server.kill();
  assert.deepEqual(await once(server, "exit"), [0, null]);
}

install();
const asInstalled = inventory();
const traceId = checkCommands();
checkParsers();
checkNativeModules();
checkPlugins();
checkLibrary();
await checkThreads();
await checkPages("my projé", {
  "/": workspace,
  "/traces": traceId,
  [`/traces/${traceId}`]: "retry.ts",
  "/api/files?q=retries": "defines retries",
  "/overview": "Overview",
  "/goldens": "001_",
  "/settings": "Test connection",
});
await checkPages("--demo", { "/traces": "ERR_EDIT_AMBIGUOUS" });
const written = inventory().filter((entry) => !asInstalled.includes(entry));
assert.deepEqual(written, [], "Nothing may be written inside the installed package.");
console.error(
  "The installed package works: its commands, parsers, native modules and plugins, its library, its threads and its pages.",
);
