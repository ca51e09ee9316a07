import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { scratchHost } from "../../session/testing/scratch";
import { codex } from "../codex/agent";
import { recallFiles, rememberFiles, traceIdOfCall } from "./hook-memory";

const callOf = (call_id: string) => ({ agent: codex, session: "s", call_id, actions: [] });
const FILES = new Map([
  ["a.py", { before: "a\n", isExact: true }],
  ["new.py", { before: null, isExact: true }],
  [".env", { before: undefined, isExact: false, isProtected: true }],
]);

function rewriteState({ stateFolder }, from: string, to: string) {
  const folder = path.join(stateFolder, "hooks");
  for (const file of fs.readdirSync(folder).map((name) => path.join(folder, name))) {
    fs.writeFileSync(file, fs.readFileSync(file, "utf8").replaceAll(from, to));
  }
}

test("a call's files are recalled once, as they were", () => {
  const { workspace } = scratchHost({});
  rememberFiles(workspace, callOf("a"), FILES);
  expect(recallFiles(workspace, callOf("a"))).toStrictEqual(FILES);
  expect(recallFiles(workspace, callOf("a"))).toBeNull();
});

test.each([
  ['"format":1', '"format":2'],
  ['"before":null', '"before":5'],
])("files with %s turned into %s count as lost", (from, to) => {
  const { workspace } = scratchHost({});
  rememberFiles(workspace, callOf("a"), FILES);
  rewriteState(workspace, from, to);
  expect(recallFiles(workspace, callOf("a"))).toBeNull();
});

test("equal calls are counted, less those of another format", () => {
  const { workspace } = scratchHost({});
  const [first, second, again] = ["a", "b", "a"].map((id) => traceIdOfCall(workspace, callOf(id)));
  expect([second === first, again === first]).toEqual([false, true]);
  rewriteState(workspace, '"format":1', '"format":2');
  expect(traceIdOfCall(workspace, callOf("c"))).toBe(first);
});
