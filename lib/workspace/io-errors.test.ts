import { expect, test } from "vitest";
import { applyChanges } from "./apply-changes";
import type { Disk } from "./disk";
import { recover } from "./recover";
import { diskFull, faultyDisk } from "./testing/faulty-disk";
import { expectSettled, mixedRequest, mixedTrees, mixedWorkspace } from "./testing/mixed-change";
import { treeOf, unwrap } from "./testing/scratch";
import { redo, undo } from "./undo";
import type { Workspace } from "./workspace";

interface Scenario {
  prepare?(workspace: Workspace): Promise<unknown>;
  /** Says whether the change is applied once it has run, going by what it reported. */
  run(workspace: Workspace, disk: Disk): Promise<boolean>;
}

const apply = async (workspace: Workspace, disk?: Disk, check?: string) =>
  (await applyChanges(workspace, mixedRequest(workspace, check), disk)).status === "applied";

const SCENARIOS: Record<string, Scenario> = {
  apply: { run: apply },
  "the rollback after a failed check": { run: (workspace, disk) => apply(workspace, disk, "false") },
  undo: { prepare: apply, run: async (workspace, disk) => !(await undo(workspace, "mixed", disk)).ok },
};

test.each(Object.entries(SCENARIOS))(
  "one I/O error at each step of %s: all or nothing, at once",
  async (_, scenario) => {
    const trees = await mixedTrees();
    let failAt = 0;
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
    expect(failAt).toBeGreaterThan(30);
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
    const target = String(operation === "rename" ? args[1] : args[0]);
    log.push(`${operation} ${target.replace(workspace.root, "root").replace(workspace.stateFolder, "state")}`);
  });
  await apply(workspace, disk);
  const first = log.indexOf("rename root/run.sh");
  expect(log[first - 1]).toBe("syncFolder state");
  expect(log.slice(first).filter((line) => line.startsWith("writeFile"))).toEqual([]);
  expect(log.slice(first, log.indexOf("rename state/history.json"))).toContain("syncFolder root");
});
