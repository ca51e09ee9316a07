import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { askFinder } from "../../find/file-finder";
import { MAX_FILE_BYTES, MAX_TOUCHED_FILES } from "../../protocol/limits";
import { sha256 } from "../../protocol/sha256";
import { plant, scratchWorkspace, unwrap } from "../testing/scratch";
import type { Workspace } from "../workspace";
import { readSnapshots } from "./read-snapshots";

const look = (workspace: Workspace, name: string, list_folder = false) =>
  readSnapshots(workspace, [{ path: name, list_folder }])[name];

function sparse(workspace: Workspace, name: string, size: number) {
  plant(workspace.root, { [name]: "" });
  fs.truncateSync(path.join(workspace.root, name), size);
}

test("a text file comes whole, with its BOM, its endings and its count of hard links", () => {
  const text = "\uFEFFпривет\r\n";
  const workspace = scratchWorkspace({ "é f/a": text });
  fs.linkSync(path.join(workspace.root, "é f/a"), path.join(workspace.root, "twin"));
  const entry = { type: "text", text, sha256: sha256(text), size: 17, hard_links: 2 };
  expect(look(workspace, "é f/a")).toEqual({ real_path: "é f/a", entry });
});

test("a path named like a member of every object is a path like any other", () => {
  const snapshots = readSnapshots(scratchWorkspace(), [{ path: "__proto__", list_folder: false }]);
  expect(Object.keys(snapshots)).toEqual(["__proto__"]);
});

describe("where a path leads", () => {
  const files = {
    "d/a": "a",
    "d/e/back": { link: "../a" },
    binary: Buffer.from([0]),
    pipe: { fifo: true },
    ".env": "KEY=1",
    ".git/config": "",
    ".git/way": { link: "../d" },
    "../out/x": "x",
    "../out/in": { link: "../project/d/a" },
    "../project-2/x": "x",
    folder: { link: "d/e/" },
    chain: { link: "folder/back" },
    physical: { link: "folder/../a" },
    round: { link: "../project/d/a" },
    out: { link: "../out" },
    sibling: { link: "../project-2/x" },
    dangling: { link: "d/none" },
    "dangling-out": { link: "../none" },
    detour: { link: "none/../d/a" },
    loop: { link: "pool" },
    pool: { link: "loop" },
    notes: { link: ".env" },
    git: { link: ".git" },
    "to-be": { link: "secrets/new" },
    "to-pipe": { link: "pipe" },
    self: { link: "." },
  } as const;

  test.each([
    ["none/below", "absent", "none/below"],
    ["d", "folder", "d"],
    ["self", "folder", "."],
    ["binary", "binary", "binary"],
    ["pipe", "special", "pipe"],
    ["to-pipe", "special", "pipe"],
    ["d/a/below", "blocked", "d/a/below"],
    ["folder/new", "absent", "d/e/new"],
    ["chain", "text", "d/a"],
    ["physical", "text", "d/a"],
    ["round", "text", "d/a"],
    ["out/x", "outside", "out/x"],
    ["out/new", "outside", "out/new"],
    ["out/in", "outside", "out/in"],
    ["sibling", "outside", "sibling"],
    ["dangling", "absent", "d/none"],
    ["dangling/below", "blocked", "d/none/below"],
    ["dangling-out", "outside", "dangling-out"],
    ["detour", "special", "d/a"],
    ["loop", "special", "loop"],
    [".ENV", "protected", ".ENV"],
    ["notes", "protected", ".env"],
    ["git/config", "protected", ".git/config"],
    ["git/way/a", "protected", "d/a"],
    ["to-be", "protected", "secrets/new"],
  ])("%s is %s", (name, type, real_path) => {
    expect(look(scratchWorkspace(files), name)).toMatchObject({ real_path, entry: { type } });
  });

  test("only a link at the path's end is reported, with where it really lies", () => {
    const workspace = scratchWorkspace(files);
    plant(workspace.root, { absolute: { link: path.join(workspace.root, "d/a") } });
    expect(look(workspace, "absolute")).toMatchObject({ real_path: "d/a", link: { path: "absolute" } });
    expect(look(workspace, "folder/back")?.link).toEqual({ path: "d/e/back", target: "../a" });
    expect(look(workspace, "chain")?.link).toEqual({ path: "chain", target: "folder/back" });
    expect(look(workspace, "folder/new")?.link).toBeUndefined();
  });
});

test("a home folder inside the workspace is protected, also before it exists", async () => {
  const workspace = scratchWorkspace({ "tools/home-2": "x", way: { link: "tools/home" } }, "project/tools/home");
  const types = () =>
    ["tools/home/settings.json", "TOOLS/Home", "way", "tools/home-2"].map((name) => look(workspace, name)?.entry.type);
  expect(types()).toEqual(["protected", "protected", "protected", "text"]);
  plant(workspace.home, { "settings.json": "{}" });
  expect(types()).toEqual(["protected", "protected", "protected", "text"]);
  expect(look(workspace, "tools", true)?.entry).toMatchObject({
    items: [{ type: "protected", path: "tools/home" }, {}],
  });
  expect(unwrap(await askFinder({ workspace }, "list", [])).paths).toEqual(["tools/home-2"]);
});

test("a folder to delete is listed whole, without following links or entering protected folders", () => {
  const workspace = scratchWorkspace({
    "d/e/a": "a",
    "d/.git/x": "",
    "d/up": { link: ".." },
    "d/pipe": { fifo: true },
  });
  expect(look(workspace, "d")?.entry).toEqual({ type: "folder", items: [], over_limit: false });
  expect(look(workspace, "d", true)?.entry).toEqual({
    type: "folder",
    over_limit: false,
    items: [
      { type: "protected", path: "d/.git" },
      { type: "folder", path: "d/e" },
      { type: "file", path: "d/e/a", size: 1, sha256: sha256("a") },
      { type: "special", path: "d/pipe" },
      { type: "link", path: "d/up", target: ".." },
    ],
  });
});

describe("limits", () => {
  // Node can't read a file of this size at all, so an answer shows that it did not try.
  const HUGE = 3 * 1024 ** 3;

  test("a file's size is checked before it is read", () => {
    const workspace = scratchWorkspace();
    sparse(workspace, "d/huge", HUGE);
    expect(look(workspace, "d/huge")?.entry).toEqual({ type: "too_large", size: HUGE });
    expect(look(workspace, "d", true)?.entry).toMatchObject({ over_limit: true });
  });

  test("reading stops once the files together are over the limit", () => {
    const workspace = scratchWorkspace();
    const targets = [..."123456"].map((name) => ({ path: name, list_folder: false }));
    for (const target of targets) sparse(workspace, target.path, MAX_FILE_BYTES);
    const types = Object.values(readSnapshots(workspace, targets)).map(({ entry }) => entry.type);
    expect(types).toEqual([...Array(5).fill("binary"), "too_large"]);
  });

  test("a listing gives up just past the most files", () => {
    const workspace = scratchWorkspace(
      Object.fromEntries(Array.from({ length: MAX_TOUCHED_FILES }, (_, n) => [`d/${n}`, ""])),
    );
    expect(look(workspace, "d", true)?.entry).toMatchObject({ over_limit: false });
    plant(workspace.root, { "d/more": "" });
    expect(look(workspace, "d", true)?.entry).toMatchObject({ over_limit: true });
  });
});

describe("generated files", () => {
  test("are known by name, also through a link and before they exist", () => {
    const workspace = scratchWorkspace({
      "dist/a.js": "",
      way: { link: "dist/a.js" },
      "scripts/build": "",
      "src/lock.ts": "",
    });
    const generated = ["way", "a/node_modules/new.js", "vendor/x", "Cargo.lock", "web/package-lock.json"];
    const names = [...generated, "scripts/build", "src/lock.ts"];
    expect(names.filter((name) => look(workspace, name)?.generated)).toEqual(generated);
  });

  test("a .gitignore that is a FIFO, or whose rule would take for ever, holds nothing up", () => {
    const deep = `${"a/".repeat(60)}c`;
    const workspace = scratchWorkspace({
      ".gitignore": `${"**/a/".repeat(20)}b\nc`,
      "a/.gitignore": { fifo: true },
      [deep]: "",
    });
    expect(look(workspace, deep)?.generated).toBe(true);
  });
});
