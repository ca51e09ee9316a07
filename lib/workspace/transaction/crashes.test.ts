import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { withLock } from "../../system/lock";
import { diskFull, faultyDisk } from "../testing/faulty-disk";
import { expectSettled, mixedRequest, mixedTrees, mixedWorkspace, stepsToCommit } from "../testing/mixed-change";
import { requestFor } from "../testing/requests";
import { hasEnded, pidIn, plant, scratchWorkspace, treeOf, until, unwrap } from "../testing/scratch";
import type { Job } from "../testing/writer-main";
import { useWriters } from "../testing/writer-process";
import type { Workspace } from "../workspace";
import { applyChanges } from "./apply-changes";
import { recover } from "./recover";
import { readHistory, undo } from "./undo";

const startWriter = useWriters();
const runWriter = async (job: Job) => (await startWriter()).run(job);

/** Kills a process at each step in turn until one gets through. Gives the side that each was settled on. */
async function killAtEachStep(prepare: (workspace: Workspace) => Promise<Job["task"]>, first = 1): Promise<string[]> {
  const trees = await mixedTrees();
  const sides: string[] = [];
  let next = startWriter();
  for (let dieAt = first; ; dieAt += 1) {
    const workspace = mixedWorkspace();
    const task = await prepare(workspace);
    const writer = await next;
    next = startWriter();
    const result = await writer.run({ workspace, task, dieAt });
    await recover(workspace);
    sides.push(expectSettled(workspace, trees, `killed at step ${dieAt}`));
    if (result !== "killed") break;
  }
  (await next).child.kill();
  expect(sides.length).toBeGreaterThan(20);
  return sides.filter((side, index) => side !== sides[index - 1]);
}

describe("kill -9 at each step leaves all old or all new after the next start, with nothing stray", () => {
  test("of an apply", async () => {
    expect(await killAtEachStep(async (workspace) => mixedRequest(workspace))).toEqual(["before", "after"]);
  });

  test("of the rollback after a failed check", async () => {
    const failing = async (workspace: Workspace) => mixedRequest(workspace, "false");
    expect(await killAtEachStep(failing, await stepsToCommit())).toEqual(["before"]);
  });

  test("of an undo", async () => {
    const sides = await killAtEachStep(async (workspace) => {
      await applyChanges(workspace, mixedRequest(workspace));
      return "undo";
    });
    expect(sides).toEqual(["after", "before"]);
  });

  test("of recovery itself", async () => {
    const commit = await stepsToCommit();
    const sides = await killAtEachStep(async (workspace) => {
      const brokenAtCommit = faultyDisk((count) => void (count >= commit && diskFull()));
      await applyChanges(workspace, mixedRequest(workspace), brokenAtCommit);
      return "recover";
    });
    expect(sides).toEqual(["before"]);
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
      action: "apply",
      restored: ["b.txt", "moved.sh", "new/c.txt", "new/moved.sh", "old/link", "old/x.bin"],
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
    const newer = fs.readFileSync(journal, "utf8").replace('"format": 1', '"format": 2');
    fs.writeFileSync(journal, newer);
    expect(await recover(workspace)).toMatchObject([
      { action: null, message: expect.stringContaining("newer release") },
    ]);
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
    expect(await withLock(workspace, 50, () => "taken")).toMatchObject({ code: "ERR_BUSY" });
    expect(treeOf(workspace.root)).toEqual({ a: "new" });

    writer.child.kill("SIGKILL");
    expect(await ended).toBe("killed");
    expect(await recover(workspace)).toMatchObject([{ id: "checked", restored: ["a"] }]);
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
  const held = await withLock(workspace, 0, async () => {
    expect(await withLock(workspace, 30, () => "taken")).toMatchObject({ code: "ERR_BUSY" });
    await runWriter({ workspace, task: "recover" });
    return fs.existsSync(path.join(workspace.stateFolder, "journal.tmp"));
  });
  expect(unwrap(held)).toBe(true);
  await runWriter({ workspace, task: "recover" });
  expect(treeOf(workspace.stateFolder)).toEqual({ lock: "" });
});
