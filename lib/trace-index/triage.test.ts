import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parseSortOrder } from "../query/sort-order";
import { prune } from "../traces/prune";
import { changeTriage, readTriage } from "../traces/triage";
import { unwrap } from "../workspace/testing/scratch";
import { syncIndex } from "./indexer/sync-index";
import { goldenCandidates } from "./query/golden-candidates";
import { searchIndex } from "./query/read-index";
import { listTraces, neighboursOf, searchTraces } from "./query/search-traces";
import { scanFor, scanTraces } from "./testing/plain-scan";
import { filterOf, tracedWorkspace } from "./testing/scratch-index";
import { variedTrace } from "./testing/varied-traces";

test("a note and a mark are found at once, leave the trace's file alone, and a note outlasts pruning", async () => {
  const { ws, put, fileOf, total } = tracedWorkspace(0);
  const totals = (queries: string[]) => Promise.all(queries.map((query) => total(query)));
  for (const trace_id of ["noted", "marked", "plain"]) put({ ...variedTrace(1), outcome: "applied", trace_id });
  const before = fs.readFileSync(fileOf("marked"));
  const stored = (id: string) => path.join(ws.dataFolder, "triage", `${id}.json`);
  unwrap(changeTriage(ws, "marked", { reviewed: true }));
  fs.copyFileSync(new URL("../traces/fixtures/triage-format-1.json", import.meta.url), stored("noted"));
  const queries = ["reviewed:true", "reviewed:false", "note:*", "-note:*", "устарев", 'note:"the ren"', "note:name"];
  expect(await totals(queries)).toEqual([2, 1, 1, 2, 1, 1, 0]);
  expect(fs.readFileSync(fileOf("marked"))).toEqual(before);

  unwrap(changeTriage(ws, "noted", { reviewed: false }));
  expect(unwrap(await listTraces(ws, filterOf("id:noted"))).rows[0]).toMatchObject({
    reviewed: false,
    note: expect.stringContaining("anchor"),
  });
  expect(changeTriage(ws, "../escape", { reviewed: true })).toMatchObject({ code: "ERR_BAD_INPUT" });
  expect(changeTriage(ws, "absent", { reviewed: true })).toMatchObject({ code: "ERR_NOT_FOUND" });

  expect(unwrap(await prune(ws, 0)).traces.count).toBe(2);
  expect(fs.readdirSync(path.dirname(stored("noted")))).toEqual(["noted.json"]);
  fs.writeFileSync(stored("noted"), '{"format": 2}');
  expect(changeTriage(ws, "noted", { note: "x" })).toMatchObject({ code: "ERR_NEWER_FORMAT" });
  expect(readTriage(ws, "noted")).toMatchObject({ code: "ERR_NEWER_FORMAT" });
});

test("each order pages through a query's traces, and next and previous follow it", async () => {
  const { ws } = tracedWorkspace(40, { failing: 0.5, experiments: 0.2 });
  for (const query of ["", "ERR_EDIT_ -retry"]) {
    const filter = filterOf(query);
    const newestFirst = scanFor(scanTraces(ws), filter, 0).sort((a, b) => b.created_at.localeCompare(a.created_at));
    const tokens = ({ usage }) => usage.input_tokens + usage.output_tokens;
    const byText = (a: string, b: string) => Number(a > b) - Number(a < b);
    const orders = {
      "time:asc": newestFirst.toReversed(),
      tokens: newestFirst.toSorted((a, b) => tokens(b) - tokens(a)),
      "tokens:asc": newestFirst.toSorted((a, b) => tokens(a) - tokens(b)),
      model: newestFirst.toSorted((a, b) => byText(a.model.toLowerCase(), b.model.toLowerCase())),
      "outcome:desc": newestFirst.toSorted((a, b) => byText(b.outcome, a.outcome)),
    };
    for (const [sort, traces] of Object.entries(orders)) {
      const order = unwrap(parseSortOrder(sort));
      const ids: string[] = [];
      for (let after: string | null = ""; after !== null; ) {
        const page = unwrap(await listTraces(ws, filter, { order, after, limit: 7 }));
        ids.push(...page.rows.map(({ trace_id }) => trace_id));
        after = page.next;
      }
      expect(ids, `${query} by ${sort}`).toEqual(traces.map(({ trace_id }) => trace_id));
      expect(unwrap(await neighboursOf(ws, filter, order, ids[0]))).toEqual({ previous: null, next: ids[1] });
      expect(unwrap(await neighboursOf(ws, filter, order, ids[5]))).toEqual({ previous: ids[4], next: ids[6] });
    }
  }
});

test.each(["time", "tokens", "tokens:asc", "model", "outcome"])(
  "by %s, the next page starts at the same place after the last trace of this one has changed or gone",
  async (sort) => {
    const { ws, put, fileOf } = tracedWorkspace(30);
    const order = unwrap(parseSortOrder(sort));
    const { rows, next } = unwrap(await listTraces(ws, [], { order, limit: 10 }));
    const { trace_id } = rows[9];
    const rest = async () => {
      await syncIndex(ws);
      const page = unwrap(await listTraces(ws, [], { order, after: next }));
      return page.rows.map((row) => row.trace_id).filter((id) => id !== trace_id);
    };
    const expected = await rest();
    expect(expected).toHaveLength(20);
    put({ ...variedTrace(99), trace_id, model: "zzz", outcome: "unknown" });
    expect(await rest()).toEqual(expected);
    fs.rmSync(fileOf(trace_id));
    expect(await rest()).toEqual(expected);
  },
);

test("one trace stands for each code and cause, and it is one that can be replayed", async () => {
  const { ws, put } = tracedWorkspace(60, { failing: 0.5 });
  const traces = scanTraces(ws);
  const kindOf = (trace) => trace.attempts[0].failures.map(({ code, cause }) => `${code} ${cause}`).join();
  put({ ...traces.find(kindOf), trace_id: "static", input_log: null, created_at: "2999-01-01T00:00:00Z" });
  const { all, distinct } = unwrap(await goldenCandidates(ws, []));
  expect(all).toHaveLength(61);
  const kinds = distinct.map((id) => kindOf(traces.find(({ trace_id }) => trace_id === id)));
  expect(kinds.sort()).toEqual([...new Set(traces.map(kindOf))].filter(Boolean).sort());
});

test("a label that is unique to each trace is found, makes no profile and is no facet", async () => {
  const { ws, put, total } = tracedWorkspace(0);
  const totals = (queries: string[]) => Promise.all(queries.map((query) => total(query)));
  for (let n = 0; n < 70; n++)
    put({ ...variedTrace(1), trace_id: `t${n}`, labels: { run: `R${n}`, env: "ci", slow: "" } });
  unwrap(await syncIndex(ws));
  expect(await totals(["label:run=r69", "label:run=R0", "label:slow", "label:run=r6*"])).toEqual([1, 1, 70, 11]);
  const { facets, rows } = unwrap(await searchTraces(ws, filterOf("id:t3")));
  expect(rows[0].labels).toEqual({ run: "R3", env: "ci", slow: "" });
  expect(facets.filter(({ key }) => key === "label")).toEqual([
    { name: "label:env", key: "label", values: [{ value: "env=ci", count: 1 }] },
    { name: "label", key: "label", values: [{ value: "slow=", count: 1 }] },
  ]);
  expect(unwrap(await searchIndex(ws, ({ loaded }) => loaded.groups.length))).toBe(1);
});
