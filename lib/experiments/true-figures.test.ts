import fs from "node:fs";
import path from "node:path";
import { describe, expect, test, vi } from "vitest";
import { parseForeignEdit } from "../agents/json-lines/foreign-edit";
import { recordForeignEdit } from "../agents/json-lines/record-edit";
import { saveGolden } from "../goldens/save/save-golden";
import { applied } from "../goldens/testing/goldens";
import { chunk } from "../model/testing/stand-in-model";
import { editReply } from "../run/testing/replies";
import { scratchHost } from "../session/testing/scratch";
import { saveNamedModel } from "../settings/named-models";
import { readTrace } from "../traces/read-trace";
import { unwrap } from "../workspace/testing/scratch";
import { cancelExperiment, experimentFile, readExperiment } from "./experiment-store";
import { askJudge } from "./judge";
import { describePlan, planResuming } from "./plan-experiment";
import { readSummary } from "./summary";
import { finish, good, MISS, misses, OLD, plan, REFUSAL, standIn } from "./testing/scene";

const USAGE = { prompt_tokens: 1000, completion_tokens: 100 };
const answer = (message: object, finish_reason = "stop", usage: object = USAGE) => ({
  status: 200,
  body: { choices: [{ message, finish_reason }], usage },
});
const numberOf = (prompt: string) => Number(/request (\d+)/.exec(prompt)[1]);
const isRepair = (prompt: string) => prompt.includes("attempts: 99");

function priced(url: string, name = "m", more = {}) {
  const host = scratchHost({ "a.ts": OLD });
  const typed = { name, url, api: "chat", model: "", input_price: "1", output_price: "10", ...more };
  unwrap(saveNamedModel(typed, null, host.workspace.home));
  const reprice = (prices: object) => unwrap(saveNamedModel({ ...typed, ...prices }, name, host.workspace.home));
  const summaryOf = (experiment: string) =>
    unwrap(readSummary(host.workspace, unwrap(readExperiment(host.workspace, experiment)))).summary;
  return { host, reprice, summaryOf };
}

test("a reply that is cut off, empty or a refusal is the model's failure, and is paid for", async () => {
  const answers = [
    answer({ content: good() }),
    answer({ content: "{" }, "length"),
    answer({ content: "" }),
    answer({ refusal: "No." }),
  ];
  const model = await standIn(({ prompt }) => answers[numberOf(prompt)]);
  const { host } = priced(model.url);
  const { summary, endings, results } = await finish(host, await plan(host, await misses(host, 4), { models: ["m"] }));
  expect(endings.flat()).toEqual(["first try", "no edit", "no edit", "no edit"]);
  expect(summary.variants).toMatchObject([
    { errors: 0, missing: 0, failed: 3, rates: { applied: { rate: 0.25 } }, calls: 4, cost: 0.008 },
  ]);
  const cutOff = unwrap(readTrace(host.workspace, results.find((result) => result.case === 1).trace_id)).trace;
  expect(cutOff).toMatchObject({ usage: { input_tokens: 1000, output_tokens: 100 }, rerun: { grade: 0 } });
});

test("a miss stays one when its repair call fails, and the same command then pays for the repair alone", async () => {
  let isDown = true;
  const model = await standIn(({ prompt }) =>
    isRepair(prompt) && isDown
      ? REFUSAL
      : answer({ content: isRepair(prompt) || numberOf(prompt) === 0 ? good() : MISS }),
  );
  const { host } = priced(model.url);
  const ids = await misses(host, 2);
  const first = await finish(host, await plan(host, ids, { models: ["m"] }));
  expect(first.summary.variants).toMatchObject([
    { rates: { first_try: { rate: 0.5 } }, failed: 1, missing: 1, calls: 2 },
  ]);

  isDown = false;
  const again = await finish(host, await plan(host, ids, { models: ["m"] }));
  expect(again.summary).toMatchObject({
    experiment: first.summary.experiment,
    missing: 0,
    variants: [{ calls: 3, cost: 0.006 }],
  });
  expect([again.endings.flat(), model.requests.length]).toEqual([["first try", "repaired"], 3 + 1]);
});

test("the calls of a run that is cancelled or breaks off count, before and after resuming", async () => {
  const steps = [
    answer({ content: MISS }),
    { status: 200, body: chunk({ content: "x".repeat(400) }) },
    new Promise(() => {}),
  ];
  const flaky = await standIn(() => steps.shift() ?? answer({ content: good() }));
  const { host, summaryOf } = priced(flaky.url);
  await finish(host, await plan(host, await misses(host, 1), { models: ["m"] }, { name: "e" }));
  const resumed = finish(host, await planResuming(host, "e"));
  await vi.waitUntil(() => steps.length === 0);
  cancelExperiment(host.workspace, "e");
  await resumed;
  expect(summaryOf("e").variants).toMatchObject([{ calls: 2, estimated_calls: 1, tokens: { output: 200 } }]);
  await finish(host, await planResuming(host, "e"));
  expect(summaryOf("e").variants).toMatchObject([
    { applied: 1, calls: 3, estimated_calls: 1, tokens: { output: 300 } },
  ]);
});

test("a call that the server did not count is estimated, whether it was whole or stopped", async () => {
  const answers = [
    answer({ content: good() }, "stop", null),
    { status: 200, body: chunk({ content: "x".repeat(400) }) + chunk({}, "length") },
  ];
  const model = await standIn(({ prompt }) => answers[numberOf(prompt)]);
  const { host } = priced(model.url);
  const { summary } = await finish(host, await plan(host, await misses(host, 2), { models: ["m"] }));
  const output = Math.ceil(good().length / 4) + 100;
  expect(summary.variants).toMatchObject([{ applied: 1, failed: 1, calls: 2, estimated_calls: 2, tokens: { output } }]);
});

test("the cache and hidden thinking are priced, at the prices of today", async () => {
  const usage = {
    ...USAGE,
    total_tokens: 1400,
    prompt_tokens_details: { cached_tokens: 800, cache_write_tokens: 100 },
  };
  const model = await standIn(() => answer({ content: good() }, "stop", usage));
  const { host, reprice, summaryOf } = priced(model.url);
  await finish(host, await plan(host, await misses(host, 1), { models: ["m"] }, { name: "e" }));
  expect(summaryOf("e").variants[0].cost * 1e6).toBeCloseTo(100 + 80 + 125 + 4000);
  reprice({ name: "renamed", model: "m", input_price: "2", cache_read_price: "1" });
  expect(summaryOf("e").variants[0]).toMatchObject({
    prices: { input: 2, output: 10, cache_read: 1, cache_write: 2.5 },
    cost: expect.closeTo((200 + 800 + 250 + 4000) / 1e6, 9),
  });
});

describe("a judge", () => {
  const node = (code: string) => `${process.execPath} -e ${JSON.stringify(code)}`;
  const says = (text: string, exit = 1) => `printf '${text}\\n' >&2; exit ${exit}`;

  test.each([
    [null, "no-such-judge"],
    [null, `${process.execPath} missing.mjs`],
    [null, "sh missing.sh"],
    [null, `echo checking; ${node("null.x")}`],
    [null, "sh -c 'kill -9 $$'; exit $?"],
    [null, says('Traceback (most recent call last):\\n  File "j.py", line 1, in <module>\\n    x["a"]\\nKeyError: 1')],
    [null, says("python3: cannot open file j.py: [Errno 2] No such file or directory", 2)],
    [null, says("Illegal division by zero at j.pl line 3, <STDIN> line 1.", 255)],
    [null, says('  File "j.py", line 1, in <module>\\nValueError: 2 errors\\nname\\n  is missing, sadly')],
    [null, says('Exception in thread "main" X\\nCaused by: Y\\n\\t... 3 more')],
    [false, says('  File "a.py", line 1, in f\\nKeyError: 1\\n\\nRan 1 test\\n\\nFAILED (errors=1)')],
    [false, "exit 3"],
    [false, says("Error: the tries are not five")],
    [false, node("require('assert').equal(1, 2)")],
    [false, `${node("null.x")} || { ${says("the changed file crashes")}; }`],
    [true, says("Error: only a warning", 0)],
  ])("gives %s: %s", async (judged, command) => {
    const judge = { command, cwd: scratchHost().top, timeoutSec: 30 };
    expect(await askJudge(judge, { goal: "", before: {}, after: {} })).toMatchObject({ judged });
  });

  test("is tried before any call, and can judge again with none", async () => {
    const model = await standIn(({ prompt }) => good(5 + numberOf(prompt)));
    const { host } = priced(model.url);
    const ids = await misses(host, 2);
    const judging = (judge: string) => plan(host, ids, { models: ["m"] }, { judge });
    const broken = { code: "ERR_BAD_INPUT", message: expect.stringContaining("Cannot find module") };
    expect([await judging(`${process.execPath} gone.mjs`), model.requests]).toMatchObject([broken, []]);

    const planned = await judging("grep -q 'tries = 6' && kill -9 $$; echo fine");
    expect(describePlan(unwrap(planned)).join()).toMatch(/the judge passed them.\nIt printed:\nfine/);
    const { summary } = await finish(host, planned);
    expect(summary.variants).toMatchObject([{ judged: 1, failed: 0, judge_errors: 1, missing: 1 }]);

    const mended = await finish(host, await judging("grep -q 'tries = 6'"));
    expect(mended.endings.flat()).toEqual(["turned down", "first try"]);
    fs.rmSync(path.join(host.workspace.home, "models.json"));
    const last = await finish(host, await planResuming(host, summary.experiment, "true"));
    expect([last.summary.variants, model.requests.length]).toMatchObject([[{ judged: 2, missing: 0, calls: 2 }], 2]);
    const grades = last.results.map(({ trace_id }) => unwrap(readTrace(host.workspace, trace_id)).trace.rerun.grade);
    expect(grades).toEqual([1, 1]);
  });

  test("that broke on every change has no rate", async () => {
    const model = await standIn(({ prompt }) => (numberOf(prompt) === 0 ? good() : answer({ content: "" })));
    const { host } = priced(model.url);
    const judge = "grep -q '= 5' && exit 127";
    const { summary } = await finish(host, await plan(host, await misses(host, 2), { models: ["m"] }, { judge }));
    expect(summary.variants).toMatchObject([{ judge_errors: 1, rates: { judged: { rate: null } } }]);
  });

  test("that broke can be mended where traces keep no texts, and its verdicts then stay", async () => {
    const model = await standIn(() => good());
    const traced = priced(model.url).host;
    const ids = await misses(traced, 1);
    const host = { ...traced, settings: { ...traced.settings, trace_raw: false } };
    await finish(host, await plan(host, ids, { models: ["m"] }, { name: "e", judge: "grep -q '= 5' && exit 127" }));
    const { summary } = await finish(host, await planResuming(host, "e", "grep -q '= 5'"));
    expect([summary.variants, model.requests.length]).toMatchObject([[{ judged: 1, missing: 0 }], 1]);
    expect(await planResuming(host, "e", "true")).toMatchObject({ code: "ERR_NOT_FOUND" });
  });
});

test("an experiment finishes though a golden is renamed and a trace is deleted", async () => {
  const model = await standIn(() => good());
  const { host } = priced(model.url);
  unwrap(await saveGolden(host, (await applied(host, good(), { goal: "more tries" })).trace_id));
  const ids = await misses(host, 1);
  const planned = await plan(host, ids, { models: ["m"] }, { name: "e", goldens: "docs/golden_traces" });
  await finish(host, planned, { signal: AbortSignal.abort() });
  fs.renameSync(path.join(host.workspace.root, "docs"), path.join(host.workspace.root, "manual"));
  fs.rmSync(path.join(host.workspace.dataFolder, "traces", `${ids[0]}.json`));
  const resumed = await planResuming(host, "e");
  expect(describePlan(unwrap(resumed)).join()).toContain("1 case can no longer be read");
  expect(await finish(host, resumed)).toMatchObject({ summary: { missing: 0 }, endings: [[], ["first try"]] });
});

test("neither a model, an agent nor a judge is sent what the gate withholds", async () => {
  const token = `ghp_${"Zq81mXw7Lr02TtVb55".repeat(2)}`;
  const file = `${OLD}export const token = "${token}";\n`;
  const reply = editReply("a.ts", file, "tries = 3", "tries = 5");
  const model = await standIn(() => reply);
  const host = scratchHost({ ".gitignore": "*.csv\n" }, { llm_api_url: model.url });
  const edits = {
    ignored: { path: "customers.csv", file: "Ann,555-0100\n", goal: "add Bob" },
    credentials: { path: ".pgpass", file: "db:5432:x:me:555-0100\n", goal: "add a host" },
    source: { path: "a.ts", file, goal: `raise the tries\nAuthorization: Bearer ${token}` },
  };
  for (const [id, edit] of Object.entries(edits)) {
    const parsed = unwrap(parseForeignEdit({ ...edit, before: "nothing", after: "y" }));
    unwrap(recordForeignEdit(host.workspace, host.settings, parsed, { id, source: "import" }));
  }
  fs.writeFileSync(path.join(host.top, "reply.json"), reply);
  const variants = { models: ["m"], agents: ["cat >> sent; cat reply.json"] };
  const { summary, endings } = await finish(
    host,
    await plan(host, Object.keys(edits), variants, { judge: "cat >> sent" }),
  );
  expect([summary.skipped.map(({ id }) => id), endings]).toEqual([
    ["ignored", "credentials"],
    [["first try", "first try"]],
  ]);
  const sent = fs.readFileSync(path.join(host.top, "sent"), "utf8") + model.requests[0].prompt;
  expect(sent).toContain("tries = 3");
  expect(sent).not.toMatch(/ghp_|555-0100/);
});

test("an experiment that the second release stored opens with true figures, and the same command resumes it", async () => {
  const model = await standIn(() => answer({ content: good() }));
  const { host, summaryOf } = priced(model.url, "shaky");
  const fixture = path.join(import.meta.dirname, "fixtures/stored-by-338a014");
  fs.cpSync(path.join(fixture, "data"), host.workspace.dataFolder, { recursive: true });
  const folder = path.dirname(experimentFile(host.workspace, "night", "experiment"));
  fs.mkdirSync(folder, { recursive: true });
  for (const name of ["experiment.json", "results.jsonl", "replies.jsonl"]) {
    const text = fs.readFileSync(path.join(fixture, name), "utf8");
    fs.writeFileSync(path.join(folder, name), text.replace("127.0.0.1:48731", new URL(model.url).host));
  }
  expect(unwrap(readExperiment(host.workspace, "night")).cases.map(({ request }) => request)).toEqual([0, 0, 2, 3]);
  expect(summaryOf("night").variants).toMatchObject([{ runs: 4, applied: 2, failed: 1, errors: 1, cost: 0.006 }]);
  const { summary, endings } = await finish(host, await plan(host, [], { models: ["shaky"] }, { query: "code:*" }));
  expect(endings.flat()).toEqual(["first try", "first try", "no edit", "repaired"]);
  expect([summary.experiment, summary.variants[0].cost, model.requests.length]).toEqual(["night", 0.008, 1]);
});
