import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { Thread } from "./thread";

const TASKS = `import { serveTasks } from "./thread";
  let count = 0;
  serveTasks({
    count: () => ++count,
    later: (value, ms) => new Promise((resolve) => setTimeout(resolve, ms, value)),
    refuse: () => { throw Object.assign(new Error("It is full."), { code: "ENOSPC" }); },
    exit: () => process.exit(),
  });`;

test("a thread answers each caller, passes on errors with their codes, and starts again after it has ended", async () => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "papayu-thread-"));
  const outfile = path.join(folder, "tasks.mjs");
  const stdin = { contents: TASKS, resolveDir: import.meta.dirname };
  buildSync({ stdin, outfile, bundle: true, platform: "node", format: "esm" });
  const thread = new Thread(outfile);
  onTestFinished(() => {
    thread.stop();
    fs.rmSync(folder, { recursive: true });
  });

  const answers = [thread.run("later", ["slow", 30]), thread.run("later", ["quick", 0]), thread.run("count", [])];
  expect(await Promise.all(answers)).toEqual(["slow", "quick", 1]);
  await expect(thread.run("refuse", [])).rejects.toMatchObject({ message: "It is full.", code: "ENOSPC" });
  await expect(thread.run("later", [0, 60_000], AbortSignal.timeout(1))).rejects.toMatchObject({
    name: "TimeoutError",
  });
  expect(await thread.run("count", [])).toBe(2);

  const lost = await Promise.allSettled([thread.run("later", [0, 60_000]), thread.run("exit", [])]);
  expect(lost.map(({ status }) => status)).toEqual(["rejected", "rejected"]);
  expect(await thread.run("count", [])).toBe(1);
  thread.stop();
  expect(await thread.run("count", [])).toBe(1);
  await expect(new Thread(path.join(folder, "missing.js")).run("count", [])).rejects.toThrow("missing.js");
});
