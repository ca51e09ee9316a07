import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { mixedRequest, mixedWorkspace } from "../testing/mixed-change";
import { DELETE_FILE, DELETE_FOLDER, MAKE_FOLDER, redo, requestFor, undo, type Wishes } from "../testing/requests";
import { plant, scratchWorkspace, treeOf, until, unwrap } from "../testing/scratch";
import type { Workspace } from "../workspace";
import { applyChanges } from "./apply-changes";
import { historyUsage, pruneHistory } from "./prune-history";
import { readHistory } from "./undo";

async function apply(workspace: Workspace, id: string, wishes: Wishes) {
  expect(await applyChanges(workspace, requestFor(workspace, id, wishes))).toMatchObject({ status: "applied" });
}

test("undo and redo bring back modes, owners, links, binary files and empty folders, again and again", async () => {
  const workspace = mixedWorkspace();
  const before = treeOf(workspace.root, true);
  await applyChanges(workspace, mixedRequest(workspace));
  const after = treeOf(workspace.root, true);
  const reversal = {
    id: "mixed",
    kept: [],
    files: ["b.txt", "gone.txt", "moved.sh", "new/c.txt", "new/moved.sh", "old/link", "old/x.bin", "run.sh"],
  };
  for (let round = 0; round < 2; round += 1) {
    expect(unwrap(await undo(workspace))).toEqual(reversal);
    expect(treeOf(workspace.root, true)).toEqual(before);
    expect(unwrap(await redo(workspace))).toEqual(reversal);
    expect(treeOf(workspace.root, true)).toEqual(after);
  }
});

test("a large file's old bytes take less room, come back whole, and are refused once they are cut short", async () => {
  const old = Array.from({ length: 5000 }, (_, n) => `line ${n}\r\n`).join("");
  const workspace = scratchWorkspace({ a: old });
  await apply(workspace, "run", { a: "new" });
  expect(historyUsage(workspace).bytes).toBeLessThan(old.length / 2);
  unwrap(await undo(workspace));
  expect(treeOf(workspace.root)).toEqual({ a: old });

  unwrap(await redo(workspace));
  const backup = Object.keys(treeOf(workspace.stateFolder)).find((name) => name.endsWith(".gz")) ?? "";
  fs.truncateSync(path.join(workspace.stateFolder, backup), 100);
  expect(await undo(workspace)).toMatchObject({ code: "ERR_UNDO_NO_BACKUP" });
  expect(treeOf(workspace.root)).toEqual({ a: "new" });
});

test("an old tab, which names another transaction than the next, writes nothing", async () => {
  const workspace = scratchWorkspace();
  await apply(workspace, "first", { a: "1" });
  await apply(workspace, "second", { b: "2" });
  expect(await undo(workspace, "first")).toMatchObject({ code: "ERR_UNDO_CONFLICT" });
  const twice = await Promise.all([undo(workspace, "second"), undo(workspace, "second")]);
  expect(twice.map((result) => result.ok || result.code).sort()).toEqual(["ERR_NOTHING_TO_UNDO", true]);
  expect(await redo(workspace, "first")).toMatchObject({ code: "ERR_NOTHING_TO_REDO" });
  expect(treeOf(workspace.root)).toEqual({ a: "1" });
  expect(readHistory(workspace)).toEqual({ applied: ["first"], undone: ["second"] });
});

test("undo removes the folders that the change made, but not one that holds the user's files", async () => {
  const workspace = scratchWorkspace({ kept: { folder: 0o755 } });
  await apply(workspace, "run", { "kept/a/b/file": "x", "made/deep/file": "x", "empty/too": MAKE_FOLDER });
  plant(workspace.root, { "made/mine": "mine" });
  unwrap(await undo(workspace));
  expect(treeOf(workspace.root)).toEqual({ kept: "/", made: "/", "made/mine": "mine" });
});

test("redo won't delete a folder that has gained a file", async () => {
  const workspace = scratchWorkspace({ "d/a": "a" });
  await apply(workspace, "run", { d: DELETE_FOLDER });
  await undo(workspace);
  plant(workspace.root, { "d/mine": "mine" });
  expect(await redo(workspace)).toMatchObject({
    code: "ERR_UNDO_CONFLICT",
    message: expect.stringContaining("d/mine"),
  });
  expect(treeOf(workspace.root)).toEqual({ d: "/", "d/a": "a", "d/mine": "mine" });
});

test("undo remakes a parent that the user removed, and keeps a mode that the user set", async () => {
  const workspace = scratchWorkspace({ "d/a": "a", b: "old" });
  await apply(workspace, "run", { "d/a": DELETE_FILE, b: "new" });
  fs.rmdirSync(path.join(workspace.root, "d"));
  fs.chmodSync(path.join(workspace.root, "b"), 0o700);
  unwrap(await undo(workspace));
  expect(treeOf(workspace.root)).toEqual({ d: "/", "d/a": "a", b: "old" });
  expect(treeOf(workspace.root, true).b).toMatch(/^700 /);
});

test("undo never follows a link that has taken a folder's place, nor splits a hard link", async () => {
  const workspace = scratchWorkspace({ "d/a": "old", b: "old" });
  const at = (name: string) => path.join(workspace.root, name);
  await apply(workspace, "run", { "d/a": "new", b: "new" });
  fs.renameSync(at("d"), at("../out"));
  fs.symlinkSync("../out", at("d"));
  fs.linkSync(at("b"), at("twin"));
  expect(await undo(workspace)).toMatchObject({
    code: "ERR_UNDO_CONFLICT",
    message: expect.stringContaining("b, d/a"),
  });
  expect(treeOf(at("../out"))).toEqual({ a: "new" });
});

test.each([
  ["old bytes that are gone", /\/\w{64}$/, (file: string) => fs.rmSync(file)],
  ["old bytes that are damaged", /\/\w{64}$/, (file: string) => fs.writeFileSync(file, "damaged")],
  ["a record that is gone", /steps\.json$/, (file: string) => fs.rmSync(file)],
  [
    "a record whose path leads out",
    /steps\.json$/,
    (file: string) => fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace('"path": "a"', '"path": "../a"')),
  ],
])("%s: ERR_UNDO_NO_BACKUP, and nothing changes", async (_, pattern, spoil) => {
  const workspace = scratchWorkspace({ a: "old" });
  await apply(workspace, "run", { a: "new", b: "new" });
  spoil(
    path.join(
      workspace.stateFolder,
      Object.keys(treeOf(workspace.stateFolder)).find((name) => pattern.test(name)) ?? "",
    ),
  );
  expect(await undo(workspace)).toMatchObject({ code: "ERR_UNDO_NO_BACKUP" });
  expect(treeOf(workspace.root)).toEqual({ a: "new", b: "new" });
});

test("pruning forgets old changes and frees their bytes, and newer ones can still be undone", async () => {
  const workspace = scratchWorkspace({ a: randomBytes(50_000).toString("hex") });
  expect(historyUsage(workspace)).toEqual({ changes: 0, bytes: 0 });
  await apply(workspace, "old", { a: "1" });
  const cut = new Date(Date.now() + 1);
  await until(() => new Date() > cut);
  await apply(workspace, "new", { a: "2" });
  const { bytes } = historyUsage(workspace);
  expect(unwrap(await pruneHistory(workspace, new Date(Number.NaN)))).toEqual({ changes: 0, bytes: 0 });
  const removed = unwrap(await pruneHistory(workspace, cut));
  expect(removed.changes).toBe(1);
  expect(removed.bytes).toBeGreaterThan(50_000);
  expect(historyUsage(workspace)).toEqual({ changes: 1, bytes: bytes - removed.bytes });
  unwrap(await undo(workspace));
  expect(await undo(workspace)).toMatchObject({ code: "ERR_NOTHING_TO_UNDO" });
  expect(treeOf(workspace.root)).toEqual({ a: "1" });
});

test("any sequence of applies, undos, redos and outside edits agrees with a simple model", async () => {
  type Files = Record<string, string | null>;
  const files = fc.dictionary(fc.constantFrom("a", "d/b", "d/e/c", "f/g"), fc.constantFrom("1", "2", "3", null), {
    minKeys: 1,
    maxKeys: 2,
  });
  const kind = fc.constantFrom("apply", "apply", "failed apply", "undo", "undo", "undo", "redo", "redo", "outside");
  const seen = new Set<string>();

  const agrees = fc.asyncProperty(fc.array(fc.tuple(kind, files), { minLength: 25, maxLength: 30 }), async (moves) => {
    const workspace = scratchWorkspace();
    const model: Files = {};
    const stacks = {
      undo: [] as { id: string; from: Files; to: Files }[],
      redo: [] as { id: string; from: Files; to: Files }[],
    };
    for (const [index, [move, wanted]] of moves.entries()) {
      const changed = Object.entries(wanted).filter(([name, text]) => (model[name] ?? null) !== text);
      if (move === "undo" || move === "redo") {
        const top = stacks[move].at(-1);
        const clean = top && Object.entries(top.from).every(([name, text]) => (model[name] ?? null) === text);
        const verdict = clean ? "done" : top ? "ERR_UNDO_CONFLICT" : `ERR_NOTHING_TO_${move.toUpperCase()}`;
        const result = await { undo, redo }[move](workspace);
        expect(result.ok ? "done" : result.code).toBe(verdict);
        seen.add(`${move} ${verdict}`);
        if (clean) {
          Object.assign(model, stacks[move].pop()?.to);
          stacks[move === "undo" ? "redo" : "undo"].push({ id: top.id, from: top.to, to: top.from });
        }
      } else if (move === "outside") {
        for (const [name, text] of changed) {
          if (text === null) fs.rmSync(path.join(workspace.root, name));
          else plant(workspace.root, { [name]: text });
          model[name] = text;
        }
      } else if (changed.length > 0) {
        const wishes = Object.fromEntries(changed.map(([name, text]) => [name, text ?? DELETE_FILE]));
        await applyChanges(
          workspace,
          requestFor(workspace, `${index}`, wishes, move === "apply" ? undefined : "false"),
        );
        if (move === "apply") {
          const to = Object.fromEntries(changed.map(([name]) => [name, model[name] ?? null]));
          stacks.undo.push({ id: `${index}`, from: Object.fromEntries(changed), to });
          stacks.redo = [];
          Object.assign(model, wanted);
        }
      }
      const onDisk = Object.entries(treeOf(workspace.root)).filter(([, content]) => content !== "/");
      expect(onDisk.sort()).toEqual(
        Object.entries(model)
          .filter(([, text]) => text !== null)
          .sort(),
      );
      expect(readHistory(workspace)).toEqual({
        applied: stacks.undo.map(({ id }) => id),
        undone: stacks.redo.map(({ id }) => id),
      });
    }
  });
  await fc.assert(agrees, { seed: 6, numRuns: 10 });
  expect(seen.size).toBe(6);
});
