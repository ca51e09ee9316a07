import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { sha256 } from "../protocol/sha256";
import { writeDataFile } from "./data-files";
import { DELETE_FILE, requestFor, undo } from "./testing/requests";
import { scratchWorkspace, treeOf, unwrap } from "./testing/scratch";
import { applyChanges } from "./transaction/apply-changes";
import { readHistory } from "./transaction/undo";
import { openWorkspace } from "./workspace";

/** A project with one change to undo, beside an older one. `shell` runs in the folder that holds both. */
async function used({ git = true, unmarked = false } = {}) {
  const workspace = scratchWorkspace({ "../older/x": "", gone: "secret", ...(git && { ".git/HEAD": "" }) });
  const top = path.dirname(workspace.root);
  const id = randomUUID();
  unwrap(writeDataFile(workspace, `traces/${id}.json`, "{}"));
  await applyChanges(workspace, requestFor(workspace, id, { gone: DELETE_FILE }));
  // A folder's times move in ticks of a few milliseconds.
  const shell = (script) => execFileSync("sh", ["-ec", `sleep 0.02; ${script}`], { cwd: top });
  if (unmarked) {
    const byPath = path.join(path.dirname(workspace.stateFolder), sha256(workspace.root).slice(0, 24));
    shell(`rm -f project/.*/papayu-id home/workspaces/*/folder.json; mv '${workspace.stateFolder}' '${byPath}'`);
  }
  const open = (name, home = "home") => unwrap(openWorkspace(path.join(top, name), path.join(top, home)));
  return { workspace, shell, open, canUndo: (name) => readHistory(open(name)).applied.includes(id) };
}

const REMOUNT = "cp -a project new; rm -r project; mv new project";

describe.each([
  ["a repository", { git: true }],
  ["a plain folder", { git: false }],
  ["state that is stored by its path", { unmarked: true }],
])("%s", (_, kind) => {
  test.each([
    ["a rename", "mv project two", { two: true }],
    ["git clean", "rm -r project/.papa-yu", { project: true }],
    ["a remount with new inodes", REMOUNT, { project: true }],
    ["a move to another disk", "mkdir disk; cp -a project disk/two; rm -r project", { "disk/two": true }],
    ["a copy", "cp -a project copy", { copy: false, project: true }],
    ["a new project at its path", "mv project two; mkdir project", { project: false, two: true }],
    ["an older project at its path", "rm -r project; mv older project", { project: false }],
    ["a new folder with its inode", "rm -r project; mkdir project", { project: false }],
  ])("after %s", async (_, script, wanted) => {
    const { shell, canUndo } = await used(kind);
    shell(script);
    for (const round of [1, 2]) {
      expect(Object.fromEntries(Object.keys(wanted).map((name) => [name, canUndo(name)])), `${round}`).toEqual(wanted);
    }
  });
});

test.each([
  ["git clean and a rename", "rm -r project/.papa-yu; mv project two", { two: true }],
  ["git clean and a remount", `rm -r project/.papa-yu; ${REMOUNT}`, { project: true }],
  ["a new .git", "rm -r project/.git; mkdir project/.git", { project: true }],
  ["a copy and a rename", "cp -a project copy; mv project two", { copy: false, two: true }],
  [
    "another clone into the emptied folder",
    "rm -r project/.git project/.papa-yu; mkdir project/.git",
    { project: false },
  ],
])("a repository after %s", async (_, script, wanted) => {
  const { shell, canUndo } = await used();
  shell(script);
  expect(Object.fromEntries(Object.keys(wanted).map((name) => [name, canUndo(name)]))).toEqual(wanted);
});

test("a plain folder that is emptied and filled with another project starts afresh", async () => {
  const { shell, canUndo } = await used({ git: false });
  shell("rm -r project/.papa-yu; mkdir project/.git; touch project/other");
  expect([canUndo("project"), canUndo("project")]).toEqual([false, false]);
});

test("a plain folder keeps its state through git clean and new files, while one of its own is left", async () => {
  const { shell, canUndo } = await used({ git: false });
  shell("rm -r project/.papa-yu; mv older/x project/; touch project/new project/newer");
  expect(canUndo("project")).toBe(true);
});

test("a copy whose original can't be found takes nothing away from it", async () => {
  const { shell, open } = await used();
  shell("cp -a project copy; mv project older/far");
  unwrap(await undo(open("copy")));
  unwrap(await undo(open("older/far")));
  expect(treeOf(open("older/far").root).gone).toBe("secret");
});

test("a copy that is made anew does not get the state of the copy before it", async () => {
  const { shell, open } = await used();
  shell("cp -a project copy");
  const first = open("copy");
  unwrap(writeDataFile(first, "traces/a.json", "{}"));
  shell("rm -r copy; cp -a project copy");
  expect(open("copy").id).not.toBe(first.id);
});

test("two home folders, as of a host and its container, each keep their state", async () => {
  const { shell, open, canUndo } = await used();
  const other = open("project", "container");
  unwrap(writeDataFile(other, "traces/a.json", "{}"));
  shell(REMOUNT);
  expect([canUndo("project"), open("project", "container").id]).toEqual([true, other.id]);
});

test("a server that is still running writes nothing into another project at its path", async () => {
  const { workspace, shell } = await used();
  shell("mv project two; mkdir project");
  expect(await undo(workspace)).toMatchObject({ ok: false, message: expect.stringContaining("no longer the folder") });
  expect(writeDataFile(workspace, "traces/a.json", "{}").ok).toBe(false);
  expect(fs.readdirSync(workspace.root)).toEqual([]);
});
