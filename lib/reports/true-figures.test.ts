import { expect, test } from "vitest";
import { goldenCandidates } from "../trace-index/query/golden-candidates";
import { searchTraces } from "../trace-index/query/search-traces";
import { filterOf, tracedWorkspace } from "../trace-index/testing/scratch-index";
import { blankTrace } from "../traces/blank-trace";
import { unwrap } from "../workspace/testing/scratch";
import { exportTraces } from "./export-traces";
import { overviewOf } from "./overview";

const usage = { input_tokens: 90, output_tokens: 10 };
const failure = (code: string, more = {}) => ({
  code,
  cause: null,
  message: `Of ${code}`,
  path: null,
  action_index: 0,
  edit_index: 0,
  ...more,
});
const attempt = (kind: string, ...failures: object[]) => ({
  protocol: 3,
  kind,
  prompt: null,
  reply: null,
  actions: null,
  targets: [],
  started_at: "",
  duration_ms: 0,
  usage,
  failures,
});
const run = (id: string, outcome: string, more = {}) => ({
  ...blankTrace(id, "2026-06-01T10:00:00Z", "session"),
  mode: "apply",
  outcome,
  attempts: [attempt("initial")],
  ...more,
});

test("no change and an unknown end are no successes, a rollback wastes all, and experiments don't count", async () => {
  const { ws, put } = tracedWorkspace(0);
  const safe = failure("ERR_EDIT_BEFORE_NOT_FOUND", { fix: { safe: true } });
  const repaired = { recovered_by: "repair", attempts: [attempt("initial", failure("ERR_X")), attempt("repair")] };
  put(run("worked", "applied"));
  put(run("gave-up", "no_changes", repaired));
  put(run("rolled-back", "rolled_back", { error_code: "ERR_CHECK_FAILED" }));
  put(run("mendable", "failed", { attempts: [attempt("initial", safe)] }));
  put(run("half-mendable", "failed", { attempts: [attempt("initial", safe, failure("ERR_X"))] }));
  put(run("rerun", "failed", { experiment: "e", variant: "a" }));
  put({ trace_id: "foreign", event: "LLM_PLAN_OK", mode: "apply", protocol_repair_attempt: 0 });

  const { results, missed, check_failed, repair_success, safe_fix, tokens } = unwrap(await overviewOf(ws, [])).current;
  expect(Object.fromEntries(Object.entries(results).map(([result, { count }]) => [result, count]))).toEqual({
    first_try: 1,
    repaired: 0,
    fell_back: 0,
    failed: 3,
    no_changes: 1,
    unknown: 1,
  });
  expect(repair_success).toMatchObject({ count: 0, of: { count: 1 } });
  // A change that failed its check did not miss, so no fix could have saved it.
  expect([missed.count, check_failed.count]).toEqual([2, 1]);
  expect(safe_fix).toMatchObject({ count: 1, of: { count: 2 } });
  expect(tokens).toMatchObject({ failed: 400, total: 600 });
});

test("papa-yu's repairs have no rate of success, since only those that failed have a known end", async () => {
  const { ws, put } = tracedWorkspace(0);
  const repair = { mode: "apply", protocol_repair_attempt: 0 };
  put({ trace_id: "worked", event: "LLM_PLAN_OK", ...repair });
  put({ trace_id: "failed", error_code: "ERR_EDIT_AMBIGUOUS", ...repair });
  const { repair_success, hash_injection } = unwrap(await overviewOf(ws, [])).current;
  expect([repair_success.rate, hash_injection.of.count]).toEqual([null, 2]);
});

test("one trace for each code and cause covers those of later failures too", async () => {
  const { ws, put } = tracedWorkspace(0);
  const stale = failure("ERR_A", { cause: "stale" });
  const failing = (id: string, day: number, ...attempts: object[]) =>
    put(run(id, "failed", { attempts, created_at: `2026-06-0${day}T10:00:00Z` }));
  failing("later-code", 1, attempt("initial", stale), attempt("repair", failure("ERR_B")));
  failing("second-cause", 2, attempt("initial", stale, failure("ERR_A", { cause: "differs" })));
  failing("nothing-new", 3, attempt("initial", stale));
  failing("newest", 4, attempt("initial", stale));
  expect(unwrap(await goldenCandidates(ws, [])).distinct).toEqual(["later-code", "second-cause", "newest"]);
});

test("the time axis spans the traces that match, not all that there are", async () => {
  const { ws, put } = tracedWorkspace(20);
  put(run("first", "applied", { model: "m", created_at: "2020-06-01T10:02:00Z" }));
  put(run("last", "applied", { model: "m", created_at: "2020-06-01T10:31:30Z" }));
  const bars = unwrap(await searchTraces(ws, filterOf("model:m"))).histogram;
  expect([bars[0].from, bars.at(-1).to, bars.length]).toEqual([
    "2020-06-01T10:02:00.000Z",
    "2020-06-01T10:32:00.000Z",
    30,
  ]);
  expect(unwrap(await overviewOf(ws, filterOf("model:m"))).days).toHaveLength(1);
});

test("a CSV row describes one error, has the first in columns of its own, and marks a cut", async () => {
  const { ws, put } = tracedWorkspace(0);
  const attempts = [
    attempt("initial", failure("ERR_A", { cause: "stale", path: "a.ts" })),
    attempt("repair", failure("ERR_B", { cause: "differs", path: "b.ts" })),
  ];
  put(run("two", "failed", { attempts, error_codes: ["ERR_A", "ERR_B"], error_code: "ERR_B", goal: "x".repeat(900) }));
  put(run("long", "applied", { goal: "y".repeat(40_000), created_at: "2020-01-01T00:00:00Z" }));
  let csv = "";
  for await (const chunk of exportTraces(ws, [], "csv")) csv += chunk;
  const [header, ...lines] = csv
    .trim()
    .split("\r\n")
    .map((line) => line.split(","));
  const [two, long] = lines.map((cells) => Object.fromEntries(cells.map((cell, index) => [header[index], cell])));
  expect(header.indexOf("golden")).toBe(23);
  expect(two).toMatchObject({
    error_code: "ERR_B",
    cause: "differs",
    message: "Of ERR_B",
    path: "b.ts",
    goal: "x".repeat(900),
  });
  expect(two).toMatchObject({ first_code: "ERR_A", first_cause: "stale", first_message: "Of ERR_A" });
  expect(long.goal).toBe(`${"y".repeat(31_999)}…`);
});
