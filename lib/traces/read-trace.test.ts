import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { scratchHost } from "../session/testing/scratch";
import { unwrap } from "../workspace/testing/scratch";
import { blankTrace } from "./blank-trace";
import { parseTrace } from "./parse-trace";
import { listTraceIds, readTrace, resolveTraceId } from "./read-trace";
import { traceSchema } from "./trace-format";

const FIXTURES = path.join(import.meta.dirname, "fixtures");
const SAMPLE = "0b6e1c52-7a41-4d0e-9c3f-5d2a8e7b1f0";
const FILE_TIME = new Date("2026-03-04T05:06:07.000Z");
const OURS = { ...blankTrace("a1", "2026-12-01T00:00:00.000Z", "apply"), goal: "Исправь 😀" };

function workspaceWith(files: Record<string, unknown>) {
  const host = scratchHost();
  for (const [name, content] of Object.entries(files)) {
    const isRaw = typeof content === "string" || content instanceof Uint8Array;
    host.write(`.papa-yu/traces/${name}`, isRaw ? content : JSON.stringify(content));
  }
  return { ...host, ws: host.workspace, folder: path.join(host.workspace.dataFolder, "traces") };
}

const parse = (value: unknown, id = "x") => parseTrace(Buffer.from(JSON.stringify(value)), id, () => FILE_TIME);

function sample(id: string) {
  const bytes = fs.readFileSync(path.join(FIXTURES, "papa-yu", `${id}.json`));
  return unwrap(parseTrace(bytes, id, () => FILE_TIME)).trace;
}

describe("our own traces", () => {
  const text = JSON.stringify(OURS, null, "\t").replaceAll("\n", "\r\n");

  test.each([
    ["CRLF and tabs", Buffer.from(text)],
    ["a BOM", Buffer.from(`\ufeff${text}`)],
    ["UTF-16LE", Buffer.from(`\ufeff${text}`, "utf16le")],
    ["UTF-16BE", Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ])("read the same with %s", (_, bytes) => {
    const { ws } = workspaceWith({ "a1.json": bytes });
    expect(unwrap(readTrace(ws, "a1"))).toEqual({ trace: OURS, json: text, foreign: false });
  });

  test("a real file of format 1 still reads", () => {
    const { ws } = workspaceWith({ "kept.json": fs.readFileSync(path.join(FIXTURES, "format-1.json")) });
    expect(unwrap(readTrace(ws, "kept")).trace).toMatchObject({ trace_id: "kept", error_code: "ERR_EDIT_AMBIGUOUS" });
  });

  test("a run reads as interrupted once its process is gone", () => {
    const running = (pid: number) => ({ ...OURS, outcome: "running", pid });
    const dead = spawnSync(process.execPath, ["-e", ""]).pid;
    const { ws } = workspaceWith({
      "live.json": running(process.pid),
      "dead.json": running(dead),
      "odd.json": running(0),
    });
    const outcomes = ["live", "dead", "odd"].map((id) => unwrap(readTrace(ws, id)).trace.outcome);
    expect(outcomes).toEqual(["running", "interrupted", "interrupted"]);
  });
});

describe("what is refused", () => {
  const deep = `${"[".repeat(100_000)}${"]".repeat(100_000)}`;

  test.each([
    ["an empty file", "", "ERR_UNREADABLE", "empty"],
    ["cut-off JSON", '{"format": 1, "tr', "ERR_UNREADABLE", "not valid JSON"],
    ["other JSON", { name: "package" }, "ERR_UNREADABLE", "not a trace"],
    ["another encoding", Buffer.from([0x22, 0xe9, 0x22]), "ERR_UNREADABLE", "UTF-8"],
    ["a wrong field", { ...OURS, attempts: [{ protocol: "3" }] }, "ERR_UNREADABLE", "attempts.0.protocol"],
    ["a bad time", { ...OURS, created_at: "soon" }, "ERR_UNREADABLE", "created_at"],
    ["a newer format", { format: 2 }, "ERR_NEWER_FORMAT", "Upgrade"],
    ["deep nesting", `{"event": ${deep}}`, "ERR_UNREADABLE", "nested"],
    ["deep nesting in a stored reply", { validated_json: deep }, "ERR_UNREADABLE", "nested"],
    ["over 16 MiB", Buffer.alloc(16 * 1024 * 1024 + 1, " "), "ERR_UNREADABLE", "over the limit"],
  ])("%s", (_, content, code, reason) => {
    const { ws } = workspaceWith({ "t.json": content });
    expect(readTrace(ws, "t")).toMatchObject({ code, message: expect.stringContaining(reason) });
  });

  test("links and special files", () => {
    const { ws, folder } = workspaceWith({ "a1.json": OURS, "folder.json/x": "" });
    fs.symlinkSync("a1.json", path.join(folder, "link.json"));
    execFileSync("mkfifo", [path.join(folder, "fifo.json")]);
    for (const id of ["link", "fifo", "folder"]) expect(readTrace(ws, id)).toMatchObject({ code: "ERR_UNREADABLE" });

    fs.renameSync(folder, `${folder}-moved`);
    fs.symlinkSync(`${folder}-moved`, folder);
    expect(readTrace(ws, "a1")).toMatchObject({ code: "ERR_UNREADABLE" });
    expect(listTraceIds(ws)).toEqual([]);
  });

  test.each(["../project", "a/b", "a\\b", "", ".hidden", "a\0", "a\n", "a".repeat(300)])("the id %j", (id) => {
    const { ws } = workspaceWith({ "../project.json": OURS });
    expect(readTrace(ws, id)).toMatchObject({ code: "ERR_BAD_INPUT" });
  });
});

test("an id is found by a unique prefix", () => {
  const { ws } = workspaceWith({ "ab.json": OURS, "abc.json": OURS, "cd1.json": OURS, ".cd2.json": "", "cd3.tmp": "" });
  expect(listTraceIds(ws).sort()).toEqual(["ab", "abc", "cd1"]);
  expect(["ab", "c", "abc.json"].map((prefix) => unwrap(resolveTraceId(ws, prefix)))).toEqual(["ab", "cd1", "abc"]);
  expect(resolveTraceId(ws, "a")).toMatchObject({ code: "ERR_BAD_INPUT" });
  expect(resolveTraceId(ws, "z")).toMatchObject({ code: "ERR_NOT_FOUND" });
  expect(readTrace(ws, "z")).toMatchObject({ code: "ERR_NOT_FOUND" });
});

describe("papa-yu's traces", () => {
  test.each([
    [1, { mode: "plan", outcome: "unknown", error_codes: [], protocol_attempts: ["v3"], notes_injected: false }],
    [
      2,
      { mode: "apply", recovered_by: "repair", repair_injected_sha256: true, repair_injected_paths: ["lib/retry.ts"] },
    ],
    [
      3,
      {
        recovered_by: "fallback",
        protocol_attempts: ["v2", "v1"],
        error_code: null,
        error_codes: ["ERR_PATCH_APPLY_FAILED"],
      },
    ],
    [4, { online_context_injected: true, notes_injected: true, validated_json: { summary: "Add jitter" } }],
    [5, { outcome: "failed", error_code: "ERR_SCHEMA_VALIDATION" }],
    [6, { error_code: "ERR_EDIT_APPLY_FAILED", attempts: [{ failures: [{ path: "lib/retry.ts", action_index: 0 }] }] }],
    [7, { error_code: "ERR_ACTION_CONFLICT", attempts: [{ failures: [{ path: "lib/retry.ts" }] }] }],
  ])("sample %i", (number, expected) => {
    const always = { source: "papa-yu", created_at: FILE_TIME.toISOString(), input_log: null };
    expect(sample(`${SAMPLE}${number}`)).toMatchObject({ ...always, ...expected });
  });

  test("a research trace has its own time, and its figures", () => {
    expect(sample(`online_${SAMPLE}8`)).toMatchObject({
      mode: "online",
      created_at: "2026-02-02T02:41:40.000Z",
      events: [{ event: "ONLINE_RESEARCH", online_pages_ok: 2 }],
    });
  });

  test.each([
    { error_code: "ERR_X" },
    { result: { error_code: "ERR_X" } },
    { error: { code: "ERR_X", message: "about the schema" } },
    { error: "ERR_X: the schema (ERR_Y)" },
    { error: "it broke (ERR_X)" },
    { error: "apply failed: ERR_X: no anchor" },
  ])("the code is found in %j", (raw) => {
    const { trace, foreign } = unwrap(parse(raw));
    expect(foreign).toBe(true);
    expect(trace).toMatchObject({
      outcome: "failed",
      error_codes: ["ERR_X"],
      attempts: [{ failures: [{ code: "ERR_X" }] }],
    });
  });

  test("protocols may be numbers, and the time is the file's", () => {
    const { ws, folder } = workspaceWith({ "t.json": { protocol_attempts: [3, "v2"] } });
    fs.utimesSync(path.join(folder, "t.json"), FILE_TIME, FILE_TIME);
    expect(unwrap(readTrace(ws, "t")).trace).toMatchObject({
      protocol_attempts: ["v3", "v2"],
      created_at: FILE_TIME.toISOString(),
    });
  });
});

test("any bytes give a sound trace or a coded error", () => {
  const seeds = [
    OURS,
    ...[2, 3, 6].map((n) => JSON.parse(fs.readFileSync(path.join(FIXTURES, "papa-yu", `${SAMPLE}${n}.json`), "utf8"))),
  ];
  const keys = [...new Set(seeds.flatMap(Object.keys)), "result", "timestamp", "__proto__"];
  const nested = fc.dictionary(
    fc.constantFrom("actions", "path", "code", "error_code", "toString"),
    fc.jsonValue({ maxDepth: 2 }),
  );
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    nested,
    fc.json({ maxDepth: 2 }),
    fc.array(nested, { maxLength: 2 }),
  );
  const mangled = fc
    .tuple(fc.constantFrom(...seeds), fc.dictionary(fc.constantFrom(...keys), value, { maxKeys: 3 }))
    .map(([seed, changes]) => Buffer.from(JSON.stringify({ ...seed, ...changes })));
  const cut = fc.tuple(mangled, fc.nat(1500)).map(([bytes, end]) => bytes.subarray(0, end));
  fc.assert(
    fc.property(fc.oneof(mangled, mangled, cut, fc.uint8Array()), (bytes) => {
      const read = parseTrace(bytes, "x", () => FILE_TIME);
      if (read.ok) expect(traceSchema.safeParse(read.value.trace).error).toBeUndefined();
      else expect(["ERR_UNREADABLE", "ERR_NEWER_FORMAT"]).toContain(read.code);
    }),
    { seed: 44, numRuns: 3000 },
  );
});
