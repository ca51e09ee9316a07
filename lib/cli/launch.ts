#!/usr/bin/env node
// The `papayu` command. Most of a short command's time would go on loading and compiling its code. So each that people
// and agents wait for is also built as one script, with the bytecode of a trial run beside it. Another version of V8
// ignores that bytecode. This file is built as CommonJS, which Node starts sooner than a module.
import { fstatSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";

/** The build fills this in from the table of agents. See `payloadFilters`. */
declare const PAYLOAD_FILTERS: { answer: string; command: string };

/** The build fills this in too: the script that each such command is in. */
declare const SCRIPT_OF_COMMAND: Record<string, string>;

let commandAt = 2;
while (process.argv[commandAt]?.startsWith("-")) commandAt += process.argv[commandAt] === "-C" ? 2 : 1;
const scriptName = Object.entries(SCRIPT_OF_COMMAND).find(([command]) => command === process.argv[commandAt])?.[1];

const beside = (name: string): URL => new URL(name, pathToFileURL(__filename));

function runScript<Exports>(name: string): Exports {
  const source = beside(`${name}.js`);
  const cachedData = readFileSync(beside(`${name}.bytecode`));
  const script = new Script(readFileSync(source, "utf8"), { filename: source.href, cachedData });
  // Once nothing is left to do, there is no need to wait while Node takes its heap apart.
  process.once("beforeExit", () => process.exit());
  return script.runInThisContext()(require, source.href);
}

// A hook must never break its agent, and keeps its own faults to itself.
if (process.platform === "win32" && process.arch === "arm64" && process.argv[2] !== "hook") {
  const advice = "Install the x64 build of Node, which Windows on ARM runs too, and then papayu-web again; or use WSL.";
  process.stderr.write(`ERR_BAD_SETTING: papayu-web's SQLite, libsql, has no build for Windows on ARM64. ${advice}\n`);
  process.exitCode = 2;
} else if (scriptName) {
  runScript(scriptName);
} else if (
  process.argv.length === 4 &&
  /^hook \w/.test(process.argv.slice(2).join(" ")) &&
  !fstatSync(0).isCharacterDevice()
) {
  // An agent runs its hook after every call, and waits. No fault of ours may show there: see commands/hook.ts.
  try {
    const payload = readFileSync(0, "utf8");
    if (new RegExp(PAYLOAD_FILTERS.answer).test(payload)) {
      runScript<typeof import("./commands/hook")>("hook").printAnswer(process.argv[3] ?? "", () => payload);
    } else if (new RegExp(PAYLOAD_FILTERS.command).test(payload)) {
      require("./journal.cjs").noteCommand(JSON.parse(payload));
    }
  } catch {}
} else {
  void import(beside("main.mjs").href);
}
