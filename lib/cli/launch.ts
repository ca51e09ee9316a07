#!/usr/bin/env node
// The `papayu` command. Agents call `apply` for every edit, and most of its time would go on compiling it. So it is
// also built as one script, with the bytecode of a trial run beside it. Another version of V8 ignores that bytecode.

// Importing these would make Node load everything that they export lazily.
const { readFileSync } = process.getBuiltinModule("node:fs");
const { createRequire } = process.getBuiltinModule("node:module");
const { Script } = process.getBuiltinModule("node:vm");

const beside = (name: string): URL => new URL(name, import.meta.url);

// A hook must never break its agent, and keeps its own faults to itself.
if (process.platform === "win32" && process.arch === "arm64" && process.argv[2] !== "hook") {
  const advice = "Install the x64 build of Node, which Windows on ARM runs too, and then papayu-web again; or use WSL.";
  process.stderr.write(`ERR_BAD_SETTING: papayu-web's SQLite, libsql, has no build for Windows on ARM64. ${advice}\n`);
  process.exitCode = 2;
} else if (process.argv[2] === "apply") {
  const source = beside("apply.js");
  const cachedData = readFileSync(beside("apply.bytecode"));
  const script = new Script(readFileSync(source, "utf8"), { filename: source.href, cachedData });
  script.runInThisContext()(createRequire(source), source.href);
} else {
  await import(beside("main.js").href);
}

export {};
