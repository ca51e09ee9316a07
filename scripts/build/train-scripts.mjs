// Runs the launcher's scripts on a scratch repository, and keeps the bytecode of every function that this called.
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

/** One file for each kind of parser. */
const FILES = {
  "a.ts": "const tries = 3;\nfunction run() {}\n",
  "a.py": "def run():\n    tries = 3\n",
  "a.json": '{\n  "tries": 3\n}\n',
  "a.yml": "run:\n  tries: 3\n",
};

/** The file finder's thread starts as the launcher starts a command. */
const START_FINDER = `const fs = require("node:fs");
const { Script } = require("node:vm");
const [source, bytecode] = [".js", ".bytecode"].map((ending) => __filename.replace(/\\.cjs$/, ending));
const url = require("node:url").pathToFileURL(source).href;
const script = new Script(fs.readFileSync(source, "utf8"), { filename: url, cachedData: fs.readFileSync(bytecode) });
script.runInThisContext()(require, url);
`;

/** Only a thread itself has its bytecode. In the trial, it writes that before each answer. */
const KEEP_FINDER_BYTECODE = `const { parentPort } = require("node:worker_threads");
const answer = parentPort.postMessage.bind(parentPort);
parentPort.postMessage = (message) => {
  fs.writeFileSync(bytecode, script.createCachedData());
  answer(message);
};
`;

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "papayu-build-"));
const [workspace, reply] = [path.join(scratch, "workspace"), path.join(scratch, "reply.json")];
fs.mkdirSync(path.join(workspace, ".git"), { recursive: true });
fs.writeFileSync(path.join(workspace, ".git/HEAD"), "ref: refs/heads/main\n");
fs.writeFileSync(path.join(workspace, ".gitignore"), "*.log\n/out/\n");

// The builder's own settings, such as a check command, must play no part.
for (const name of Object.keys(process.env)) if (name.startsWith("PAPAYU_")) delete process.env[name];
Object.assign(process.env, { HOME: scratch, PAPAYU_HOME: path.join(scratch, "home") });

/** @type {Map<string, Script>} */
const scripts = new Map();

/**
 * @param {string} name
 * @returns {typeof import("../../lib/cli/commands/hook")} The hook's script alone has exports.
 */
function runScript(name) {
  const source = pathToFileURL(`dist/${name}.js`);
  const script = scripts.get(name) ?? new Script(fs.readFileSync(source, "utf8"), { filename: `${name}.js` });
  scripts.set(name, script);
  return script.runInThisContext()(createRequire(source), source.href);
}

/**
 * @param {string} name
 * @returns {void}
 */
function keepBytecode(name) {
  // V8 takes bytecode only under the flags that it was made with, and lib/damage/load-parsers.ts leaves this one off.
  setFlagsFromString("--wasm-tier-up");
  fs.writeFileSync(`dist/${name}.bytecode`, scripts.get(name)?.createCachedData() ?? "");
}

/**
 * Runs a command of one script in this process, and waits until it is done.
 * @param {string} name
 * @param {string[]} words
 * @returns {Promise<void>}
 */
async function train(name, ...words) {
  process.argv.splice(2, process.argv.length, ...words, "-C", workspace);
  runScript(name);
  // After a command that never waits, Node would exit with no further "beforeExit".
  setImmediate(() => {});
  await once(process, "beforeExit");
  keepBytecode(name);
}

/**
 * Writes the files afresh, and gives a reply with one action on each.
 * @param {(text: string) => object} actionOn
 * @returns {string}
 */
function replyForAll(actionOn) {
  const actions = Object.entries(FILES).map(([name, content]) => {
    fs.writeFileSync(path.join(workspace, name), content);
    return { path: name, base_sha256: createHash("sha256").update(content).digest("hex"), ...actionOn(content) };
  });
  return JSON.stringify({ actions, summary: "Try more often." });
}

const edit = (before = "3") => ({ kind: "EDIT_FILE", edits: [{ anchor: "tries", before, after: "5" }] });
const patch = (content = "") => ({ kind: "PATCH_FILE", patch: `@@ -1 +1,2 @@\n ${content.split("\n")[0]}\n+\n` });

// The later runs also read the history that the first left, and the miss gives the report something to say.
for (const actionOn of [() => edit(), patch, () => edit("tries = 4")]) {
  fs.writeFileSync(reply, replyForAll(actionOn));
  await train("apply", "apply", reply);
}

const content = replyForAll(() => edit());
const model = createServer((_request, response) => {
  const choices = [{ delta: { content }, finish_reason: "stop" }];
  response.writeHead(200, { "content-type": "text/event-stream", connection: "close" });
  response.end(`data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`);
});
// Where a build may not listen, `run` ends early for want of a model.
await once(model.listen(0, "127.0.0.1").unref(), "listening").catch(() => {});
const address = /** @type {import("node:net").AddressInfo | null} */ (model.address());
if (address) process.env.PAPAYU_LLM_API_URL = `http://127.0.0.1:${address.port}/v1`;
Object.assign(process.env, { PAPAYU_LLM_MODEL: "scripted", no_proxy: "*" });
fs.writeFileSync("dist/file-finder.bytecode", "");
fs.writeFileSync("dist/file-finder.cjs", START_FINDER + KEEP_FINDER_BYTECODE);
await train("run", "run", "apply: raise the tries in a.ts", "--yes");
fs.writeFileSync("dist/file-finder.cjs", START_FINDER);

for (const command of ["traces", "report", "sessions"]) await train("inspect", command);

// One turn of an agent, with an edit that misses and one that breaks its file. The build may run inside a real one.
process.env.CLAUDE_PROJECT_DIR = workspace;
const { printAnswer } = runScript("hook");
const hook = (hook_event_name = "", fields = {}) =>
  printAnswer("claude-code", () => JSON.stringify({ hook_event_name, cwd: workspace, session_id: "trial", ...fields }));
const file_path = path.join(workspace, "a.ts");
hook("UserPromptSubmit");
for (const [old_string = "", tool_response] of [
  ["run () {}", "<tool_use_error>String to replace not found in file."],
  ["run() {}", "The file has been updated."],
]) {
  const call = {
    tool_name: "Edit",
    tool_use_id: old_string,
    tool_input: { file_path, old_string, new_string: "run() {" },
  };
  hook("PreToolUse", call);
  fs.writeFileSync(file_path, fs.readFileSync(file_path, "utf8").replace(old_string, call.tool_input.new_string));
  hook("PostToolBatch", { tool_calls: [{ ...call, tool_response }] });
}
hook("Stop");
keepBytecode("hook");

fs.rmSync(scratch, { recursive: true, force: true });
// A trial that was refused only leaves less bytecode; the tests are what find a broken command.
process.exitCode = 0;
