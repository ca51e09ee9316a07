import { expect, test } from "vitest";
import { scratchWorkspace, unwrap } from "../testing/scratch";
import { searchFiles } from "./file-finder";

const search = async (...given: Parameters<typeof searchFiles>) => unwrap(await searchFiles(...given));

test("a search is literal, gives each line once, and sees no BOM or CR", async () => {
  const workspace = scratchWorkspace({ a: "\uFEFFя.*( я.*(\r\nяxx(\r\n\r\nlast я.*(" });
  expect((await search(workspace, "я.*(")).matches).toEqual([
    { path: "a", line: 1, text: "я.*( я.*(" },
    { path: "a", line: 4, text: "last я.*(" },
  ]);
  expect((await search(workspace, "(\nяxx")).matches).toMatchObject([{ line: 1 }]);
  expect((await search(workspace, "")).matches).toEqual([]);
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
  for (const glob of [undefined, "**", "*"])
    expect((await search(workspace, "needle", glob)).matches).toMatchObject([{ path: "plain" }]);
  expect((await search(workspace, "needle", "../*")).matches).toEqual([]);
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
  expect((await search(workspace, "x", glob)).matches.map((match) => match.path)).toEqual(paths);
});

test("long lines are cut around the match, and many matches are capped", async () => {
  const workspace = scratchWorkspace({
    long: `${"a".repeat(9000)}needle${"b".repeat(9000)}`,
    many: "needle\n".repeat(500),
  });
  const { matches, truncated } = await search(workspace, "needle");
  expect(matches[0]?.text).toMatch(/^a{60}needleb{174}$/);
  expect([matches.length, truncated]).toEqual([100, true]);
});
