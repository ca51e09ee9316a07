import fs from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { plant, scratchWorkspace, unwrap } from "../workspace/testing/scratch";
import { askFinder } from "./file-finder";
import { FileIndex } from "./file-index";
import { viewOf } from "./file-view";
import { searchText } from "./search-text";

const search = async (workspace, query: string, glob?: string | null, signal?: AbortSignal) =>
  unwrap(await askFinder({ workspace }, "search", [query, glob], signal));

test("a search is literal, counts each line once, and sees no BOM or CR", async () => {
  const workspace = scratchWorkspace({ a: "\uFEFFя.*( я.*(\r\nяxx(\r\n\r\nlast я.*(" });
  expect(await search(workspace, "я.*(")).toMatchObject({
    paths: ["a"],
    remarks: expect.arrayContaining(["2 matching lines in 1 file."]),
  });
  expect((await search(workspace, "(\nяxx")).remarks).toContain("1 matching line in 1 file.");
  expect((await search(workspace, "")).paths).toEqual([]);
});

test("protected, ignored, binary, non-UTF-8, special and outside files are never searched", async () => {
  const workspace = scratchWorkspace({
    plain: "needle",
    ".env": "needle",
    "secrets/a": "needle",
    "../out": "needle",
    ignored: "needle",
    ".gitignore": "ignored",
    binary: "needle\0",
    latin: Buffer.from("needle é", "latin1"),
    pipe: { fifo: true },
    "to-env": { link: ".env" },
    "to-out": { link: "../out" },
  });
  for (const glob of [undefined, "**", "*"]) expect((await search(workspace, "needle", glob)).paths).toEqual(["plain"]);
  expect((await search(workspace, "needle", "../*")).paths).toEqual([]);
});

test.each([
  ["*.ts", ["a.ts", "src/(shop)/c.ts", "src/b.ts"]],
  ["./src/*.{ts,md}", ["src/b.md", "src/b.ts"]],
  ["src/(shop)/", ["src/(shop)/c.ts"]],
  [`${"*a".repeat(30)}b`, []],
  ["[{(", []],
])("the glob %s", async (glob, paths) => {
  const workspace = scratchWorkspace({
    "a.ts": "x",
    "src/b.ts": "x",
    "src/b.md": "x",
    "src/(shop)/c.ts": "x",
    ["a".repeat(99)]: "x",
  });
  expect((await search(workspace, "x", glob)).paths).toEqual(paths);
});

test("what a search does not show, it counts or names", async () => {
  const workspace = scratchWorkspace({
    a: "needle\n".repeat(150),
    ...Object.fromEntries(Array.from({ length: 120 }, (_, n) => [`b${n}`, "needle"])),
    old: Buffer.from("needle é", "latin1"),
  });
  expect(await search(workspace, "needle")).toMatchObject({
    total_files: 121,
    paths: expect.toSatisfy((paths) => paths.length === 100),
    remarks: expect.arrayContaining([
      "270 matching lines in 121 files.",
      expect.stringMatching(/^old was not .*UTF-8/),
    ]),
  });
});

test("saved goldens are neither listed nor searched, wherever they were saved", async () => {
  const golden = fs.readFileSync("docs/golden_traces/v3/001_clean_edit.json");
  const workspace = scratchWorkspace({
    "docs/golden_traces/v3/001.json": "schema_version",
    "docs/golden_traces/README.md": "",
    "tests/pinned.json": golden,
    "config.json": '{"schema_version": 1}',
  });
  expect(unwrap(await askFinder({ workspace }, "list", [])).paths).toEqual([
    "config.json",
    "docs/golden_traces/README.md",
  ]);
  expect((await search(workspace, "schema_version")).total_files).toBe(1);
});

test("an index reads a file once, also across processes, and still sees every change", async () => {
  const many = Array.from({ length: 2000 }, (_, n) => [`many/${n}`, ""]);
  const workspace = scratchWorkspace({
    ...Object.fromEntries(many),
    "a/kept": "old",
    "b/gone": "new",
    "c/hidden": "new",
  });
  // A file that has only just changed is never trusted.
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 60_000 });
  const opened = vi.spyOn(fs, "openSync");
  onTestFinished(() => {
    vi.useRealTimers();
    opened.mockRestore();
  });
  await new FileIndex(workspace).refresh();
  opened.mockClear();
  const index = new FileIndex(workspace);
  await index.refresh();
  expect(opened.mock.calls.filter(([file]) => String(file).startsWith(workspace.root))).toEqual([]);

  const { atime, mtime } = fs.statSync(`${workspace.root}/a/kept`);
  plant(workspace.root, { "a/kept": "new", "b/deep/added": "new", ".gitignore": "hidden" });
  fs.utimesSync(`${workspace.root}/a/kept`, atime, mtime);
  fs.rmSync(`${workspace.root}/b/gone`);
  await index.refresh();
  expect(searchText(viewOf(index), "new").paths).toEqual(["a/kept", "b/deep/added"]);
});
