import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { chooseCheck, chosenCheck } from "./check/check-choice";
import { dataFileExists, dataSubfolder, readDataFile, removeDataFile, writeDataFile } from "./data-files";
import { redo, requestFor, undo } from "./testing/requests";
import { IS_ROOT, type Planted, scratchWorkspace, treeOf, unwrap } from "./testing/scratch";
import { applyChanges } from "./transaction/apply-changes";
import { recover } from "./transaction/recover";
import { openWorkspace } from "./workspace";

test("opening and reading write nothing, and what is no folder is refused", async () => {
  const workspace = scratchWorkspace({ file: "" });
  expect(readDataFile(workspace, "traces/a.json", 10)).toMatchObject({ code: "ERR_NOT_FOUND" });
  expect(await recover(workspace)).toEqual([]);
  expect(treeOf(path.dirname(workspace.root))).toEqual({ project: "/", "project/file": "" });
  for (const name of ["file", "none"]) {
    expect(openWorkspace(path.join(workspace.root, name), workspace.home)).toMatchObject({ code: "ERR_BAD_INPUT" });
  }
});

test("the first write makes the folder and its .gitignore, and a file is read up to a limit", () => {
  const workspace = scratchWorkspace();
  unwrap(writeDataFile(workspace, "traces/a.json", "12345"));
  expect(treeOf(workspace.dataFolder)).toEqual({
    ".gitignore": "/*\n!/notes/\n!/project.json\n",
    "papayu-id": expect.stringMatching(/^[\w-]{36}\n$/),
    traces: "/",
    "traces/a.json": "12345",
  });
  expect(unwrap(readDataFile(workspace, "traces/a.json", 5)).toString()).toBe("12345");
  expect(readDataFile(workspace, "traces/a.json", 4)).toMatchObject({ code: "ERR_UNREADABLE" });
  expect(dataSubfolder(workspace, "traces")).toBe(path.join(workspace.dataFolder, "traces"));
  unwrap(removeDataFile(workspace, "traces/a.json"));
  expect(dataFileExists(workspace, "traces/a.json")).toBe(false);
});

test.each<[string, Record<string, Planted>]>([
  ["a new folder", {}],
  [
    "one that was left open",
    { ".papa-yu/objects/old": "text", ".papa-yu/triage/old": "note", ".papa-yu/objects/l": { link: "../../a" } },
  ],
])("all but the notes is for the workspace's owner alone, in %s", (_, planted) => {
  const workspace = scratchWorkspace({ a: { text: "", mode: 0o644 }, ...planted });
  if (IS_ROOT) fs.chownSync(workspace.root, 1234, 4321);
  const source = treeOf(workspace.root, true).a;
  for (const name of ["traces/a.json", "notes/n.json"]) unwrap(writeDataFile(workspace, name, "{}"));
  const { uid, gid } = fs.statSync(workspace.root);
  const entries = Object.entries(treeOf(workspace.dataFolder, true)).filter(([, entry]) => !entry.includes("->"));
  const open = entries.filter(([, entry]) => !/^[67]00 /.test(entry)).map(([name]) => name);
  expect(open.sort()).toEqual([".gitignore", "notes", "notes/n.json", "papayu-id"]);
  expect(new Set(entries.map(([, entry]) => entry.split(" ")[1]))).toEqual(new Set([`${uid}:${gid}`]));
  expect(treeOf(workspace.root, true).a).toBe(source);
});

describe("a .papa-yu that came with a clone", () => {
  test.each<[string, Record<string, Planted>]>([
    ["is a link", { ".papa-yu": { link: "src" } }],
    ["is a dangling link", { ".papa-yu": { link: "../new" } }],
    ["has a link for a folder", { ".papa-yu/traces": { link: "../src/traces" } }],
    [
      "has links for files",
      { ".papa-yu/traces/a": { link: "../../src/traces/a" }, ".papa-yu/.gitignore": { link: "../new" } },
    ],
    ["has a FIFO for a file", { ".papa-yu/traces/a": { fifo: true } }],
  ])("and %s leads no read or write elsewhere", (_, planted) => {
    const workspace = scratchWorkspace({ "src/traces/a": "the user's", ...planted });
    const elsewhere = () =>
      Object.entries(treeOf(path.dirname(workspace.root))).filter(([name]) => !/^home|\.papa-yu/.test(name));
    const before = elsewhere();
    expect(readDataFile(workspace, "traces/a", 100).ok).toBe(false);
    expect(dataFileExists(workspace, "traces/a")).toBe(false);
    writeDataFile(workspace, "traces/a", "ours");
    expect(elsewhere()).toEqual(before);
    removeDataFile(workspace, "traces/a");
    expect(elsewhere()).toEqual(before);
  });

  test.each(["../a", "traces/../../a", "/a", "traces\\..\\..\\a", "a\0", ""])("can't make %j a path", (name) => {
    const workspace = scratchWorkspace({ a: "the user's", ".papa-yu/traces/x": "" });
    const results = [
      readDataFile(workspace, name, 100),
      writeDataFile(workspace, name, "x"),
      removeDataFile(workspace, name),
    ];
    expect(results.map((result) => result.ok)).toEqual([false, false, false]);
    expect(treeOf(workspace.root).a).toBe("the user's");
  });

  test("with a real journal, history and check copied into it has none of them obeyed", async () => {
    const source = scratchWorkspace({ a: "planted" });
    const workspace = scratchWorkspace({ a: "mine" });
    unwrap(chooseCheck(source, "touch ran"));
    const copy = `cp -R '${source.stateFolder}' '${workspace.dataFolder}'`;
    await applyChanges(source, requestFor(source, "first", { b: "b" }));
    await applyChanges(source, requestFor(source, "second", { a: "mine" }, copy));
    expect(fs.readdirSync(workspace.dataFolder)).toEqual(
      expect.arrayContaining(["journal.json", "check.json", "undo"]),
    );
    const before = treeOf(workspace.root);
    expect(await recover(workspace)).toEqual([]);
    expect(await undo(workspace)).toMatchObject({ code: "ERR_NOTHING_TO_UNDO" });
    expect(await redo(workspace)).toMatchObject({ code: "ERR_NOTHING_TO_REDO" });
    expect(chosenCheck(workspace, { check_command: null })).toBeNull();
    expect(treeOf(workspace.root)).toEqual(before);
  });
});
