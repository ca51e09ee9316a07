import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { exportTraces } from "../../reports/export-traces";
import { overviewOf } from "../../reports/overview";
import { reportMarkdown } from "../../reports/report-markdown";
import { listTraces } from "../../trace-index/query/search-traces";
import { filterOf, tracedWorkspace } from "../../trace-index/testing/scratch-index";
import { variedTrace } from "../../trace-index/testing/varied-traces";
import { unwrap } from "../../workspace/testing/scratch";
import { papayu } from "../testing/papayu";

const applied = (trace_id: string, more = {}) => ({
  ...variedTrace(0, { failing: 0 }),
  trace_id,
  mode: "apply",
  outcome: "applied",
  ...more,
});

describe("traces and index", () => {
  test("list papa-yu's traces as they lie, and count and explain a broken file", async () => {
    const { ws, addPapaYuSamples, fileOf } = tracedWorkspace(0);
    addPapaYuSamples();
    fs.writeFileSync(fileOf("broken"), "[");
    const [listed, indexed] = await Promise.all([
      papayu(ws, ["traces", "ERR_", "-outcome:failed", "--limit", "5", "--json"]),
      papayu(ws, ["index"]),
    ]);
    expect(listed.json()).toMatchObject({
      total: 1,
      unreadable: 1,
      traces: [{ outcome: "unknown", error_codes: ["ERR_PATCH_APPLY_FAILED"], replayable: false }],
    });
    expect(indexed.stdout).toMatch(/index: 8\n.*read: 1\n {2}broken\.json: The file is not valid JSON/);
  });

  test("show control characters instead of sending them to the terminal", async () => {
    const { ws, put } = tracedWorkspace(0);
    put(applied("t", { outcome: "failed", error_codes: ["ERR_IO"], error_message: "a\x1b[2Jb\nc" }));
    expect((await papayu(ws, ["traces"])).stdout).toMatch(/^t .* failed .*\n {2}ERR_IO {2}a\\x1b\[2Jb c\n$/);
  });

  test("an unknown key is wrong usage, and lists the known ones", async () => {
    const { exit, json } = await papayu(tracedWorkspace(0).ws, ["traces", "colour:red", "--json"]);
    expect(exit).toBe(2);
    expect(json()).toEqual({
      error_code: "ERR_BAD_QUERY",
      error_message: expect.stringContaining("protocol_attempts"),
    });
  });
});

test("a saved golden is joined to its trace, and covers its code", async () => {
  const { ws, write, total } = tracedWorkspace(10, { failing: 1 });
  write("a.txt", "x\n");
  const input = JSON.stringify([{ kind: "DELETE_FILE", path: "missing.txt" }]);
  const { trace_id } = (await papayu(ws, ["apply", "-", "--json"], { input })).json();
  const uncovered = async () => unwrap(await overviewOf(ws, [])).uncovered_codes.map(({ value }) => value);
  expect(await uncovered()).toContain("ERR_FILE_NOT_FOUND");

  const { path } = (await papayu(ws, ["golden", "save", trace_id, "--json"])).json();
  const { traces } = (await papayu(ws, ["traces", "golden:true", "--json"])).json();
  expect(traces).toEqual([
    expect.objectContaining({ trace_id, golden: expect.stringMatching(/^docs\/golden_traces\/v3\//) }),
  ]);
  expect(path).toContain(traces[0].golden);
  expect(await Promise.all(["golden:false", "-golden:false", "golden:true,false", "-golden:*"].map(total))).toEqual([
    10, 1, 11, 0,
  ]);
  expect(await uncovered()).not.toContain("ERR_FILE_NOT_FOUND");
});

describe("report", () => {
  test("fails over the limit, and not at it", async () => {
    const { ws, put } = tracedWorkspace(0);
    for (let n = 0; n < 100; n++) put(applied(`t${n}`, n < 7 ? { outcome: "failed", error_codes: ["ERR_IO"] } : {}));
    put(applied("plan", { mode: "plan", outcome: "planned" }));
    const [at, over, nonsense] = await Promise.all(
      [["7"], ["6.9%", "--json"], ["lots"]].map((rest) => papayu(ws, ["report", "--max-failure-rate", ...rest])),
    );
    expect([at.exit, over.exit, nonsense.exit]).toEqual([0, 1, 2]);
    expect(at.stdout).toMatch(/\| APPLY runs that failed +\| +7 \| 100 \| +7\.0% \|/);
    expect(over.json()).toMatchObject({
      exceeded: true,
      current: { results: { failed: { count: 7, of: { count: 100 } } } },
    });
  });

  test("keeps a trace's text from breaking out of its cell", async () => {
    const { ws, put } = tracedWorkspace(0);
    put(applied("t", { model: "a|b`c\n# d" }));
    expect(reportMarkdown(unwrap(await overviewOf(ws, [])), 0)).toContain("| `` a\\|b`c # d `` |");
  });
});

describe("export", () => {
  test("prints whole traces, newest first, as lines or as one array", async () => {
    const variety = { now: Date.now(), failing: 0.5 };
    const { ws } = tracedWorkspace(40, variety);
    const expected = Array.from({ length: 40 }, (_, n) => variedTrace(n, variety))
      .filter(({ error_codes }) => error_codes.length > 0)
      .sort((a, b) => b.created_at.localeCompare(a.created_at));
    const [lines, array] = await Promise.all(
      [["--format", "jsonl"], ["--json"]].map((rest) => papayu(ws, ["export", "code:*", ...rest])),
    );
    expect(lines.stdout).toBe(
      array
        .json()
        .map((trace) => `${JSON.stringify(trace)}\n`)
        .join(""),
    );
    const sequels = new Map(unwrap(await listTraces(ws, [])).rows.map((row) => [row.trace_id, row]));
    const withSequel = (trace) => {
      const { resolution, resolved_by, mended } = sequels.get(trace.trace_id);
      return resolution ? { ...trace, resolution, resolved_by, mended } : trace;
    };
    expect(array.json()).toEqual(expected.map(withSequel));
  });

  test.each([
    ["=1+1", "'=1+1"],
    ["+1", "'+1"],
    ["-1", "'-1"],
    ["@SUM(A1)", "'@SUM(A1)"],
    ["  =1", "'  =1"],
    ["＝1", "'＝1"],
    ["\tx", `"'\tx"`],
    ["x;=1", `"x;=1"`],
    ['a,"b"\nя', '"a,""b""\nя"'],
  ])("writes the goal %j to CSV as %j", async (goal, cell) => {
    const { ws, put } = tracedWorkspace(0);
    put(applied("t", { goal, session_id: "s" }));
    let csv = "";
    for await (const chunk of exportTraces(ws, filterOf("id:t"), "csv")) csv += chunk;
    expect(csv).toMatch(/^trace_id,created_at,outcome,.*,goal,session_id,.*\r\nt,/);
    expect(csv).toContain(`,${cell},s,`);
  });
});
