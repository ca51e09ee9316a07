import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { diskFull, faultyDisk } from "../testing/faulty-disk";
import { mixedRequest, mixedWorkspace } from "../testing/mixed-change";
import { DELETE_FILE, DELETE_FOLDER, redo, requestFor, undo, type Wishes } from "../testing/requests";
import { pidIn, scratchWorkspace, treeOf, unwrap } from "../testing/scratch";
import type { Workspace } from "../workspace";
import { applyChanges } from "./apply-changes";
import { recover } from "./recover";
import { readHistory } from "./undo";

const apply = (workspace: Workspace, wishes: Wishes, check?: string) =>
  applyChanges(workspace, requestFor(workspace, "run", wishes, check));

describe("the check", () => {
  test("sees the new files and nothing staged", async () => {
    const workspace = scratchWorkspace({ a: "old", b: "b" });
    const result = await apply(workspace, { a: "new", b: DELETE_FILE }, "ls -A; cat a");
    expect(result).toMatchObject({ status: "applied", check: { passed: true, output: "a\nnew", rewritten: [] } });
  });

  test("that fails restores everything, and leaves redo as it was", async () => {
    const workspace = mixedWorkspace();
    await apply(workspace, { earlier: "x" });
    await undo(workspace);
    const before = treeOf(workspace.root, true);
    const result = await applyChanges(workspace, mixedRequest(workspace, "echo broken; exit 3"));
    expect(result).toMatchObject({ status: "rolled_back", kept: [], check: { exit_code: 3, output: "broken\n" } });
    expect(treeOf(workspace.root, true)).toEqual(before);
    expect(readHistory(workspace)).toEqual({ applied: [], undone: ["run"] });
  });

  test("that fails keeps the bytes that the rollback displaces, and touches no other file", async () => {
    const workspace = scratchWorkspace({ a: "old", "d/b": "old", other: "old" });
    const check = "printf 1 > a; printf 2 > made/c; rm -r d; printf 3 > other; printf 4 > made/log; false";
    const result = await apply(workspace, { a: "new", "d/b": "new", "made/c": "new" }, check);
    expect(treeOf(workspace.root)).toEqual({ a: "old", d: "/", "d/b": "old", other: "3", made: "/", "made/log": "4" });
    const kept = result.status === "rolled_back" ? result.kept : [];
    expect(kept.map((file) => fs.readFileSync(file, "utf8")).sort()).toEqual(["1", "2"]);
  });

  test.each(["one disk", "two disks"])(
    "that fails gets the very files back, with no free space, on %s",
    async (disks) => {
      const workspace = scratchWorkspace({ a: "old", "d/b": "old", c: "old" });
      const at = (name: string) => path.join(workspace.root, name);
      fs.linkSync(at("d/b"), at("twin"));
      const inodes = () => ["a", "d", "d/b"].map((name) => fs.statSync(at(name)).ino);
      const before = inodes();
      const disk = faultyDisk((_, operation, [, to]) => {
        if (disks === "two disks" && String(to).includes("/held-")) throw Object.assign(new Error(), { code: "EXDEV" });
        if (["writeFile", "makeFolder"].includes(operation) && fs.existsSync(at("../full"))) diskFull();
      });
      const request = requestFor(
        workspace,
        "run",
        { a: "new", d: DELETE_FOLDER, c: "new" },
        "printf mine > c; touch ../full; false",
      );
      const result = await applyChanges(workspace, request, disk);
      expect([result.status, inodes()]).toEqual(["rolled_back", before]);
      const kept = path.basename(result.kept[0]);
      expect(treeOf(workspace.root)).toEqual({ a: "old", c: "old", d: "/", "d/b": "old", twin: "old", [kept]: "mine" });
    },
  );

  test.runIf(process.platform === "linux").each([
    ["mv d e", { project: "/", "project/e": "/", "project/e/a": "old" }],
    ["mv ../project ../other", { other: "/", "other/d": "/", "other/d/a": "old" }],
  ])("that fails after `%s` is rolled back where the files are now", async (move, tree) => {
    const workspace = scratchWorkspace({ "d/a": "old" });
    expect(await apply(workspace, { "d/a": "new", "d/b": "new" }, `${move}; false`)).toMatchObject({
      status: "rolled_back",
    });
    const found = Object.entries(treeOf(path.dirname(workspace.root))).filter(([name]) => !name.startsWith("home"));
    expect(Object.fromEntries(found)).toEqual(tree);
  });

  test.runIf(process.platform === "linux")("that passes after its folder was renamed is undone there", async () => {
    const workspace = scratchWorkspace({ "d/a": "old" });
    const result = await apply(workspace, { "d/a": "new", "d/b": "new" }, "mv d e");
    expect(result).toMatchObject({ status: "applied", check: { rewritten: [] } });
    unwrap(await undo(workspace));
    expect(treeOf(workspace.root)).toEqual({ e: "/", "e/a": "old" });
  });

  test("that fails after its folder has left the workspace does not claim a rollback", async () => {
    const workspace = scratchWorkspace({ "d/a": "old" });
    expect(await apply(workspace, { "d/a": "new" }, "mv d ../out; false")).toMatchObject({
      status: "failed",
      unfinished: true,
    });
    fs.renameSync(path.join(workspace.root, "../out"), path.join(workspace.root, "d"));
    await recover(workspace);
    expect(treeOf(workspace.root)).toEqual({ d: "/", "d/a": "old" });
  });

  test("may use bash's own words", async () => {
    const workspace = scratchWorkspace({ "env.sh": "WORD=yes" });
    expect(await apply(workspace, { a: "new" }, "source ./env.sh && echo $WORD")).toMatchObject({
      check: { output: "yes\n" },
    });
  });

  test("does not get the credit for what is saved meanwhile: undo leaves all but the change's own lines", async () => {
    const workspace = scratchWorkspace({ a: "x=a+b*c\ny=2\nz=3\n" });
    const check = "printf 'x=(a+b)*c\\n  y=2\\nz=4\\nmine\\n' > a; echo mine >> b";
    await apply(workspace, { a: "x=a+b*c\ny=2\nz=4\n", b: "new\n" }, check);
    expect(unwrap(await undo(workspace)).kept).toEqual([]);
    expect(treeOf(workspace.root)).toEqual({ a: "x=(a+b)*c\n  y=2\nz=3\nmine\n", b: "mine\n" });
  });

  test("where that overlaps the change, undo keeps the displaced version and says where", async () => {
    const workspace = scratchWorkspace({ a: "z=3\n", gone: "old" });
    await apply(
      workspace,
      { a: "z=4\n", b: "new\n", gone: DELETE_FILE },
      "echo z=5 > a; echo newer > b; echo back > gone",
    );
    const { kept } = unwrap(await undo(workspace));
    expect(treeOf(workspace.root)).toEqual({ a: "z=3\n", gone: "old" });
    expect(kept.map((file) => fs.readFileSync(file, "utf8"))).toEqual(["z=5\n", "newer\n", "back\n"]);
  });

  test.each([
    ["echo mine >> b", undefined, "x=1\nmine\n"],
    ["echo x=2 > c; mv c b", undefined, "x=2\n"],
    ["echo mine >> b", "x=9\n", "x=1\nmine\n"],
  ])("nor for an edit of a moved file: `%s`", async (check, text, undone) => {
    const workspace = scratchWorkspace({ a: "x=1\n" });
    await apply(workspace, { a: { op: "move", to: "b", text } }, check);
    expect([unwrap(await undo(workspace)).kept, treeOf(workspace.root)]).toEqual([[], { a: undone }]);
  });

  test("nor for an operator that was changed meanwhile", async () => {
    const workspace = scratchWorkspace({ a: "x<1\ny=2\nz=3\n" });
    await apply(workspace, { a: "x<1\ny=2\nz=4\n" }, "printf 'x<=1\\ny=2\\nz=4\\n' > a");
    unwrap(await undo(workspace));
    expect(treeOf(workspace.root)).toEqual({ a: "x<=1\ny=2\nz=3\n" });
  });

  test("that is cancelled rolls back", async () => {
    const workspace = scratchWorkspace({ a: "old" });
    const cancel = new AbortController();
    const check = { command: "echo $$ > ../pid; sleep 600", timeoutSec: 100, signal: cancel.signal };
    const result = applyChanges(workspace, { ...requestFor(workspace, "run", { a: "new" }), check });
    await pidIn(path.join(workspace.root, "../pid"));
    cancel.abort();
    expect(await result).toMatchObject({ status: "rolled_back", check: { cancelled: true } });
    expect(treeOf(workspace.root)).toEqual({ a: "old" });
  });

  test("that passes and rewrites files has that join the transaction", async () => {
    const workspace = scratchWorkspace({ a: "old", b: "old" });
    const result = await apply(workspace, { a: "new", b: "new", c: "new" }, "printf formatted > a; rm c");
    const rewritten = [
      { path: "a", text: "formatted" },
      { path: "c", text: null },
    ];
    expect(result).toMatchObject({ status: "applied", check: { rewritten } });
    unwrap(await undo(workspace));
    expect(treeOf(workspace.root)).toEqual({ a: "old", b: "old" });
    unwrap(await redo(workspace));
    expect(treeOf(workspace.root)).toEqual({ a: "formatted", b: "new" });
  });

  test("leaves no background process holding the lock", async () => {
    const workspace = scratchWorkspace({ a: "old" });
    await apply(workspace, { a: "new" }, "sleep 600 & echo $! > ../pid");
    const result = await undo(workspace);
    process.kill(await pidIn(path.join(workspace.root, "../pid")));
    expect(result.ok).toBe(true);
  });
});
