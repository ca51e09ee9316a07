import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { succeed } from "../../protocol/result";
import { withLock } from "../../system/lock";
import { diskFull, faultyDisk } from "../testing/faulty-disk";
import { expectSettled, mixedRequest, mixedTrees, mixedWorkspace, stepsToCommit } from "../testing/mixed-change";
import { requestFor, undo } from "../testing/requests";
import { hasEnded, pidIn, plant, scratchFolder, scratchWorkspace, treeOf, until, unwrap } from "../testing/scratch";
import type { Job } from "../testing/writer-main";
import { useWriters } from "../testing/writer-process";
import { openWorkspace, type Workspace } from "../workspace";
import { applyChanges } from "./apply-changes";
import type { Disk } from "./disk";
import { recover } from "./recover";
import { readHistory } from "./undo";

const startWriter = useWriters();
const runWriter = async (job: Job) => (await startWriter()).run(job);

/** Recovers each of the workspaces that a run of crashes left. Gives the sides that they were settled on, in order. */
async function settle(crashed: Workspace[], first = 1): Promise<string[]> {
  expect(crashed.length).toBeGreaterThan(20);
  const trees = await mixedTrees();
  const sides: string[] = [];
  for (const [index, workspace] of crashed.entries()) {
    await recover(workspace);
    sides.push(expectSettled(workspace, trees, `crashed at step ${first + index}`));
  }
  return sides.filter((side, index) => side !== sides[index - 1]);
}

/** A kill leaves the disk just as it is, so a copy made at each step stands for one, and needs no process of its own. */
async function copyAtEachStep(workspace: Workspace, work: (disk: Disk) => Promise<unknown>, first = 1) {
  const [scratch, folder] = [path.dirname(workspace.root), scratchFolder()];
  const copies: Workspace[] = [];
  const copy = () => {
    const place = path.join(folder, String(copies.length));
    execFileSync("cp", ["-a", scratch, place]);
    const copied = unwrap(openWorkspace(path.join(place, "project"), path.join(place, "home")));
    fs.renameSync(workspace.stateFolder.replace(scratch, place), copied.stateFolder);
    copies.push(copied);
  };
  await work(faultyDisk((count) => void (count >= first && copy())));
  copy();
  return copies;
}

describe("a crash at each step leaves all old or all new after the next start, with nothing stray", () => {
  test("of an apply, by kill -9", async () => {
    const crashed: Workspace[] = [];
    let next = startWriter();
    for (let result: unknown = "killed"; result === "killed"; ) {
      const workspace = mixedWorkspace();
      const writer = await next;
      next = startWriter();
      result = await writer.run({ workspace, task: mixedRequest(workspace), dieAt: crashed.push(workspace) });
    }
    (await next).child.kill();
    expect(await settle(crashed)).toEqual(["before", "after"]);
  });

  test("of the rollback after a failed check", async () => {
    const [workspace, commit] = [mixedWorkspace(), await stepsToCommit()];
    const fail = (disk: Disk) => applyChanges(workspace, mixedRequest(workspace, "false"), disk);
    expect(await settle(await copyAtEachStep(workspace, fail, commit), commit)).toEqual(["before"]);
  });

  test("of an undo", async () => {
    const workspace = mixedWorkspace();
    await applyChanges(workspace, mixedRequest(workspace));
    const crashed = await copyAtEachStep(workspace, (disk) => undo(workspace, undefined, disk));
    expect(await settle(crashed)).toEqual(["after", "before"]);
  });

  test("of recovery itself", async () => {
    const [workspace, commit] = [mixedWorkspace(), await stepsToCommit()];
    const brokenAtCommit = faultyDisk((count) => void (count >= commit && diskFull()));
    await applyChanges(workspace, mixedRequest(workspace), brokenAtCommit);
    expect(await settle(await copyAtEachStep(workspace, (disk) => recover(workspace, disk)))).toEqual(["before"]);
  });
});

describe("after a crash", () => {
  async function crashed(): Promise<Workspace> {
    const workspace = mixedWorkspace();
    expect(await runWriter({ workspace, task: mixedRequest(workspace), dieAt: "history.json" })).toBe("killed");
    return workspace;
  }

  test("the user's work survives, both versions are kept, and the user is told", async () => {
    const workspace = await crashed();
    plant(workspace.root, { "run.sh": "mine", "gone.txt": "mine too", "new/mine.txt": "and mine" });
    const [recovery, ...others] = await recover(workspace);
    expect(others).toEqual([]);
    expect(recovery).toMatchObject({
      id: "mixed",
      message: expect.stringContaining(
        "apply was rolled back. Restored: b.txt, moved.sh, new/c.txt, new/moved.sh, old/link, old/x.bin.",
      ),
    });
    const tree = treeOf(workspace.root);
    expect(tree).toMatchObject({
      "run.sh": "mine",
      "gone.txt": "mine too",
      "new/mine.txt": "and mine",
      "b.txt": "old b",
    });
    expect(tree).not.toHaveProperty(["new/c.txt"]);
    const keptFolder = path.join(workspace.stateFolder, "kept");
    const kept = Object.entries(treeOf(keptFolder)).filter(([, content]) => content !== "/");
    expect(kept.map(([, content]) => content).sort()).toEqual(["gone", "old run"]);
    for (const [name] of kept) expect(recovery?.message).toContain(path.join(keptFolder, name));
    expect(await recover(workspace)).toEqual([]);
  });

  test("at the commit, a line that was saved during the check survives", async () => {
    const workspace = scratchWorkspace({ a: "old\n" });
    const task = requestFor(workspace, "checked", { a: "new\n" }, "echo mine >> a");
    expect(await runWriter({ workspace, task, dieAt: "history.json" })).toBe("killed");
    expect(await recover(workspace)).toMatchObject([{ message: expect.stringContaining("left alone: a.") }]);
    expect(treeOf(workspace.root)).toEqual({ a: "new\nmine\n" });
  });

  test("a folder that was swapped for a link does not lead recovery outside", async () => {
    const workspace = await crashed();
    fs.rmSync(path.join(workspace.root, "new"), { recursive: true });
    plant(workspace.root, { "../out/c.txt": "c", new: { link: "../out" }, old: { link: "../out" } });
    await recover(workspace);
    expect(treeOf(path.join(workspace.root, "../out"))).toEqual({ "c.txt": "c" });
    expect(treeOf(workspace.root)["run.sh"]).toBe("old run");
  });

  test("a writer that was already running rolls back first, and the next start reports it", async () => {
    const workspace = await crashed();
    expect(await applyChanges(workspace, requestFor(workspace, "next", { z: "z" }))).toMatchObject({
      status: "applied",
    });
    expect(treeOf(workspace.root)).toMatchObject({ "run.sh": "old run", z: "z" });
    expect(await recover(workspace)).toMatchObject([{ id: "mixed" }]);
    expect(await recover(workspace)).toEqual([]);
  });

  test("a journal of a newer format is left as it is, and stops writes", async () => {
    const workspace = await crashed();
    const journal = path.join(workspace.stateFolder, "journal.json");
    const newer = fs.readFileSync(journal, "utf8").replace('"format": 2', '"format": 3');
    fs.writeFileSync(journal, newer);
    expect(await recover(workspace)).toMatchObject([{ id: "", message: expect.stringContaining("newer release") }]);
    expect(await undo(workspace)).toMatchObject({ code: "ERR_NEWER_FORMAT" });
    expect(fs.readFileSync(journal, "utf8")).toBe(newer);
  });

  test("during the check, the check ends too, and does not hold the lock", async () => {
    const workspace = scratchWorkspace({ a: "old" });
    const writer = await startWriter();
    const task = requestFor(workspace, "checked", { a: "new" }, "sleep 600 & echo $! > ../pid; wait");
    const ended = writer.run({ workspace, task });
    const sleeper = await pidIn(path.join(workspace.root, "../pid"));

    // While the writer lives, its transaction is nobody else's to roll back.
    expect(await recover(workspace)).toEqual([]);
    expect(await withLock(workspace.stateFolder, 50, () => succeed("taken"))).toMatchObject({ code: "ERR_BUSY" });
    expect(treeOf(workspace.root)).toEqual({ a: "new" });

    writer.child.kill("SIGKILL");
    expect(await ended).toBe("killed");
    expect(await recover(workspace)).toMatchObject([
      { id: "checked", message: expect.stringContaining("apply was rolled back. Restored: a.") },
    ]);
    expect(treeOf(workspace.root)).toEqual({ a: "old" });
    await until(() => hasEnded(sleeper));
  });
});

test("of several processes that race with one base hash, exactly one wins", async () => {
  const workspace = scratchWorkspace({ a: "base", b: "base" });
  const writers = await Promise.all(Array.from({ length: 6 }, startWriter));
  const tasks = writers.map((_, index) => requestFor(workspace, `${index}`, { a: `${index}`, b: `${index}` }));
  const results = await Promise.all(tasks.map((task, index) => writers[index]?.run({ workspace, task })));
  const statuses = results.map((result) => (result as { status: string }).status);
  expect(statuses.toSorted()).toEqual(["applied", "stale", "stale", "stale", "stale", "stale"]);
  const winner = `${statuses.indexOf("applied")}`;
  expect(treeOf(workspace.root)).toEqual({ a: winner, b: winner });
  expect(readHistory(workspace).applied).toEqual([winner]);
});

test("a writer in this process that gives up waiting does not free the lock for other processes", async () => {
  const workspace = scratchWorkspace();
  plant(workspace.stateFolder, { "journal.tmp": "a live writer's draft" });
  const held = await withLock(workspace.stateFolder, 0, async () => {
    expect(await withLock(workspace.stateFolder, 30, () => succeed("taken"))).toMatchObject({ code: "ERR_BUSY" });
    await runWriter({ workspace, task: "recover" });
    return succeed(fs.existsSync(path.join(workspace.stateFolder, "journal.tmp")));
  });
  expect(unwrap(held)).toBe(true);
  await runWriter({ workspace, task: "recover" });
  expect(treeOf(workspace.stateFolder)).toEqual({ lock: "" });
});
