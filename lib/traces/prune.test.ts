import fs from "node:fs";
import path from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { requestFor } from "../workspace/testing/requests";
import { scratchWorkspace, treeOf, unwrap } from "../workspace/testing/scratch";
import { applyChanges } from "../workspace/transaction/apply-changes";
import type { Workspace } from "../workspace/workspace";
import { blankTrace } from "./blank-trace";
import { diskUse } from "./disk-use";
import { writeObject } from "./objects";
import { prune } from "./prune";
import { listTraceIds } from "./read-trace";
import { writeTrace } from "./recorder";
import type { Trace } from "./trace-format";

const DAY_MS = 86_400_000;

afterEach(() => vi.useRealTimers());

function addTrace(workspace: Workspace, id: string, ageInDays: number, fields: Partial<Trace> = {}) {
  const createdAt = new Date(Date.now() - ageInDays * DAY_MS).toISOString();
  unwrap(writeTrace(workspace, { ...blankTrace(id, createdAt, "session"), outcome: "applied", ...fields }));
}

function addObject(workspace: Workspace, text: string, ageInMinutes = 120) {
  const hash = unwrap(writeObject(workspace, text));
  const time = new Date(Date.now() - ageInMinutes * 60_000);
  fs.utimesSync(path.join(workspace.dataFolder, "objects", hash), time, time);
  return hash;
}

const logNaming = (workspace: Workspace, ...hashes: string[]) =>
  addObject(workspace, JSON.stringify(hashes.map((object) => ({ text: { object } }))));
const objects = (workspace: Workspace) => new Set(fs.readdirSync(path.join(workspace.dataFolder, "objects")));

test("only our own old traces of ended runs go", async () => {
  const foreign = fs.readFileSync(
    new URL("fixtures/papa-yu/0b6e1c52-7a41-4d0e-9c3f-5d2a8e7b1f01.json", import.meta.url),
  );
  const workspace = scratchWorkspace({ ".papa-yu/traces/foreign.json": foreign, ".papa-yu/traces/broken.json": "{" });
  fs.utimesSync(path.join(workspace.dataFolder, "traces/foreign.json"), 0, 0);
  addTrace(workspace, "old", 31);
  addTrace(workspace, "dry-run", 31, { outcome: "previewed", source: "apply" });
  addTrace(workspace, "online_unused", 31);
  addTrace(workspace, "online_used", 31);
  addTrace(workspace, "recent", 29, { online_trace_id: "online_used" });
  addTrace(workspace, "waits-for-apply", 99, { outcome: "previewed" });
  addTrace(workspace, "waits-for-paste", 99, { outcome: "running" });
  addTrace(workspace, "at-work", 99, { outcome: "running", pid: process.pid });

  expect(unwrap(await prune(workspace, 30)).traces.count).toBe(3);
  const kept = ["at-work", "broken", "foreign", "online_used", "recent", "waits-for-apply", "waits-for-paste"];
  expect(listTraceIds(workspace).sort()).toEqual(kept);
});

test("an object stays while a kept trace needs it, or for an hour; the preview counts the same", async () => {
  const workspace = scratchWorkspace({ ".papa-yu/objects/README": "mine", "docs/golden_traces/v3/001_a.json": "{}" });
  const shared = addObject(workspace, "shared");
  const keptLog = logNaming(workspace, shared);
  const fresh = addObject(workspace, "fresh", 59);
  addObject(workspace, "orphan", 61);
  addTrace(workspace, "old", 40, { input_log: logNaming(workspace, shared, addObject(workspace, "own")) });
  addTrace(workspace, "recent", 1, { input_log: keptLog });

  const [tree, before] = [treeOf(workspace.root), await diskUse(workspace)];
  const preview = unwrap(await prune(workspace, 30, true));
  expect(treeOf(workspace.root)).toEqual(tree);
  expect(unwrap(await prune(workspace, 30))).toMatchObject(preview);
  expect(objects(workspace)).toEqual(new Set(["README", shared, keptLog, fresh]));
  const after = await diskUse(workspace);
  expect(preview).toEqual({
    traces: { count: 1, bytes: before.traces.bytes - after.traces.bytes },
    objects: { count: 3, bytes: before.objects.bytes - after.objects.bytes },
    undo: { count: 0 },
  });
  expect(treeOf(workspace.root)).toHaveProperty(["docs/golden_traces/v3/001_a.json"]);
});

test("a trace of a newer format keeps its objects", async () => {
  const workspace = scratchWorkspace();
  const inner = addObject(workspace, "inner");
  const log = logNaming(workspace, inner);
  fs.mkdirSync(path.join(workspace.dataFolder, "traces"));
  fs.writeFileSync(path.join(workspace.dataFolder, "traces/newer.json"), JSON.stringify({ format: 2, inputs: log }));
  unwrap(await prune(workspace, 0));
  expect([listTraceIds(workspace), objects(workspace)]).toEqual([["newer"], new Set([inner, log])]);
});

test("nothing is removed through a link", async () => {
  const other = scratchWorkspace();
  addTrace(other, "old", 99);
  addObject(other, "orphan");
  const tree = treeOf(other.root);
  const links = ["traces", "objects"].map((name) => [`.papa-yu/${name}`, { link: path.join(other.dataFolder, name) }]);
  unwrap(await prune(scratchWorkspace(Object.fromEntries(links)), 0));
  unwrap(await prune(scratchWorkspace({ ".papa-yu": { link: other.dataFolder } }), 0));
  expect(treeOf(other.root)).toEqual(tree);
});

test("undo history goes at the same age", async () => {
  const workspace = scratchWorkspace();
  await applyChanges(workspace, requestFor(workspace, "run", { "a.txt": "a" }));
  expect(unwrap(await prune(workspace, 30)).undo.count).toBe(0);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 31 * DAY_MS });
  expect(unwrap(await prune(workspace, 30, true)).undo.count).toBe(1);
  expect(unwrap(await prune(workspace, 30)).undo.count).toBe(1);
  expect((await diskUse(workspace)).undo.count).toBe(0);
});

test.each([-1, 1.5, Number.NaN, 1e9])("an age of %d is refused", async (days) => {
  const workspace = scratchWorkspace();
  addTrace(workspace, "old", 99);
  expect(await prune(workspace, days)).toMatchObject({ code: "ERR_BAD_INPUT" });
  expect(listTraceIds(workspace)).toEqual(["old"]);
});
