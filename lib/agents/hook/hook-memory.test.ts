import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { createGate } from "../../secrets/gate";
import { scratchHost } from "../../session/testing/scratch";
import { codex } from "../codex/agent";
import { Journal, recallFiles, rememberFiles } from "./hook-memory";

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
  rememberFiles(workspace, callOf("a"), FILES, createGate([]));
  expect(recallFiles(workspace, callOf("a"), FILES)).toStrictEqual(FILES);
  expect(recallFiles(workspace, callOf("a"), FILES)).toBeNull();
});

test.each([
  ['"format":2', '"format":1'],
  ['"before":null', '"before":5'],
])("files with %s turned into %s count as lost", (from, to) => {
  const { workspace } = scratchHost({});
  rememberFiles(workspace, callOf("a"), FILES, createGate([]));
  rewriteState(workspace, from, to);
  expect(recallFiles(workspace, callOf("a"), FILES)).toBeNull();
});

test("equal calls are counted, less those whose lines are malformed", () => {
  const { workspace } = scratchHost({});
  const idOf = (id: string) =>
    new Journal(path.join(workspace.stateFolder, "hooks", "s")).identify(callOf(id), false).id;
  const [first, second, again] = ["a", "b", "a"].map(idOf);
  expect([second === first, again === first]).toEqual([false, true]);
  rewriteState(workspace, '"repeat":', '"count":');
  expect(idOf("c")).toBe(first);
});
