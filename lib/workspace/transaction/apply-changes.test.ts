import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { succeed } from "../../protocol/result";
import { readAttributes, writeAttributes } from "../../system/attributes";
import { withLock } from "../../system/lock";
import { diskFull, FILE_SYSTEMS, faultyDisk } from "../testing/faulty-disk";
import { mixedRequest, mixedWorkspace } from "../testing/mixed-change";
import { DELETE_FILE, DELETE_FOLDER, MAKE_FOLDER, requestFor, undo, type Wishes } from "../testing/requests";
import { type Planted, plant, scratchWorkspace, treeOf, unwrap } from "../testing/scratch";
import { openWorkspace, type Workspace } from "../workspace";
import { applyChanges } from "./apply-changes";
import { realDisk } from "./disk";
import { planSwaps } from "./plan-swaps";
import { beginTransaction, commitTransaction } from "./transaction";
import { readHistory } from "./undo";

const apply = (workspace: Workspace, wishes: Wishes, check?: string) =>
  applyChanges(workspace, requestFor(workspace, "run", wishes, check));

test("a change of every kind is written, and mode, owner and links survive", async () => {
  const workspace = mixedWorkspace();
  const before = treeOf(workspace.root, true);
  expect(await applyChanges(workspace, mixedRequest(workspace))).toEqual({ status: "applied", check: null });
  const expected = {
    "new/moved.sh": "moved",
    "run.sh": "new run",
    "b.txt": "new b",
    "to-b": "-> b.txt",
    new: "/",
    "new/c.txt": "c",
  };
  expect(treeOf(workspace.root)).toEqual(expected);
  expect(treeOf(workspace.root, true)["run.sh"]).toBe(before["run.sh"]?.replace("old run", "new run"));
});

test("new files and folders get the modes that any program's would", async () => {
  const workspace = scratchWorkspace({ "theirs/file": "x" });
  await apply(workspace, { "ours/file": "x", ours: MAKE_FOLDER, "ours/also/made": MAKE_FOLDER });
  const tree = treeOf(workspace.root, true);
  expect([tree.ours, tree["ours/also/made"], tree["ours/file"]]).toEqual([
    tree.theirs,
    tree.theirs,
    tree["theirs/file"],
  ]);
});

test("deleting a link removes the link alone", async () => {
  const workspace = scratchWorkspace({
    "d/f": "f",
    file: { link: "d/f" },
    folder: { link: "d" },
    loop: { link: "loop" },
  });
  await apply(workspace, { file: DELETE_FILE, folder: DELETE_FOLDER, loop: DELETE_FILE });
  expect(treeOf(workspace.root)).toEqual({ d: "/", "d/f": "f" });
});

describe("nothing is written when a touched path is no longer as previewed", () => {
  const meddling: Record<string, (root: string) => void> = {
    "a file's bytes": (root) => plant(root, { "run.sh": "edited" }),
    "a file's absence": (root) => plant(root, { "new/c.txt": "theirs" }),
    "a file to delete": (root) => fs.rmSync(path.join(root, "gone.txt")),
    "a folder's listing": (root) => plant(root, { "old/empty/more": "" }),
    "a file in a folder to delete": (root) => plant(root, { "old/x.bin": "abc" }),
    "a new hard link": (root) => fs.linkSync(path.join(root, "run.sh"), path.join(root, "twin")),
    "a parent that became a link": (root) => plant(root, { "../out": { folder: 0o755 }, new: { link: "../out" } }),
    "a link's target": (root) => {
      fs.rmSync(path.join(root, "to-b"));
      plant(root, { "same.txt": "old b", "to-b": { link: "same.txt" } });
    },
  };
  test.each(Object.entries(meddling))("%s", async (_, meddle) => {
    const workspace = mixedWorkspace();
    const request = mixedRequest(workspace);
    meddle(workspace.root);
    const before = treeOf(workspace.root, true);
    expect(await applyChanges(workspace, request)).toEqual({
      status: "stale",
      snapshots: mixedRequest(workspace).expected,
    });
    expect(treeOf(workspace.root, true)).toEqual(before);
  });

  test("an editor that saves while the change is being staged", async () => {
    const workspace = scratchWorkspace({ a: "old", b: "old" });
    const disk = faultyDisk((_, __, [file]) => {
      if (String(file).endsWith("-1.tmp")) plant(workspace.root, { a: "saved" });
    });
    const result = await applyChanges(workspace, requestFor(workspace, "run", { a: "new", b: "new" }), disk);
    expect(result.status).toBe("stale");
    expect(treeOf(workspace.root)).toEqual({ a: "saved", b: "old" });
  });
});

test.each(Object.entries(FILE_SYSTEMS))(
  "no path is ever empty in a write, a rollback or an undo, on %s",
  async (_, system) => {
    const workspace = scratchWorkspace({ a: { text: "old", mode: 0o750 }, m: "moved" });
    const before = treeOf(workspace.root, true);
    const seen = new Set<string>();
    const disk = faultyDisk(() => {
      const { a, m, n } = treeOf(workspace.root);
      seen.add(a).add(m ?? n);
    }, system);
    const wishes: Wishes = { a: "new", m: { op: "move", to: "n" } };
    await applyChanges(workspace, requestFor(workspace, "failing", wishes, "false"), disk);
    expect(treeOf(workspace.root, true)).toEqual(before);
    await applyChanges(workspace, requestFor(workspace, "run", wishes), disk);
    expect(treeOf(workspace.root)).toEqual({ a: "new", n: "moved" });
    unwrap(await undo(workspace, "run", disk));
    expect([[...seen].sort(), treeOf(workspace.root, true)]).toEqual([["moved", "new", "old"], before]);
  },
);

describe("a save at any moment of the write is never lost", () => {
  const saves = {
    "in place": (file) => fs.appendFileSync(file, "+saved"),
    "by a rename": (file) => {
      fs.writeFileSync(`${file}~`, "+saved");
      fs.renameSync(`${file}~`, file);
    },
  };
  test.each([
    ["in place", "a local disk"],
    ["by a rename", "a local disk"],
    ["in place", "a disk that can't exchange"],
    ["in place", "a disk with no exchange or links"],
  ])("%s, on %s", async (how, system) => {
    const save = saves[how];
    const statuses = new Set<string>();
    for (let at = 1, saved = true; saved; at += 1) {
      saved = false;
      const workspace = scratchWorkspace({ a: "old", b: "old" });
      const disk = faultyDisk((count) => {
        saved ||= count === at;
        if (count === at) save(path.join(workspace.root, "b"));
      }, FILE_SYSTEMS[system]);
      const { status } = await applyChanges(workspace, requestFor(workspace, "run", { a: "new", b: "new" }), disk);
      const b = saved ? expect.stringMatching(status === "applied" ? /\+saved$/ : /^(old)?\+saved$/) : "new";
      expect(treeOf(workspace.root), `at ${at}`).toEqual({ a: status === "applied" ? "new" : "old", b });
      statuses.add(status);
    }
    expect([...statuses]).toEqual(["stale", "applied"]);
  });

  test("on top of the change, which is then not said to be unwritten", async () => {
    const workspace = scratchWorkspace({ a: "old", b: "old" });
    const disk = faultyDisk((_, operation, [, to]) => {
      if (operation !== "exchange" || to !== path.join(workspace.root, "b") || treeOf(workspace.root).b !== "old")
        return;
      for (const name of ["a", "b"]) fs.appendFileSync(path.join(workspace.root, name), "+saved");
    });
    const result = await applyChanges(workspace, requestFor(workspace, "run", { a: "new", b: "new" }), disk);
    expect(treeOf(workspace.root)).toEqual({ a: "new+saved", b: "old+saved" });
    expect(result).toMatchObject({ status: "failed", unfinished: true, message: expect.stringContaining("alone: a.") });
  });

  test("in a deleted folder whose name is then taken again", async () => {
    const workspace = scratchWorkspace({ "d/a": "old" });
    const folder = path.join(workspace.root, "d");
    const recreating = {
      ...realDisk,
      rename(from, to) {
        if (from === folder) plant(folder, { first: "saved first" });
        realDisk.rename(from, to);
        if (from === folder) plant(folder, { second: "saved second" });
      },
    };
    const result = await applyChanges(workspace, requestFor(workspace, "run", { d: DELETE_FOLDER }), recreating);
    expect(treeOf(folder)).toEqual({ a: "old", second: "saved second" });
    expect(result.kept.map((kept) => treeOf(kept))).toEqual([{ first: "saved first" }]);
  });

  test("through a file that was open before the write, while the check runs", async () => {
    const workspace = scratchWorkspace({ a: "old" });
    const editor = fs.openSync(path.join(workspace.root, "a"), "a");
    const check = { command: "echo now", timeoutSec: 100, onOutput: () => fs.writeSync(editor, "+saved") };
    const result = await applyChanges(workspace, { ...requestFor(workspace, "run", { a: "new" }), check });
    fs.closeSync(editor);
    expect([result.status, treeOf(workspace.root)]).toEqual(["stale", { a: "old+saved" }]);
  });

  test("by a writer on a subfolder, which has a lock of its own", async () => {
    const workspace = scratchWorkspace({ "d/a": "old" });
    const inner = unwrap(openWorkspace(path.join(workspace.root, "d"), workspace.home));
    const disk = faultyDisk((_, operation, [, to]) => {
      if (operation !== "exchange" || to !== path.join(inner.root, "a") || readHistory(inner).applied.length > 0)
        return;
      const { changes, expected } = requestFor(inner, "inner", { a: "inner" });
      const plan = { id: "inner", action: "apply", ...unwrap(planSwaps(inner, changes, expected)) };
      fs.mkdirSync(inner.stateFolder);
      commitTransaction(unwrap(beginTransaction(inner, realDisk, { ...plan, history: { applied: [], undone: [] } })));
    });
    const result = await applyChanges(workspace, requestFor(workspace, "outer", { "d/a": "outer" }), disk);
    expect([result.status, treeOf(inner.root)]).toEqual(["stale", { a: "inner" }]);
  });
});

test("a write that is cancelled before, while waiting or while staging changes nothing", async () => {
  const workspace = scratchWorkspace({ a: "old" });
  const request = requestFor(workspace, "run", { a: "new" });
  const cancel = new AbortController();
  const results = [
    await applyChanges(workspace, { ...request, signal: AbortSignal.abort() }),
    unwrap(
      await withLock(workspace.stateFolder, 0, () =>
        applyChanges(workspace, { ...request, signal: AbortSignal.timeout(30) }).then(succeed),
      ),
    ),
    await applyChanges(
      workspace,
      { ...request, signal: cancel.signal },
      faultyDisk(() => cancel.abort()),
    ),
  ];
  expect(results).toEqual(Array(3).fill({ status: "cancelled" }));
  expect(treeOf(workspace.root)).toEqual({ a: "old" });
});

test("a full home folder is named as such", async () => {
  const workspace = scratchWorkspace({ a: "old" });
  const disk = faultyDisk(
    (_, operation, [file]) => void (operation === "writeFile" && /\w{64}$/.test(String(file)) && diskFull()),
  );
  expect(await applyChanges(workspace, requestFor(workspace, "run", { a: "new" }), disk)).toMatchObject({
    message: expect.stringContaining(`Could not write ${workspace.stateFolder}: no space left`),
  });
});

test.runIf(process.platform === "linux")(
  "attributes and ACLs survive a write and its undo, and none is gained",
  async () => {
    const workspace = scratchWorkspace({ a: "old", gone: "old", plain: "old" });
    const at = (name: string) => path.join(workspace.root, name);
    // The owner and user 1234 may read and write, and the group nothing.
    const acl = Buffer.from(
      "0200000001000600ffffffff02000600d204000004000000ffffffff10000600ffffffff20000000ffffffff",
      "hex",
    );
    const attributes = { "system.posix_acl_access": acl.toString("base64"), "user.note": btoa("kept") };
    for (const name of ["a", "gone"]) writeAttributes(at(name), attributes);
    writeAttributes(workspace.root, { "system.posix_acl_default": acl.toString("base64") });
    await apply(workspace, { a: "new", gone: DELETE_FILE, plain: "new" });
    expect([readAttributes(at("a")), readAttributes(at("plain"))]).toEqual([attributes, {}]);
    unwrap(await undo(workspace));
    expect([readAttributes(at("a")), readAttributes(at("gone"))]).toEqual([attributes, attributes]);
  },
);

test("two clicks on Apply in one process write once, and an old tab can't apply again after an undo", async () => {
  const workspace = scratchWorkspace({ a: "old" });
  const request = requestFor(workspace, "run", { a: "new" }, "echo ran >> ../log");
  const results = await Promise.all([applyChanges(workspace, request), applyChanges(workspace, request)]);
  expect(results.map((result) => result.status).sort()).toEqual(["applied", "failed"]);
  unwrap(await undo(workspace));
  expect(await applyChanges(workspace, request)).toMatchObject({ code: "ERR_PREVIEW_STALE" });
  expect(treeOf(workspace.root)).toEqual({ a: "old" });
  expect(fs.readFileSync(path.join(workspace.root, "../log"), "utf8")).toBe("ran\n");
});

test.each<[string, Record<string, Planted>, Wishes, string]>([
  ["a read-only file", { f: { text: "x", mode: 0o444 } }, { f: "y" }, "f: it is read-only"],
  ["a file in a read-only folder", { "d/f": "x", d: { folder: 0o555 } }, { "d/f": "y" }, "the folder d is read-only"],
  ["a new file below a read-only folder", { d: { folder: 0o555 } }, { "d/e/f": "y" }, "the folder d is read-only"],
  ["a read-only workspace", { ".": { folder: 0o555 } }, {}, "is read-only"],
  [
    "a folder with a read-only file",
    { "d/f": { text: "x", mode: 0o400 } },
    { d: DELETE_FOLDER },
    "d/f: it is read-only",
  ],
  ["a name too long for the file system", {}, { [`d/${"я".repeat(200)}`]: "y" }, "name too long"],
  ["a FIFO", { f: { fifo: true } }, { f: "y" }, "not something that can be written"],
  ["a link that leads out", { "../out": "x", f: { link: "../out" } }, { f: "y" }, "not something that can be written"],
  ["a folder with a secret", { "d/.env": "x" }, { d: DELETE_FOLDER }, "not something that can be written"],
])("%s gives ERR_IO and changes nothing", async (_, files, wishes, reason) => {
  const workspace = scratchWorkspace({ first: "old", ...files });
  const before = treeOf(workspace.root, true);
  const result = await apply(workspace, { first: "new", ...wishes });
  expect(result).toMatchObject({ status: "failed", code: "ERR_IO", message: expect.stringContaining(reason) });
  expect(result).toMatchObject({ message: expect.stringContaining("No file was changed") });
  expect(treeOf(workspace.root, true)).toEqual(before);
});

test("a home folder that can't be written gives ERR_IO and changes nothing", async () => {
  const workspace = scratchWorkspace({ a: "old", "../home": "a file" });
  expect(await apply(workspace, { a: "new" })).toMatchObject({ status: "failed", code: "ERR_IO" });
  expect(treeOf(workspace.root)).toEqual({ a: "old" });
});
