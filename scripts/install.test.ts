import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { satisfiesLockFile } from "./install.mjs";

const packages = {
  "": { version: "0.1.0" },
  "node_modules/a": { version: "1.0.0" },
  "node_modules/a/node_modules/b": { version: "2.0.0" },
  "node_modules/other-platform": { version: "3.0.0", optional: true },
};

test.each([
  ["nothing installed", {}, false],
  ["a nested package missing", { a: "1.0.0" }, false],
  ["an old version", { a: "0.9.0", "a/node_modules/b": "2.0.0" }, false],
  ["all but another platform's package", { a: "1.0.0", "a/node_modules/b": "2.0.0" }, true],
])("with %s", (_, installed, satisfied) => {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "papayu-install-"));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  fs.writeFileSync(path.join(root, "package-lock.json"), JSON.stringify({ packages }));
  for (const [name, version] of Object.entries(installed)) {
    fs.mkdirSync(path.join(root, "node_modules", name), { recursive: true });
    fs.writeFileSync(path.join(root, "node_modules", name, "package.json"), JSON.stringify({ version }));
  }
  expect(satisfiesLockFile(root)).toBe(satisfied);
});
