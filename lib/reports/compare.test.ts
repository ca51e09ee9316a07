import { expect, test } from "vitest";
import { papayu } from "../cli/testing/papayu";
import { planResuming } from "../experiments/plan-experiment";
import { finish, good, MISS, misses, OLD, plan, standIn } from "../experiments/testing/scene";
import { scratchHost } from "../session/testing/scratch";
import { filterOf, tracedWorkspace } from "../trace-index/testing/scratch-index";
import { blankTrace } from "../traces/blank-trace";
import { unwrap } from "../workspace/testing/scratch";
import { compareQueries } from "./compare";

test("a loop of retries is one bad session, an outage is none, and many bad sessions are found", async () => {
  const { ws, put } = tracedWorkspace(0);
  let traces = 0;
  const add = (count: number, model: string, code: string | null, session?: string) => {
    for (let n = 0; n < count; n++) {
      const id = `t${traces++}`;
      const ending = code ? { outcome: "failed", error_code: code, error_codes: [code] } : { outcome: "applied" };
      put({
        ...blankTrace(id, "2026-06-01T10:00:00Z", "session"),
        mode: "apply",
        model,
        session_id: session ?? id,
        ...ending,
        protocol_fallback_attempted: model === "missed",
      });
    }
  };
  for (const model of ["clean", "loop", "outage", "bad"]) add(12, model, null);
  add(15, "loop", "ERR_EDIT_AMBIGUOUS", "one");
  add(15, "outage", "ERR_LLM_UNREACHABLE");
  add(15, "bad", "ERR_EDIT_AMBIGUOUS");
  add(15, "missed", "ERR_LLM_UNREACHABLE");
  const against = async (model: string) =>
    unwrap(await compareQueries(ws, filterOf(`model:${model}`), filterOf("model:clean")));
  const [loop, outage, bad] = [await against("loop"), await against("outage"), await against("bad")];
  expect([loop.verdict, outage.verdict, bad.verdict]).toEqual(["unclear", "unclear", "better"]);
  expect((await against("missed")).verdict).toBe("better");
  const [loose, tight] = [loop, bad].map(({ by_result }) => by_result.find(({ value }) => value === "failed").a);
  expect([loose.rate, loose.low < 0.2, tight.low > 0.35]).toEqual([tight.rate, true, true]);
});

test("the runs that a cancelled experiment never made can overturn a verdict, so there is none yet", async () => {
  const stop = new AbortController();
  let calls = 0;
  const model = await standIn(({ body }) => {
    if (body.model === "good" && ++calls === 8) stop.abort();
    return body.model === "good" ? good() : MISS;
  });
  const host = scratchHost({ "a.ts": OLD }, { llm_api_url: model.url });
  const verdict = async () => {
    return unwrap(await compareQueries(host.workspace, filterOf("variant:bad"), filterOf("variant:good")));
  };
  const planned = await plan(host, await misses(host, 12), { models: ["bad", "good"] }, { name: "e" });
  await finish(host, planned, { signal: stop.signal, concurrency: 1 });
  expect(await verdict()).toMatchObject({ verdict: "unclear", sentence: expect.stringContaining("no score yet") });
  await finish(host, await planResuming(host, "e"));
  expect(await verdict()).toMatchObject({ verdict: "better" });
});

test("a server's error is left out of the verdict, and a model's empty reply is its failure", async () => {
  const broken = { status: 500, headers: { "retry-after": "0" }, body: { error: { message: "Out of memory." } } };
  const model = await standIn(({ body }) => (body.model === "broken" ? broken : ""));
  const { workspace } = scratchHost({ "a.ts": OLD });
  for (const name of ["broken", "silent"]) {
    const env = { PAPAYU_LLM_API_URL: model.url, PAPAYU_LLM_MODEL: name };
    const ran = await papayu(workspace, ["run", "apply: raise the tries in a.ts", "--json"], { env });
    expect(ran.json()).toMatchObject({ mode: "apply", error_code: "ERR_LLM_BAD_RESPONSE" });
  }
  const against = async (name: string) =>
    unwrap(await compareQueries(workspace, filterOf("model:silent"), filterOf(`model:${name}`))).sentence;
  expect(await against("broken")).toMatch(/B has no runs to compare\. Runs that .* the server .* are left out/);
  expect(await against("silent")).toContain("1 of its 1 runs failed");
});
