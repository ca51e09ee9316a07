import { expect, test } from "vitest";
import { planReply, requestReply } from "../../run/testing/replies";
import { converse } from "../testing/conversation";
import { scratchHost } from "../testing/scratch";
import { gatherContext } from "./gather-context";

const FILES = {
  "src/retry.ts": "retry\n",
  "app/[id]/page.tsx": "page\n",
  "док/мой файл.md": "текст\n",
  "pkg/tool.py": "tool\n",
  Makefile: "all:\n",
  "node_modules/dep/index.js": "dep\n",
  "dist/out.js": "out\n",
  ".gitignore": "token\n",
  token: "secret\n",
  "main/Shop.java": "class Shop {}\n",
  "venv/lib/site-packages/dep.py": "dep\n",
};

test.each([
  ["fix the count in src/retry.ts.", ["src/retry.ts"]],
  ["see `retry.ts`, and (app/[id]/page.tsx)", ["src/retry.ts", "app/[id]/page.tsx"]],
  ["исправь док/мой файл.md и Makefile", ["док/мой файл.md", "Makefile"]],
  ["look at src\\retry.ts", ["src/retry.ts"]],
  ["at run (/srv/app/src/retry.ts:40:7)\n at x (ROOT/node_modules/dep/index.js:1:1)", ["src/retry.ts"]],
  ['  File "ROOT/pkg/tool.py", line 40, in main', ["pkg/tool.py"]],
  ["\tat com.acme.Shop.total(Shop.java:40)", ["main/Shop.java"]],
  ["retry@http://localhost:5173/src/retry.ts:40:7", ["src/retry.ts"]],
  ["from pkg/tool.py:40:in 'main'", ["pkg/tool.py"]],
  ["src/retry.ts:40:const tries", ["src/retry.ts"]],
  ["src/retry.ts(40,7): error TS2304", ["src/retry.ts"]],
  ["change src/retry.ts:40-45", ["src/retry.ts"]],
  ["see [this](src/retry.ts#L40-L45) and [pkg/tool.py]", ["src/retry.ts", "pkg/tool.py"]],
  ["FAILED pkg/tool.py::test_main", ["pkg/tool.py"]],
  ['File "ROOT/venv/lib/site-packages/dep.py", line 7, in load', []],
  ["change dist/out.js", ["dist/out.js"]],
  ["refresh the token", []],
  ["refresh ./token", ["token"]],
  ["add other/retry.ts, e.g. for version 1.2", []],
])("%j names %j", async (message, paths) => {
  const host = scratchHost(FILES, { context_auto_files: 0 });
  const goal = message.replace("ROOT", host.workspace.root);
  const { context } = await gatherContext(host, { goal, picks: [], earlier: [], research: null });
  expect(context.files.map(({ path }) => path).sort()).toEqual(paths.toSorted());
  if (message.includes("40")) expect(context.files[0]?.ranges).toEqual([{ start: 10, end: 70 }]);
});

test("a picked file may be given by its whole path, if that lies in the workspace", async () => {
  const host = scratchHost({ ...FILES, ".env": "KEY=1\n" });
  const picks = ["src/retry.ts", ".env", "../home/token"].map((name) => `${host.workspace.root}/${name}`);
  const { context } = await gatherContext(host, { goal: "", picks, earlier: [], research: null });
  expect(context.files.map(({ path }) => path)).toEqual(["src/retry.ts"]);
  expect(context.withheld.map(({ reason }) => reason).join()).toMatch(/protected.*inside the workspace/);
});

test("protected, binary and ignored files are never sent or searched, and both sides are told why", async () => {
  const chat = await converse({
    ".env": "needle=SECRET1\n",
    "old.txt": Buffer.from("needle \xe9 SECRET2\n", "latin1"),
    ".gitignore": "local.json\n",
    "local.json": "needle SECRET3\n",
    "AGENTS.md": "Use tabs.\n",
    "open.txt": "a needle in the open\n",
  });
  chat.model.reply(
    requestReply(
      { type: "read_file", path: "local.json" },
      { type: "read_file", path: "../home/settings.json" },
      { type: "search", query: "needle" },
      { type: "logs", source: "check" },
      { type: "env" },
    ),
    planReply(),
  );
  const [step] = (await chat.say("compare .env with old.txt")).steps;
  expect(chat.prompt()).not.toContain("SECRET");
  for (const text of [
    "Use tabs.",
    "open.txt:1: a needle in the open",
    "No check has been run",
    "ENVIRONMENT:",
    "NOT_SENT[.env]",
  ]) {
    expect(chat.prompt()).toContain(text);
  }
  expect(step?.type === "run" && step.context?.left_out).toEqual([
    { what: ".env", reason: expect.stringContaining("protected") },
    { what: "old.txt", reason: expect.stringContaining("not UTF-8") },
    { what: "local.json", reason: expect.stringContaining("git-ignored"), may_send: true },
    { what: "../home/settings.json", reason: expect.stringContaining("inside the workspace") },
  ]);
});

test("a range of a file that was cut is sent when the model asks for it", async () => {
  const big = Array.from({ length: 9000 }, (_, n) => `value_${n + 1} = ${n * 7919};`).join("\n");
  const chat = await converse({ "big.txt": big }, { context_max_total_chars: 20_000 });
  chat.model.reply(requestReply({ type: "read_file", path: "big.txt", start_line: 7000, end_line: 7010 }), planReply());
  await chat.say("tidy big.txt");
  expect(chat.prompt(0)).not.toContain("value_7005 ");
  expect(chat.prompt(1)).toContain("value_7005 ");
  expect(chat.stderr()).toContain("CONTEXT_DIET_APPLIED");
});
