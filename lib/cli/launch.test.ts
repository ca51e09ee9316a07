import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { scratchFolder } from "../workspace/testing/scratch";
import { COMMAND } from "./testing/papayu";

const LINES = Array.from({ length: 100_000 }, (_, at) => `line ${at}\n`);

/** Previews a new file whose diff is more than a pipe holds. */
function previewLargeFile() {
  const child = spawn(process.execPath, [COMMAND, "apply", "-", "--dry-run", "-C", scratchFolder()], {
    env: { NODE_ENV: "test", PAPAYU_HOME: scratchFolder() },
  });
  child.stdin.end(JSON.stringify([{ kind: "CREATE_FILE", path: "a.txt", content: LINES.join("") }]));
  return child;
}

test("output that fills a pipe arrives whole and in order", async () => {
  const { stdout } = previewLargeFile();
  await once(stdout, "readable");
  expect((await text(stdout)).includes(`+${LINES.join("+")}\nPreviewed.`)).toBe(true);
});

test("a reader that leaves early does not fail the command", async () => {
  const child = previewLargeFile();
  await once(child.stdout, "readable");
  child.stdout.destroy();
  expect(await once(child, "exit")).toEqual([0, null]);
});
