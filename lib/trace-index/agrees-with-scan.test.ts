import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { asksForExperiment, type Filter, facetNameOf, isOfFacet, type Term, termOf } from "../query/filter";
import { fixedValuesOf, isTimeKey, KEY_NAMES } from "../query/keys";
import { printQuery } from "../query/print-query";
import { DAY, HOUR } from "../query/time-range";
import { tokenize } from "../query/tokenize";
import { overviewOf } from "../reports/overview";
import type { Trace } from "../traces/trace-format";
import { unwrap } from "../workspace/testing/scratch";
import type { Workspace } from "../workspace/workspace";
import { syncIndex } from "./indexer/sync-index";
import { listTraces, searchTraces, streamRows } from "./query/search-traces";
import { scanFor, scannedValues, scanTraces } from "./testing/plain-scan";
import { filterOf, tracedWorkspace } from "./testing/scratch-index";
import { variedTrace } from "./testing/varied-traces";

const NOW = Date.UTC(2026, 5, 15, 10, 17, 3, 500);
const VARIETY = { now: NOW, days: 20, failing: 0.5, labelled: true, experiments: 0.2 };

/** Queries made of what the traces hold, so that most of them match some and not all. */
function queriesAbout(traces: Trace[]): fc.Arbitrary<Filter> {
  const termFor = (key: Term["key"]): fc.Arbitrary<Term> => {
    if (isTimeKey(key)) {
      const times = traces.flatMap(({ created_at }) => [
        created_at,
        created_at.slice(0, 10),
        `${created_at.slice(0, 13)}:00Z`,
      ]);
      return fc.oneof(fc.constantFrom(...times), fc.constantFrom("90m", "30h", "9d")).map((text) => termOf(key, text));
    }
    const known = (key !== "text" && fixedValuesOf(key)) || traces.flatMap((trace) => scannedValues(trace, key));
    if (known.length === 0) return fc.constant({ key, values: [{ text: "", prefix: true }], negated: true });
    const value = fc
      .tuple(fc.constantFrom(...known.filter(Boolean)), fc.nat(3), fc.nat(16), fc.boolean(), fc.boolean())
      .map(([own, skip, length, isCut, isUpper]) => {
        const whole =
          key === "text"
            ? tokenize(own)
                .slice(skip, skip + 2)
                .join(" ") || "retry"
            : own;
        const text = isCut ? whole.slice(0, length + 1) : whole;
        return { text: isUpper ? text.toUpperCase() : text, prefix: isCut && key !== "text" };
      });
    const negated = fc.constantFrom(false, false, true);
    return fc.record({ key: fc.constant(key), values: fc.array(value, { minLength: 1, maxLength: 2 }), negated });
  };
  const favourites = ["text", "text", "text", "code", "code", "since", "until", "path", "protocol_attempts"] as const;
  return fc.array(fc.oneof(...[...KEY_NAMES, ...favourites].map(termFor)), { minLength: 1, maxLength: 3 });
}

async function pageThrough(ws: Workspace, filter: Filter, limit: number) {
  const rows = [];
  for (let after: string | null = ""; after !== null; ) {
    const page = unwrap(await listTraces(ws, filter, { limit, after, now: NOW }));
    rows.push(...page.rows);
    after = page.next;
  }
  return rows;
}

async function expectAgreement(ws: Workspace, traces: Trace[], filter: Filter) {
  const expected = scanFor(traces, filter, NOW);
  const rows = await pageThrough(ws, filter, 41);
  expect(rows.map((row) => row.trace_id).sort()).toEqual(expected.map((trace) => trace.trace_id).sort());
  expect(rows.map((row) => row.created_at)).toEqual(
    expected
      .map((trace) => trace.created_at)
      .sort()
      .reverse(),
  );

  const { total, facets, histogram } = unwrap(await searchTraces(ws, filter, { now: NOW, limit: 1 }));
  expect(total).toBe(expected.length);
  expect(facets.flatMap(({ key, name }) => (key === "label" ? name : [])).sort()).toEqual(["label:env", "label:team"]);
  for (const { name, key, values } of facets) {
    const counts: Record<string, number> = {};
    const others = filter.filter((term) => !isOfFacet(term, name));
    // An experiment's facet still offers the other experiments.
    if (filter.some(asksForExperiment)) others.push(...filterOf("experiment:*"));
    for (const trace of scanFor(traces, others, NOW)) {
      for (const text of scannedValues(trace, key)) {
        if (facetNameOf(key, { text, prefix: false }) === name) counts[text] = (counts[text] ?? 0) + 1;
      }
    }
    expect(
      Object.fromEntries(values.filter(({ count }) => count > 0).map(({ value, count }) => [value, count])),
      key,
    ).toEqual(counts);
  }
  const inBars = histogram.map(({ all }) => scanFor(expected, filterOf(all.query), NOW));
  expect(inBars.flat()).toHaveLength(total);
  expect(histogram.map((bar) => [bar.all.count, bar.failed.count])).toEqual(
    inBars.map((found) => [found.length, found.filter(({ outcome }) => outcome === "failed").length]),
  );
  return expected.length;
}

test("random queries get what a plain scan finds, as traces are added, rewritten and deleted", async () => {
  const { ws, put, fileOf, addPapaYuSamples } = tracedWorkspace(100, VARIETY);
  addPapaYuSamples();
  let telling = 0;
  for (let round = 1; round <= 4; round++) {
    const steps = fc.sample(fc.tuple(fc.nat(5), fc.nat(130)), { seed: round, numRuns: 50 });
    for (const [step, [kind, n]] of steps.entries()) {
      const { trace_id } = variedTrace(n, VARIETY);
      const other = { ...variedTrace(round * 1000 + step, VARIETY), trace_id };
      if (kind === 0) fs.rmSync(fileOf(trace_id), { force: true });
      else if (kind === 1) fs.writeFileSync(fileOf(trace_id), "{");
      // Many share one instant, at the very edge of a day.
      else if (kind === 2) put({ ...other, trace_id: `Tie-${n}`, created_at: "2026-06-10T00:00:00.000Z" });
      else put(other);
    }
    const traces = scanTraces(ws);
    expect(unwrap(await syncIndex(ws)).indexed).toBe(traces.length);
    await fc.assert(
      fc.asyncProperty(queriesAbout(traces), async (filter) => {
        const found = await expectAgreement(ws, traces, filterOf(printQuery(filter)));
        if (found > 0 && found < traces.length) telling++;
      }),
      { seed: 50 + round, numRuns: 45 },
    );
  }
  expect(telling).toBeGreaterThan(90);
});

test.each([
  "",
  "code:ERR_EDIT_AMBIGUOUS",
  "cause:stale",
  "experiment:nightly",
  "variant:b code:ERR_EDIT_AMBIGUOUS",
  "-experiment:nightly",
  "label:env=prod,env=ci -label:team=retry",
  "label:team",
  "protocol_attempts:v2",
  "-protocol_attempts:v2",
  "repair_injected_sha256:true",
  "online_context_injected:false",
  "-retry -path:src/* since:30h",
  "修复 испр,rena",
  '"retry ts" -"ts export"',
])("the query %j gets what a plain scan finds", async (query) => {
  const { ws } = tracedWorkspace(100, { ...VARIETY, days: 2 });
  await expectAgreement(ws, scanTraces(ws), filterOf(query));
});

test.each([
  ["since:7d", true],
  ["since:2026-06-05 until:2026-06-09 -model:scripted-fast -path:lib/*", true],
  ["retry", false],
  ["experiment:*", false],
])("every figure of the overview for %j links to exactly its traces", async (query, hasPrevious) => {
  const { ws } = tracedWorkspace(250, VARIETY);
  const traces = scanTraces(ws);
  const overview = unwrap(await overviewOf(ws, filterOf(query), NOW));
  const counts = new Map<string, number>();
  JSON.stringify(overview, (_, value) => {
    if (typeof value?.count === "number") expect(counts.get(value.query) ?? value.count).toBe(value.count);
    if (typeof value?.count === "number") counts.set(value.query, value.count);
    return value;
  });
  expect(counts.size).toBeGreaterThan(80);
  // A day later, the links must still list the same traces.
  for (const [link, count] of counts) expect(scanFor(traces, filterOf(link), NOW + DAY).length, link).toBe(count);

  const { current, previous, days, by_file } = overview;
  const selected = scanFor(traces, filterOf(query), NOW);
  const attempts = selected.flatMap((trace) => trace.attempts);
  const spent = (list: typeof attempts) =>
    list.reduce((sum, { usage }) => sum + (usage ? usage.input_tokens + usage.output_tokens : 0), 0);
  expect(current.traces.count).toBe(selected.length);
  expect(current.tokens).toMatchObject({
    total: spent(attempts),
    failed: spent(attempts.filter(({ failures }) => failures.length > 0)),
  });
  expect(Object.values(current.results).reduce((sum, { count }) => sum + count, 0)).toBe(current.apply_runs.count);
  expect(days.reduce((sum, day) => sum + day.apply_runs.count, 0)).toBe(current.apply_runs.count);
  expect(by_file.length).toBeGreaterThan(0);
  expect(previous !== null).toBe(hasPrevious);
});

test("the period before is as long, and ends where this one starts", async () => {
  const { ws } = tracedWorkspace(5, VARIETY);
  const { previous } = unwrap(await overviewOf(ws, filterOf("since:3h"), Date.UTC(2026, 5, 15) + 9 * HOUR));
  expect(previous?.traces.query).toBe("since:2026-06-15T03:00Z until:2026-06-15T06:00Z");
});

test("a stream gives each id once, across its chunks", async () => {
  const { ws } = tracedWorkspace(2001, { ...VARIETY, experiments: 0 });
  const ids = [];
  for await (const row of streamRows(ws, [])) ids.push(row.trace_id);
  expect(ids).toHaveLength(2001);
  expect(new Set(ids).size).toBe(2001);
});
