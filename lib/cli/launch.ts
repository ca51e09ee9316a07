#!/usr/bin/env node
// The `papayu` command. Agents call `apply` for every edit, and most of its time would go on compiling it. So it is
// also built as one script, with the bytecode of a trial run beside it. Another version of V8 ignores that bytecode.

// Importing these would make Node load everything that they export lazily.
const { readFileSync } = process.getBuiltinModule("node:fs");
const { createRequire } = process.getBuiltinModule("node:module");
const { Script } = process.getBuiltinModule("node:vm");

const beside = (name: string): URL => new URL(name, import.meta.url);

if (process.argv[2] === "apply") {
  const source = beside("apply.js");
  const cachedData = readFileSync(beside("apply.bytecode"));
  const script = new Script(readFileSync(source, "utf8"), { filename: source.href, cachedData });
  script.runInThisContext()(createRequire(source), source.href);
} else {
  await import(beside("main.js").href);
}

export {};
