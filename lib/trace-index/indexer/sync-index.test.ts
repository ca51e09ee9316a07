import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import Database from "libsql";
import { describe, expect, onTestFinished, test } from "vitest";
import { papayu, startPapayu } from "../../cli/testing/papayu";
import { completionContext } from "../../query/complete-query";
import { packageRoot } from "../../system/package-root";
import { unwrap } from "../../workspace/testing/scratch";
import { indexPath } from "../index-file";
import { indexStatus, unreadableFiles } from "../query/index-status";
import { listTraces, searchTraces } from "../query/search-traces";
import { suggest } from "../query/suggest";
import { filterOf, tracedWorkspace } from "../testing/scratch-index";
import { variedTrace, writeVariedTraces } from "../testing/varied-traces";
import { followIndex } from "./follow-index";
import { syncIndex } from "./sync-index";

const PATIENTLY = { timeout: 60_000, interval: 50 };

describe("reading the folder", () => {
  test("a broken file is counted and listed with its reason, until it is mended", async () => {
    const { ws, put, fileOf } = tracedWorkspace(3);
    fs.writeFileSync(fileOf("cut"), '{"format"');
    fs.writeFileSync(fileOf("newer"), '{"format": 2}');
    fs.writeFileSync(fileOf("odd\nname"), "{}");
    fs.symlinkSync(fileOf(variedTrace(0).trace_id), fileOf("link"));
    execFileSync("mkfifo", [fileOf("fifo")]);
    expect(unwrap(await syncIndex(ws))).toEqual({ indexed: 3, unreadable: 5 });
    expect(unwrap(await unreadableFiles(ws, 4))).toEqual([
      { file: "cut.json", code: "ERR_UNREADABLE", reason: expect.stringContaining("not valid JSON") },
      { file: "fifo.json", code: "ERR_UNREADABLE", reason: expect.stringContaining("not a regular file") },
      { file: "link.json", code: "ERR_UNREADABLE", reason: expect.stringContaining("not a regular file") },
      { file: "newer.json", code: "ERR_NEWER_FORMAT", reason: expect.stringContaining("Upgrade") },
    ]);

    put({ ...variedTrace(9), trace_id: "cut" });
    fs.rmSync(fileOf("newer"));
    expect(unwrap(await syncIndex(ws))).toEqual({ indexed: 4, unreadable: 3 });
  });

  test("odd values in a trace stop nothing", async () => {
    const { ws, put, total } = tracedWorkspace(0);
    const odd = "a\0b \ud800 '\"; --";
    const usage = { input_tokens: 1e300, output_tokens: -0.5 };
    put({
      ...variedTrace(1),
      goal: odd,
      model: odd,
      session_id: odd,
      error_codes: [odd, "x".repeat(9000)],
      usage,
      created_at: "1900-01-01",
    });
    put({ ...variedTrace(2), created_at: "+200000-01-01T00:00:00Z", duration_ms: 1e30, goal: "y".repeat(300_000) });
    expect(unwrap(await searchTraces(ws, [])).histogram.reduce((sum, bar) => sum + bar.all.count, 0)).toBe(2);
    for (const query of ["model:a*", '"a b"', "session:a*", "yyy", "since:2100-01-01"])
      expect(await total(query), query).toBe(1);
    expect(await total("path:a\0b")).toBe(0);
  });

  test("the newest files come first, progress is told, and a start with nothing new writes nothing", async () => {
    const { ws } = tracedWorkspace(800);
    const seen = [];
    const oldestIndexed = () =>
      new Database(indexPath(ws)).prepare("SELECT min(created_at), max(created_at) FROM traces").raw().all()[0];
    await syncIndex(ws, { onProgress: (progress) => seen.push({ ...progress, times: oldestIndexed() }) });
    expect(seen).toMatchObject([
      { done: 500, total: 800 },
      { done: 800, total: 800 },
    ]);
    expect(seen[0].times[1]).toBe(seen[1].times[1]);
    expect(seen[0].times[0] - seen[1].times[0]).toBeGreaterThan(25 * 86_400_000);

    const status = unwrap(await indexStatus(ws));
    await syncIndex(ws);
    expect(unwrap(await indexStatus(ws))).toEqual({ ...status, indexing: null, indexed: 800 });
  });

  test("a rewrite that keeps the size and the time is noticed", async () => {
    const { ws, put, fileOf, total } = tracedWorkspace(0);
    for (const goal of ["alpha", "gamma"]) {
      put({ ...variedTrace(1), trace_id: "t", goal });
      fs.utimesSync(fileOf("t"), 1000, 1000);
      await syncIndex(ws);
    }
    expect([await total("alpha"), await total("gamma")]).toEqual([0, 1]);
  });

  test("in a folder large enough for the helper thread, just the files that came, changed or went are dealt with", async () => {
    const { ws, put, fileOf } = tracedWorkspace(20);
    const broken = Array.from({ length: 6000 }, (_, index) => `broken${index}`);
    for (const id of broken) fs.writeFileSync(fileOf(id), "");
    expect(unwrap(await syncIndex(ws))).toEqual({ indexed: 20, unreadable: broken.length });

    const removed = [variedTrace(0).trace_id, ...broken.filter((_, index) => index % 100 === 1)];
    for (const id of removed) fs.rmSync(fileOf(id));
    put({ ...variedTrace(1), goal: "rewritten" });
    put({ ...variedTrace(30), trace_id: "broken0" });
    put(variedTrace(31));
    const seen = [];
    const synced = await syncIndex(ws, { onProgress: (progress) => seen.push(progress) });
    expect(unwrap(synced)).toEqual({ indexed: 21, unreadable: broken.length - removed.length });
    expect(seen.at(-1)).toEqual({ done: removed.length + 3, total: removed.length + 3 });
  });

  test("a run turns into an interrupted one when its process dies, though its file does not change", async () => {
    const { ws, put, total } = tracedWorkspace(0);
    const child = spawn(process.execPath, ["-e", "process.stdin.resume()"]);
    put({ ...variedTrace(1), outcome: "running", pid: child.pid });
    expect(await total("outcome:running")).toBe(1);
    child.stdin.end();
    await once(child, "exit");
    await syncIndex(ws);
    expect(await total("outcome:interrupted")).toBe(1);
  });

  test("a read-only workspace is inspected, and nothing is put into it", async () => {
    const { ws, folder, total } = tracedWorkspace(5);
    const folders = [ws.root, ws.dataFolder, folder];
    const times = () => folders.map((each) => fs.statSync(each).mtimeMs);
    const before = times();
    for (const each of folders) fs.chmodSync(each, 0o555);
    const found = await total().finally(() => {
      for (const each of folders) fs.chmodSync(each, 0o755);
    });
    expect(found).toBe(5);
    expect(times()).toEqual(before);
  });

  test("a traces folder behind a link is not read, and the user is told", async () => {
    const { ws, folder } = tracedWorkspace(2);
    await syncIndex(ws);
    fs.renameSync(folder, `${folder}2`);
    fs.symlinkSync(`${folder}2`, folder);
    expect(await syncIndex(ws)).toMatchObject({ code: "ERR_UNREADABLE", message: expect.stringContaining("link") });
    expect(unwrap(await indexStatus(ws))).toMatchObject({ indexed: 0, problem: expect.stringContaining("link") });
  });

  test("a state folder that can't be made is an error that says what to do", async () => {
    const { ws } = tracedWorkspace(1);
    fs.writeFileSync(ws.home, "");
    const refusal = { code: "ERR_IO", message: expect.stringContaining("PAPAYU_HOME") };
    expect(await syncIndex(ws)).toMatchObject(refusal);
    expect(await listTraces(ws, [])).toMatchObject(refusal);
  });
});

describe("the index is a cache", () => {
  const overwrite = (file: string, from: number) =>
    execFileSync(process.execPath, [
      "-e",
      `const [, file, from] = process.argv; fs.writeFileSync(file, fs.readFileSync(file).fill(7, Number(from)))`,
      file,
      String(from),
    ]);

  test.each([
    ["emptied", (file: string) => fs.writeFileSync(file, "")],
    ["not a database", (file: string) => overwrite(file, 0)],
    ["damaged behind a sound start", (file: string) => overwrite(file, fs.statSync(file).size - 6 * 16384)],
    ["cut short", (file: string) => fs.truncateSync(file, 40_000)],
    ["of another version", (file: string) => new Database(file).exec("PRAGMA user_version = 99; DELETE FROM traces")],
    ["missing a table", (file: string) => new Database(file).exec("DROP TABLE sessions")],
  ])("one that is %s is rebuilt", async (_, harm) => {
    const { ws, total } = tracedWorkspace(200);
    await papayu(ws, ["index"]);
    harm(indexPath(ws));
    unwrap(await syncIndex(ws));
    expect(unwrap(await searchTraces(ws, filterOf("the"), { limit: 200 })).rows).toHaveLength(200);
    expect(await total("path:*")).toBeGreaterThan(100);
  });

  test("one that is deleted while it is being filled, or between two queries, is made again", async () => {
    const { ws, total } = tracedWorkspace(800);
    let deletions = 0;
    const onProgress = () => deletions++ === 0 && fs.rmSync(indexPath(ws));
    expect(unwrap(await syncIndex(ws, { onProgress })).indexed).toBe(800);
    expect(await total()).toBe(800);
    fs.rmSync(ws.home, { recursive: true });
    expect(await total()).toBe(800);
  });

  test("several processes fill and read it at once, after one was killed at it", async () => {
    const { ws, total } = tracedWorkspace(3200);
    const killed = startPapayu(ws, ["index"]);
    await expect
      .poll(() => fs.statSync(`${indexPath(ws)}-wal`, { throwIfNoEntry: false })?.size, { ...PATIENTLY, interval: 5 })
      .toBeGreaterThan(0);
    killed.child.kill("SIGKILL");
    const others = [["index"], ["index", "--rebuild"], ["traces"]].map((args) => papayu(ws, [...args, "--json"]));
    const answers = (await Promise.all(others)).map(({ json }) => json().indexed ?? json().total ?? json());
    expect(answers).toEqual([3200, 3200, 3200]);
    expect(await total("the")).toBe(3200);
  });
});

describe("following the folder", () => {
  test("a child process keeps up with new, rewritten and removed traces, folders and indexes", async () => {
    const { ws, folder, put, fileOf, total } = tracedWorkspace(0);
    fs.rmSync(ws.dataFolder, { recursive: true });
    followIndex(ws);
    onTestFinished(() => void globalThis.papayuIndexFollower.child.stdin.destroy());
    await expect.poll(async () => unwrap(await indexStatus(ws)).indexing, PATIENTLY).toBeNull();
    const { revision } = unwrap(await indexStatus(ws));

    writeVariedTraces(ws.root, 20);
    await expect.poll(total, PATIENTLY).toBe(20);
    expect(unwrap(await indexStatus(ws)).revision).toBeGreaterThan(revision);
    put({ ...variedTrace(0), goal: "zebra" });
    fs.rmSync(fileOf(variedTrace(1).trace_id));
    await expect.poll(async () => [await total(), await total("zebra")], PATIENTLY).toEqual([19, 1]);

    // A write through a hard link elsewhere sends the folder no event, as on a network folder.
    const elsewhere = path.join(ws.root, "same-file");
    fs.linkSync(fileOf(variedTrace(2).trace_id), elsewhere);
    fs.writeFileSync(elsewhere, JSON.stringify({ ...variedTrace(2), goal: "zebra" }));
    await expect.poll(() => total("zebra"), PATIENTLY).toBe(2);

    fs.rmSync(indexPath(ws));
    await expect.poll(total, PATIENTLY).toBe(19);
    fs.rmSync(folder, { recursive: true });
    await expect.poll(total, PATIENTLY).toBe(0);
  });

  test("the indexer ends when its parent is killed", async () => {
    const { ws } = tracedWorkspace(1);
    // The indexer inherits the parent's stderr, so that pipe closes only once both have ended.
    const start = `child_process.spawn(process.execPath, process.argv.slice(1), { stdio: ["pipe", "ignore", "inherit"] })`;
    const parent = spawn(process.execPath, [
      "-e",
      start,
      path.join(packageRoot(), "dist", "indexer.mjs"),
      ws.root,
      ws.home,
    ]);
    await expect.poll(() => fs.existsSync(indexPath(ws)), PATIENTLY).toBe(true);
    parent.kill("SIGKILL");
    await once(parent.stderr.resume(), "close");
    expect(parent.stderr.readableEnded).toBe(true);
  });
});

test("completion offers the values that the traces have, ready to insert", async () => {
  const { ws, put } = tracedWorkspace(0);
  const [trace] = Array.from({ length: 20 }, (_, n) => variedTrace(n)).filter((each) => each.files.length > 0);
  for (const trace_id of ["a", "b"])
    put({
      ...trace,
      trace_id,
      session_id: "Night-Run",
      error_codes: ["ERR_EDIT_AMBIGUOUS"],
      files: [{ ...trace.files[0], path: "My Docs/a.md" }],
    });
  const offered = async (text: string) =>
    unwrap(await suggest(ws, completionContext(text, text.length))).map(({ insert, count }) => [insert, count]);
  expect(await offered("code:ambig")).toEqual([["ERR_EDIT_AMBIGUOUS", 2]]);
  expect(await offered("path:my")).toEqual([['"My Docs/a.md"', 2]]);
  expect(await offered("session:ni")).toEqual([["Night-Run", 2]]);
  expect(await offered("scripted:")).toEqual([
    ["true", 2],
    ["false", 0],
  ]);
  expect((await offered("outcome:d"))[0][0]).toBe("discarded");
  expect(await offered("und")).toEqual([["undone:", null]]);
});
