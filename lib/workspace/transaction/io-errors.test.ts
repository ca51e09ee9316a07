import { expect, test } from "vitest";
import { diskFull, faultyDisk } from "../testing/faulty-disk";
import { expectSettled, mixedRequest, mixedTrees, mixedWorkspace, stepsToCommit } from "../testing/mixed-change";
import { redo, undo } from "../testing/requests";
import { treeOf, unwrap } from "../testing/scratch";
import type { Workspace } from "../workspace";
import { applyChanges } from "./apply-changes";
import type { Disk } from "./disk";
import { recover } from "./recover";

interface Scenario {
  /** The steps before the check are those of a plain apply. */
  startsAtCheck?: boolean;
  prepare?(workspace: Workspace): Promise<unknown>;
  /** Says whether the change is applied once it has run, going by what it reported. */
  run(workspace: Workspace, disk: Disk): Promise<boolean>;
}

const apply = async (workspace: Workspace, disk?: Disk, check?: string) =>
  (await applyChanges(workspace, mixedRequest(workspace, check), disk)).status === "applied";

const SCENARIOS: Record<string, Scenario> = {
  apply: { run: apply },
  "the rollback after a failed check": {
    startsAtCheck: true,
    run: (workspace, disk) => apply(workspace, disk, "false"),
  },
  undo: { prepare: apply, run: async (workspace, disk) => !(await undo(workspace, "mixed", disk)).ok },
};

test.each(Object.entries(SCENARIOS))(
  "one I/O error at each step of %s: all or nothing, at once",
  async (_, scenario) => {
    const trees = await mixedTrees();
    const first = scenario.startsAtCheck ? await stepsToCommit() : 1;
    let failAt = first - 1;
    for (let reached = true; reached; ) {
      reached = false;
      failAt += 1;
      const workspace = mixedWorkspace();
      await scenario.prepare?.(workspace);
      const disk = faultyDisk((count) => {
        if (count !== failAt) return;
        reached = true;
        diskFull();
      });
      const side = (await scenario.run(workspace, disk)) ? "after" : "before";
      expect(treeOf(workspace.root, true), `step ${failAt}`).toEqual(trees[side]);
      await recover(workspace);
      expect(expectSettled(workspace, trees, `step ${failAt}`)).toBe(side);
    }
    expect(failAt - first).toBeGreaterThan(20);
  },
);

test("a disk that stays broken from each step on: the next start settles it, and undo and redo still work", async () => {
  const trees = await mixedTrees();
  const sides = new Set<string>();
  for (let failFrom = 1, reached = true; reached; failFrom += 1) {
    reached = false;
    const workspace = mixedWorkspace();
    const disk = faultyDisk((count) => {
      reached = count >= failFrom;
      if (reached) diskFull();
    });
    const result = await applyChanges(workspace, mixedRequest(workspace), disk);
    if (result.status === "failed") {
      expect(result).toMatchObject({ code: "ERR_IO", message: expect.stringContaining("no space left on device") });
      expect(result.message).not.toContain("No file was changed");
    }
    await recover(workspace);
    const side = expectSettled(workspace, trees, `step ${failFrom}`);
    expect(side).toBe(result.status === "applied" ? "after" : "before");
    sides.add(side);
    if (side === "before") continue;
    unwrap(await undo(workspace));
    expect(expectSettled(workspace, trees, "undone")).toBe("before");
    unwrap(await redo(workspace));
    expect(expectSettled(workspace, trees, "redone")).toBe("after");
  }
  expect([...sides]).toEqual(["before", "after"]);
});

test("nothing needs space once the first path has changed, and all that a rollback needs is synced by then", async () => {
  const workspace = mixedWorkspace();
  const log: string[] = [];
  const disk = faultyDisk((_, operation, args) => {
    const target = String(operation === "rename" && String(args[1]).endsWith(".json") ? args[1] : args[0]);
    log.push(`${operation} ${target.replace(workspace.root, "root").replace(workspace.stateFolder, "state")}`);
  });
  await apply(workspace, disk);
  const first = log.findIndex((line) => line.startsWith("rename root/"));
  expect(log[first - 1]).toBe("syncFolder state");
  expect(log.slice(first).filter((line) => line.startsWith("writeFile"))).toEqual([]);
  expect(log.slice(first, log.indexOf("rename state/history.json"))).toContain("syncFolder root");
});

test("a path that can't be put back does not keep the others new, and is put back at the next start", async () => {
  const trees = await mixedTrees();
  const workspace = mixedWorkspace();
  const commit = await stepsToCommit();
  const disk = faultyDisk((count, _, args) => void (count >= commit && String(args[1]).endsWith("/old") && diskFull()));
  const result = await applyChanges(workspace, mixedRequest(workspace, "false"), disk);
  expect(result).toMatchObject({ code: "ERR_IO", message: expect.stringContaining("Rolling back failed too") });
  expect(treeOf(workspace.root)).toMatchObject({ "run.sh": "old run", "gone.txt": "gone" });
  expect(await recover(workspace)).toMatchObject([
    { message: expect.stringContaining("apply was rolled back. Restored: old/link, old/x.bin.") },
  ]);
  expect(expectSettled(workspace, trees, "recovered")).toBe("before");
});
