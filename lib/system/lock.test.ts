import path from "node:path";
import Database from "libsql";
import { expect, test, vi } from "vitest";
import { plant, scratchWorkspace } from "../workspace/testing/scratch";
import { withLock } from "./lock";

test("writers in one process take turns, and waiting does not block the one that holds the lock", async () => {
  const workspace = scratchWorkspace();
  const log: string[] = [];
  const work = async () => {
    log.push("in");
    await new Promise((resolve) => setTimeout(resolve, 30));
    log.push("out");
  };
  await Promise.all([1, 2, 3].map(() => withLock(workspace, 60_000, work)));
  expect(log).toEqual(["in", "out", "in", "out", "in", "out"]);
});

test("the lock is let go when the work throws, and each workspace has its own", async () => {
  const [one, other] = [scratchWorkspace(), scratchWorkspace()];
  await expect(withLock(one, 0, () => Promise.reject(new Error("a bug")))).rejects.toThrow("a bug");
  expect(await withLock(one, 0, () => withLock(other, 0, () => 1))).toEqual({
    ok: true,
    value: { ok: true, value: 1 },
  });
});

test("a lock file that something has written to still works", async () => {
  const workspace = scratchWorkspace();
  plant(workspace.stateFolder, { lock: "not a database".repeat(100) });
  expect(await withLock(workspace, 0, () => 1)).toEqual({ ok: true, value: 1 });
});

test("libsql's own loader, which other systems go through, takes the very same lock", async () => {
  const workspace = scratchWorkspace();
  await withLock(workspace, 0, async () => {
    const outsider = new Database(path.join(workspace.stateFolder, "lock"));
    expect(() => outsider.exec("BEGIN EXCLUSIVE")).toThrow("locked");
    outsider.close();
    vi.spyOn(process, "arch", "get").mockReturnValueOnce("s390x");
    expect(await withLock(workspace, 0, () => 1)).toMatchObject({ code: "ERR_BUSY" });
  });
  vi.spyOn(process, "arch", "get").mockReturnValueOnce("s390x");
  expect(await withLock(workspace, 0, () => 1)).toEqual({ ok: true, value: 1 });
  vi.restoreAllMocks();
});
