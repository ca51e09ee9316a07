import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { planChanges, targetsOf } from "../../engine/plan/plan-changes";
import { MAX_TOUCHED_BYTES } from "../../protocol/limits";
import { hashLargeFile } from "../../system/read-regular-file";
import { readSnapshots } from "../read/read-snapshots";
import { ACROSS_MOUNTS, diskFull, faultyDisk } from "../testing/faulty-disk";
import { redo, requestFor, undo } from "../testing/requests";
import { scratchWorkspace, unwrap } from "../testing/scratch";
import { applyChanges } from "./apply-changes";
import { historyUsage } from "./prune-history";

const MOVE = { "weights.bin": { op: "move", to: "models/weights.bin" } } as const;

function withLargeFile() {
  const workspace = scratchWorkspace({ "weights.bin": { text: "head", mode: 0o640 } });
  const at = (name) => path.join(workspace.root, name);
  fs.truncateSync(at("weights.bin"), MAX_TOUCHED_BYTES);
  fs.appendFileSync(at("weights.bin"), "tail");
  const facts = (name) => fs.existsSync(at(name)) && [hashLargeFile(at(name)), fs.statSync(at(name)).mode & 0o777];
  const both = () => [facts("weights.bin"), facts("models/weights.bin")];
  return { workspace, at, both, file: facts("weights.bin") };
}

test("a file too large to edit is moved, undone and redone, with no copy left in the home folder", async () => {
  const { workspace, both, file } = withLargeFile();
  expect(await applyChanges(workspace, requestFor(workspace, "run", MOVE))).toMatchObject({ status: "applied" });
  expect(both()).toEqual([false, file]);
  expect(historyUsage(workspace).bytes).toBeLessThan(10_000);
  unwrap(await undo(workspace));
  expect(both()).toEqual([file, false]);
  unwrap(await redo(workspace));
  expect(both()).toEqual([false, file]);
});

test("a large file stays where it was after a failed check, a full disk or a save since the preview", async () => {
  const { workspace, at, both, file } = withLargeFile();
  const checked = await applyChanges(workspace, requestFor(workspace, "run", MOVE, "exit 1"));
  expect([checked.status, both()]).toEqual(["rolled_back", [file, false]]);

  const request = requestFor(workspace, "run", MOVE);
  const full = faultyDisk((_, __, [, content]) => content?.copyOf && diskFull(), ACROSS_MOUNTS);
  expect([(await applyChanges(workspace, request, full)).status, both()]).toEqual(["failed", [file, false]]);

  const saving = faultyDisk(
    (_, __, [, content]) => content?.copyOf && fs.appendFileSync(at("weights.bin"), "!"),
    ACROSS_MOUNTS,
  );
  expect((await applyChanges(workspace, request, saving)).status).toBe("stale");
  expect(fs.statSync(at("weights.bin")).size).toBe(MAX_TOUCHED_BYTES + 5);
  expect(fs.readdirSync(workspace.root)).toEqual(["weights.bin"]);
});

test("a failed check that writes over a large moved file can't lose it, and a passing one leaves no copy", async () => {
  const { workspace, both, file } = withLargeFile();
  const failed = await applyChanges(workspace, requestFor(workspace, "run", MOVE, "printf x > models/*; false"));
  expect([failed.status, both()]).toEqual(["rolled_back", [file, false]]);
  expect(failed.kept.map((name) => fs.readFileSync(name, "utf8"))).toEqual(["x"]);
  await applyChanges(workspace, requestFor(workspace, "run", MOVE, "true"));
  expect(historyUsage(workspace).bytes).toBeLessThan(10_000);
  unwrap(await undo(workspace));
  expect(both()).toEqual([file, false]);
});

test("a rollback moves the file back even if the check has removed its second name", async () => {
  const { workspace, both, file } = withLargeFile();
  const check = `rm '${workspace.stateFolder}'/undo/*/held-*; false`;
  const result = await applyChanges(workspace, requestFor(workspace, "run", MOVE, check));
  expect([result, both()]).toMatchObject([{ status: "rolled_back" }, [file, false]]);
});

test("two large files with the same bytes are both moved back after a failed check", async () => {
  const { workspace, at } = withLargeFile();
  fs.copyFileSync(at("weights.bin"), at("twin.bin"));
  const wishes = { ...MOVE, "twin.bin": { op: "move", to: "other.bin" } } as const;
  expect((await applyChanges(workspace, requestFor(workspace, "run", wishes, "false"))).status).toBe("rolled_back");
  expect(fs.readdirSync(workspace.root).sort()).toEqual(["twin.bin", "weights.bin"]);
});

test("undo brings back a large file whose moved copy a passing check has removed", async () => {
  const { workspace, both, file } = withLargeFile();
  await applyChanges(workspace, requestFor(workspace, "run", MOVE, "rm models/weights.bin"));
  unwrap(await undo(workspace));
  expect(both()).toEqual([file, false]);
});

test("undo never removes a large file whose bytes it could not bring back", async () => {
  const workspace = scratchWorkspace({ "a.txt": "old\n" });
  const check = `truncate -s ${MAX_TOUCHED_BYTES + 1} a.txt`;
  await applyChanges(workspace, requestFor(workspace, "run", { "a.txt": "new\n" }, check));
  expect(await undo(workspace)).toMatchObject({ ok: false, message: expect.stringContaining("too large") });
  expect(fs.statSync(path.join(workspace.root, "a.txt")).size).toBe(MAX_TOUCHED_BYTES + 1);
});

test("the engine plans the move of a large file, and refuses an edit that goes with it", () => {
  const { workspace } = withLargeFile();
  const plan = (actions) =>
    planChanges(actions, readSnapshots(workspace, targetsOf(actions)), { protocol: 3, normalizeEol: false });
  const move = { kind: "MOVE_FILE", path: "weights.bin", to: "w.bin" };
  expect(plan([move])).toMatchObject({ ok: true, changes: [{ op: "move", to: "w.bin" }] });
  const edit = { kind: "EDIT_FILE", path: "weights.bin", base_sha256: "0".repeat(64), edits: [] };
  expect(plan([move, edit])).toMatchObject({ ok: false, failures: [{ code: "ERR_FILE_TOO_LARGE" }] });
});
