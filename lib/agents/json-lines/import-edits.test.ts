import fs from "node:fs";
import path from "node:path";
import { Readable } from "node:stream";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { papayu } from "../../cli/testing/papayu";
import { scratchHost } from "../../session/testing/scratch";
import { readObject } from "../../traces/objects";
import { listTraceIds, readTrace } from "../../traces/read-trace";
import { unwrap } from "../../workspace/testing/scratch";
import { importSource } from "../import/import-source";

const FILE = "def f():\n    return 'é'\n\ndef g():\n    return 'é'\n";
const GOOD = { path: "a.py", file: FILE, before: "def g", after: "def h" };
const linesOf = (...edits: unknown[]) =>
  edits.map((edit) => (typeof edit === "string" ? edit : JSON.stringify(edit))).join("\n");

async function imported(bytes: Buffer, host = scratchHost()) {
  // Chunks that end inside characters and lines.
  const chunks = Array.from({ length: Math.ceil(bytes.length / 7) }, (_, n) => bytes.subarray(n * 7, n * 7 + 7));
  const report = unwrap(await importSource(host.workspace, host.settings, { stream: Readable.from(chunks) }));
  const traces = listTraceIds(host.workspace).map((id) => unwrap(readTrace(host.workspace, id)).trace);
  return { host, report, traces: traces.sort((a, b) => a.goal.localeCompare(b.goal)) };
}

test("each line becomes a diagnosed trace, with the whole file as its window, and no file is written", async () => {
  const far = `x = 1\n${"#\n".repeat(5000)}x = 1\n`;
  const { host, report, traces } = await imported(
    Buffer.from(
      linesOf(
        {
          ...GOOD,
          model: "m",
          session: 7,
          created_at: 1_770_000_000,
          prompt: [{ role: "user" }],
          reply: "raw",
          anchor: null,
        },
        { path: "b.py", file: far, old_string: "x = 1", new_string: "x = 2" },
        { path: "/home/ci/repo/c.py", file: FILE, before: "def g():\n  return 'e'", after: "x" },
        { path: "C:\\repo\\d.py", file: FILE, before: "def g", after: "x", anchor: "class Missing" },
      ),
    ),
  );
  expect(report).toMatchObject({ imported: 4, failed: 3, rejected: [] });
  expect(
    traces.map(({ goal, outcome, error_code, attempts }) => [
      goal,
      outcome,
      error_code,
      attempts[0]?.failures[0]?.cause,
    ]),
  ).toEqual([
    ["Edit a.py", "previewed", null, undefined],
    ["Edit b.py", "failed", "ERR_EDIT_AMBIGUOUS", "repeated"],
    ["Edit repo/c.py", "failed", "ERR_EDIT_BEFORE_NOT_FOUND", "differs"],
    ["Edit repo/d.py", "failed", "ERR_EDIT_ANCHOR_NOT_FOUND", "absent"],
  ]);
  expect(traces[0]).toMatchObject({
    source: "import",
    model: "m",
    session_id: "7",
    created_at: "2026-02-02T02:40:00.000Z",
  });
  expect(unwrap(readObject(host.workspace, traces[0]?.attempts[0]?.reply ?? ""))).toBe("raw");
  expect(fs.readdirSync(host.workspace.root)).toEqual([".papa-yu"]);
  expect((await papayu(host.workspace, ["replay", "--json"])).json()).toMatchObject({ total: 4, same: 4 });
});

test("a bad line is reported by its number, and loses no other", async () => {
  const text = linesOf(GOOD, "", "{ cut", [1], { ...GOOD, file: undefined }, { ...GOOD, created_at: "2026-13-45" }, "");
  const bytes = Buffer.concat([
    Buffer.from(text),
    Buffer.of(0xff, 0x0a),
    Buffer.from(linesOf({ ...GOOD, path: "z.py" })),
  ]);
  const { report } = await imported(bytes);
  expect(report.imported).toBe(2);
  expect(report.rejected).toEqual([
    { line: 3, error_code: "ERR_JSON_PARSE", reason: expect.stringContaining("JSON") },
    { line: 4, error_code: "ERR_JSON_PARSE", reason: expect.stringContaining("object") },
    { line: 5, error_code: "ERR_BAD_INPUT", reason: '"file" is missing.' },
    { line: 6, error_code: "ERR_BAD_INPUT", reason: expect.stringContaining('"created_at"') },
    { line: 7, error_code: "ERR_UNREADABLE", reason: expect.stringContaining("UTF-8") },
  ]);
});

test("a repeated edit counts twice, and importing again, however the file was saved, adds nothing", async () => {
  const text = linesOf(GOOD, GOOD, { ...GOOD, path: "док.py" });
  const { host, report } = await imported(Buffer.from(text));
  expect(report.imported).toBe(3);
  const windows = `\uFEFF${text.replaceAll("\n", "\r\n")}\r\n`;
  for (const bytes of [
    Buffer.from(windows),
    Buffer.from(windows, "utf16le"),
    Buffer.from(windows, "utf16le").swap16(),
  ]) {
    expect((await imported(bytes, host)).report).toMatchObject({ imported: 0, skipped: 3, rejected: [] });
  }
});

test("the command exits with 1 if a line was rejected, and the traces can be found", async () => {
  const { workspace } = scratchHost();
  const input = linesOf({ ...GOOD, before: "return" }, "nonsense");
  const { exit, json } = await papayu(workspace, ["import", "-", "--json"], { input });
  expect([exit, json()]).toMatchObject([1, { imported: 1, rejected: [{ line: 2 }] }]);
  expect((await papayu(workspace, ["traces", "cause:repeated", "--json"])).json().total).toBe(1);
});

test("a JSON array and a time that is not one are refused in plain words", async () => {
  const lines = linesOf([GOOD], `${JSON.stringify(GOOD)},`, { ...GOOD, created_at: "yesterday" });
  const { report } = await imported(Buffer.from(lines));
  expect(report.rejected.map(({ reason }) => reason)).toEqual([
    expect.stringContaining("JSON array"),
    expect.stringContaining("JSON array"),
    expect.stringContaining('"created_at" must be an ISO time'),
  ]);
});

test("an edit may replace all, pick a match, make a file, or be a list or a patch", async () => {
  const twice = { file: "a\na\n", old_string: "a", new_string: "b" };
  const { host, traces } = await imported(
    Buffer.from(
      linesOf(
        { path: "1.txt", ...twice, replace_all: true },
        { path: "2.txt", ...twice, occurrence: 2 },
        { path: "3.txt", old_string: "", new_string: "new\n" },
        {
          path: "4.txt",
          file: "a\nb\n",
          edits: [
            { old_string: "a", new_string: "c" },
            { before: "b", after: "d" },
          ],
        },
        { path: "5.txt", file: "a\nb\n", patch: "@@ -1,2 +1,2 @@\n a\n-b\n+c\n" },
        { path: "6.txt", patch: "--- /dev/null\n+++ b/6.txt\n@@ -0,0 +1 @@\n+made\n" },
      ),
    ),
  );
  const results = traces.map(({ files }) => unwrap(readObject(host.workspace, files[0]?.sha256_after ?? "")));
  expect(results).toEqual(["b\nb\n", "a\nb\n", "new\n", "c\nd\n", "a\nc\n", "made\n"]);
});

test("`occurrence` and `replace_all` count in quotes too", async () => {
  const edit = { path: "a.txt", file: "a\na\n", before: "a", after: "b" };
  const lines = linesOf(
    { ...edit, occurrence: "2" },
    { ...edit, replace_all: "True" },
    { ...edit, replace_all: "false" },
  );
  expect((await imported(Buffer.from(lines))).report).toMatchObject({ imported: 3, failed: 1, ignored_fields: [] });
});

test("an event's own fields reach its trace, and those that can't are named", async () => {
  const event = { ...GOOD, after: "def h(", id: 1, timestamp: 1_770_000_000, goal: "Rename g", duration_ms: 12 };
  const marks = { labels: { env: "ci" }, tags: ["night"], metadata: { run: { seed: 7 }, files: [] } };
  const usage = { prompt_tokens: 5, completion_tokens: 2 };
  const line = { ...event, ...marks, usage, colour: "red", occurrence: "last" };
  const { host, report, traces } = await imported(Buffer.from(linesOf(line)));
  expect(report.ignored_fields).toEqual(["colour", "occurrence", "metadata.files"]);
  expect(traces).toMatchObject([
    {
      goal: "Rename g",
      created_at: "2026-02-02T02:40:00.000Z",
      duration_ms: 12,
      usage: { input_tokens: 5, output_tokens: 2 },
      labels: { env: "ci", night: "", "run.seed": "7" },
      damage: [{ kind: "syntax" }],
    },
  ]);
  const next = linesOf({ ...line, id: 2 }, { ...line, timestamp: 1_770_000_001 }, line);
  expect((await imported(Buffer.from(next), host)).report).toMatchObject({ imported: 2, skipped: 1 });
});

describe("east of Greenwich", () => {
  beforeEach(() => {
    vi.stubEnv("TZ", "Asia/Tokyo");
    return () => vi.unstubAllEnvs();
  });

  test("a time with no zone is UTC, and 30 February is refused", async () => {
    const times = [
      "2026-02-01T10:00",
      "2026-02-01 10:00:00.000000",
      "2026-02-01T19:00:00+09:00",
      "2026-02-30T10:00:00Z",
    ];
    const lines = times.flatMap((time) => [
      { ...GOOD, created_at: time },
      { ...GOOD, timestamp: time },
    ]);
    const { report, traces } = await imported(Buffer.from(linesOf(...lines)));
    expect(traces.map(({ created_at }) => created_at)).toEqual(Array(6).fill("2026-02-01T10:00:00.000Z"));
    expect(report.rejected.map(({ line }) => line)).toEqual([7, 8]);
  });

  test("a file that version 0.1.0 imported there is not doubled, and another event like one of its own is new", async () => {
    const fixture = path.join(import.meta.dirname, "fixtures/imported-by-0.1.0");
    const host = scratchHost();
    fs.cpSync(path.join(fixture, "traces"), path.join(host.workspace.dataFolder, "traces"), { recursive: true });
    const lines = fs.readFileSync(path.join(fixture, "edits.jsonl"), "utf8");
    expect((await imported(Buffer.from(lines), host)).report).toMatchObject({ imported: 0, skipped: 3 });
    const other = Buffer.from(lines + lines.split("\n")[1].replace("first", "second"));
    expect((await imported(other, host)).report).toMatchObject({ imported: 1, skipped: 3 });
  });
});

test("a line is a duplicate only if all of it is the same, with the labels that it gets", async () => {
  const { host } = await imported(Buffer.from(linesOf({ ...GOOD, goal: "one", labels: { run: 1, env: "ci" } })));
  const reportOf = async (line: object, labels: string[] = []) =>
    (await imported(Buffer.from(linesOf(line)), { ...host, settings: { ...host.settings, labels } })).report;
  const same = { labels: { env: "ci", run: 1 }, goal: "one", ...GOOD };
  expect(await reportOf(same)).toMatchObject({ imported: 0, skipped: 1 });
  for (const other of [{ goal: "two" }, { labels: { run: 2 } }, { tags: ["x"] }, { duration_ms: 1 }, { seed: 7 }]) {
    expect(await reportOf({ ...same, ...other })).toMatchObject({ imported: 1 });
  }
  expect([await reportOf(same, ["try=2"]), await reportOf(same, ["try=2"])]).toMatchObject([
    { imported: 1 },
    { skipped: 1 },
  ]);
});

test("a file that the second release imported adds nothing, and the same edits under another label do", async () => {
  const fixture = path.join(import.meta.dirname, "fixtures/imported-by-338a014");
  const host = scratchHost();
  fs.cpSync(path.join(fixture, "traces"), path.join(host.workspace.dataFolder, "traces"), { recursive: true });
  const lines = fs.readFileSync(path.join(fixture, "edits.jsonl"));
  expect((await imported(lines, host)).report).toMatchObject({ imported: 0, skipped: 4 });
  const labelled = { ...host, settings: { ...host.settings, labels: ["try=2"] } };
  expect((await imported(lines, labelled)).report).toMatchObject({ imported: 4, skipped: 0 });
});

test("Anthropic's usage keeps its cached tokens", async () => {
  const usage = { input_tokens: 10, cache_read_input_tokens: 900, cache_creation_input_tokens: 90, output_tokens: 5 };
  const { traces } = await imported(Buffer.from(linesOf({ ...GOOD, usage })));
  expect(traces[0].usage).toEqual({ input_tokens: 1000, output_tokens: 5, cached_tokens: 900, cache_write_tokens: 90 });
});

describe("traces from elsewhere", () => {
  const FOREIGN = { trace_id: "p1", event: "VALIDATION_FAILED", error: "ERR_EDIT_AMBIGUOUS: twice" };
  const RESEARCH = { event: "ONLINE_RESEARCH", online_pages_ok: 2, timestamp: 1_770_000_100 };
  const pretty = (trace: object) => JSON.stringify(trace, null, 2);

  test("our own export comes in whole, and only once", async () => {
    const { host, traces } = await imported(Buffer.from(linesOf(GOOD, { ...GOOD, path: "b.py", before: "return" })));
    const exported = Buffer.from((await papayu(host.workspace, ["export", "--format", "jsonl"])).stdout);
    const copy = await imported(exported);
    expect([copy.report, copy.traces]).toMatchObject([{ imported: 2, failed: 1, rejected: [] }, traces]);
    expect((await imported(exported, copy.host)).report).toMatchObject({ imported: 0, skipped: 2 });
  });

  test.each([pretty(FOREIGN), JSON.stringify(FOREIGN), `\uFEFF${pretty(FOREIGN).replaceAll("\n", "\r\n")}`])(
    "a single trace of papa-yu's keeps its id (%#)",
    async (text) => {
      const { traces } = await imported(Buffer.from(text));
      expect(traces).toMatchObject([{ trace_id: "p1", source: "papa-yu", error_code: "ERR_EDIT_AMBIGUOUS" }]);
    },
  );

  test("an id can't lead out of the traces' folder", async () => {
    const { host, traces } = await imported(Buffer.from(pretty({ ...FOREIGN, trace_id: "../../planted" })));
    expect([traces.length, fs.readdirSync(host.workspace.root)]).toEqual([1, [".papa-yu"]]);
  });

  test("a folder gives its research traces too, and its broken files are named", async () => {
    const host = scratchHost();
    const folder = path.join(host.top, "old");
    fs.mkdirSync(folder);
    const files = {
      ...{
        "p1.json": pretty(FOREIGN),
        "online_p2.json": pretty(RESEARCH),
        "bare.json": '{"trace_id":"b","error":"x"}',
      },
      ...{ "cut.json": pretty(FOREIGN).slice(0, -9), "empty.json": "", "other.json": '{"name":"x"}' },
    };
    for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text);
    const report = unwrap(await importSource(host.workspace, host.settings, { path: folder }));
    expect(listTraceIds(host.workspace).sort()).toEqual(["bare", "online_p2", "p1"]);
    expect(report).toMatchObject({ imported: 3, skipped: 0 });
    fs.writeFileSync(path.join(folder, "p1.json"), pretty({ ...FOREIGN, trace_id: "another" }));
    const again = await importSource(host.workspace, host.settings, { path: folder });
    expect(again).toMatchObject({ value: { imported: 1, skipped: 2 } });
    expect(report.unreadable.map(({ file }) => path.basename(file)).sort()).toEqual([
      "cut.json",
      "empty.json",
      "other.json",
    ]);
  });

  test("so does a folder of traces deep within another, whatever lies before them", async () => {
    const host = scratchHost();
    const folder = path.join(host.top, "old", "2026", "may");
    fs.mkdirSync(folder, { recursive: true });
    for (let nth = 0; nth < 25; nth++) fs.writeFileSync(path.join(folder, `${nth}.json`), "");
    fs.writeFileSync(path.join(folder, "z.json"), '{"trace_id":"z","error":"x"}');
    fs.writeFileSync(path.join(host.top, "old", "package.json"), '{"name":"x"}');
    const report = unwrap(await importSource(host.workspace, host.settings, { path: path.join(host.top, "old") }));
    expect([report.imported, report.unreadable.length]).toEqual([1, 25]);
  });
});
