import path from "node:path";
import Database from "libsql";
import { expect, test } from "vitest";
import { succeed } from "../protocol/result";
import { plant, scratchWorkspace } from "../workspace/testing/scratch";
import { takeLock, withLock } from "./lock";

test("writers in one process take turns, and waiting does not block the one that holds the lock", async () => {
  const workspace = scratchWorkspace();
  const log: string[] = [];
  const work = async () => {
    log.push("in");
    await new Promise((resolve) => setTimeout(resolve, 30));
    log.push("out");
    return succeed(1);
  };
  await Promise.all([1, 2, 3].map(() => withLock(workspace.stateFolder, 60_000, work)));
  expect(log).toEqual(["in", "out", "in", "out", "in", "out"]);
});

test("the lock is let go when the work throws, and each workspace has its own", async () => {
  const [one, other] = [scratchWorkspace(), scratchWorkspace()];
  await expect(withLock(one.stateFolder, 0, () => Promise.reject(new Error("a bug")))).rejects.toThrow("a bug");
  expect(await withLock(one.stateFolder, 0, () => withLock(other.stateFolder, 0, () => succeed(1)))).toEqual(
    succeed(1),
  );
});

test("a lock file that something has written to still works", async () => {
  const workspace = scratchWorkspace();
  plant(workspace.stateFolder, { lock: "not a database".repeat(100) });
  expect(await withLock(workspace.stateFolder, 0, () => succeed(1))).toEqual({ ok: true, value: 1 });
});

test("the workspace's lock and a plain file lock are one mechanism", async () => {
  const workspace = scratchWorkspace();
  const file = path.join(workspace.stateFolder, "lock");
  expect(await withLock(workspace.stateFolder, 0, () => succeed(takeLock(file)))).toEqual({ ok: true, value: null });
  const release = takeLock(file);
  expect(await withLock(workspace.stateFolder, 0, () => succeed(1))).toMatchObject({ code: "ERR_BUSY" });
  release?.();
  expect(await withLock(workspace.stateFolder, 0, () => succeed(1))).toEqual({ ok: true, value: 1 });
});

test("the lock and an earlier release's, which was a SQLite transaction, keep each other out", () => {
  const file = path.join(scratchWorkspace().root, "lock");
  const earlier = new Database(file, { timeout: 0 });
  const release = takeLock(file);
  expect(() => earlier.exec("BEGIN EXCLUSIVE")).toThrow("locked");
  release?.();
  earlier.exec("BEGIN EXCLUSIVE");
  expect(takeLock(file)).toBeNull();
  earlier.close();
});
