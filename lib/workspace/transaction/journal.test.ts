import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { chosenCheck } from "../check/check-choice";
import { requestFor, undo } from "../testing/requests";
import { plant, scratchWorkspace, treeOf, unwrap } from "../testing/scratch";
import { applyChanges } from "./apply-changes";
import { recover } from "./recover";

test("a state folder of format 1, left by a crash, is recovered and undone", async () => {
  const workspace = scratchWorkspace({ "a.txt": "two" });
  fs.cpSync(path.join(import.meta.dirname, "fixtures/state-format-1"), workspace.stateFolder, { recursive: true });
  expect(chosenCheck(workspace, { check_command: null })).toBe("npm test");
  expect(await recover(workspace)).toMatchObject([
    { id: "second" },
    { id: "third", message: expect.stringContaining("apply was rolled back. Restored: a.txt.") },
  ]);
  expect(treeOf(workspace.root)).toEqual({ "a.txt": "one" });
  expect(unwrap(await undo(workspace))).toEqual({ id: "first", files: ["a.txt"], kept: [] });
  expect(treeOf(workspace.root)).toEqual({ "a.txt": "zero" });
});

test.each([1, 2])("moves of format %i are recovered after a crash, and undone by a rename", async (format) => {
  const workspace = scratchWorkspace({ "x/b": "a\n", "y/d": "c\n" });
  const fixture = path.join(import.meta.dirname, `fixtures/moves-format-${format}`);
  fs.cpSync(fixture, workspace.stateFolder, { recursive: true });
  const { ino } = fs.statSync(path.join(workspace.root, "x/b"));
  expect(await recover(workspace)).toMatchObject([
    { message: expect.stringContaining("apply was rolled back. Restored: c, y/d.") },
  ]);
  unwrap(await undo(workspace));
  expect(treeOf(workspace.root)).toEqual({ a: "a\n", c: "c\n" });
  expect(fs.statSync(path.join(workspace.root, "a")).ino).toBe(ino);
});

test.each([
  ['{"format": 2}', "ERR_NEWER_FORMAT"],
  ['{"format": 1, "applied": [{"id": "a", "key": "../.."}], "undone": []}', "ERR_UNREADABLE"],
  ['{"format": 1, "app', "ERR_UNREADABLE"],
])("the history %s stops a write, and is not rewritten", async (history, code) => {
  const workspace = scratchWorkspace();
  plant(workspace.stateFolder, { "history.json": history });
  expect(await applyChanges(workspace, requestFor(workspace, "run", { a: "a" }))).toMatchObject({ code });
  expect([treeOf(workspace.root), treeOf(workspace.stateFolder)]).toEqual([{}, { "history.json": history, lock: "" }]);
});

test("old bytes are kept where only their owner can read them", async () => {
  const workspace = scratchWorkspace({ a: "private" });
  await applyChanges(workspace, requestFor(workspace, "run", { a: "new" }));
  const modes = Object.entries(treeOf(workspace.home, true)).filter(([name]) => !name.endsWith("lock"));
  expect(new Set(modes.map(([, entry]) => entry.slice(0, 3)))).toEqual(new Set(["700", "600"]));
});
