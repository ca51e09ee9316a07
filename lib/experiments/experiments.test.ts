import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parseForeignEdit } from "../agents/json-lines/foreign-edit";
import { recordForeignEdit } from "../agents/json-lines/record-edit";
import { replayTrace } from "../goldens/replay/replay-trace";
import { saveGolden } from "../goldens/save/save-golden";
import { applied } from "../goldens/testing/goldens";
import { editReply, planReply, replyOf, requestReply } from "../run/testing/replies";
import { converse } from "../session/testing/conversation";
import { everythingIn, scratchHost } from "../session/testing/scratch";
import { saveNamedModel } from "../settings/named-models";
import { savePrompt } from "../settings/named-prompts";
import { readObject, writeObject } from "../traces/objects";
import { prune } from "../traces/prune";
import { readBriefing } from "../traces/read-input-log";
import { listTraceIds, readTrace } from "../traces/read-trace";
import { unwrap } from "../workspace/testing/scratch";
import {
  cancelExperiment,
  experimentFile,
  isRunning,
  listExperiments,
  readResults,
  removeExperiment,
} from "./experiment-store";
import { describeCases, planResuming } from "./plan-experiment";
import { gateFaults } from "./report";
import { startExperiment } from "./run-experiment";
import { finish, good, MISS, misses, OLD, plan, REFUSAL, standIn } from "./testing/scene";

test("pruning keeps an experiment's results and cases, run or not, until it is deleted", async () => {
  const model = await standIn(() => good());
  const host = scratchHost({ "a.ts": OLD }, { llm_api_url: model.url, llm_model: "m" });
  const [asked] = await misses(host, 2);
  const planned = await plan(host, [asked]);
  await finish(host, planned, { signal: AbortSignal.abort() });
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 2 * 86_400_000 });
  onTestFinished(() => void vi.useRealTimers());

  unwrap(await prune(host.workspace, 1));
  const { summary, results } = await finish(host, await planResuming(host, unwrap(planned).experiment.name));
  expect(summary).toMatchObject({ missing: 0, variants: [{ applied: 1 }] });
  unwrap(await prune(host.workspace, 1));
  expect(listTraceIds(host.workspace).sort()).toEqual([asked, results[0].trace_id].sort());
  unwrap(await removeExperiment(host.workspace, summary.experiment));
  unwrap(await prune(host.workspace, 1));
  expect(listTraceIds(host.workspace)).toEqual([]);
});

test("cases that share a request count once, in the verdict and in the intervals", async () => {
  const model = await standIn(({ body }) => (body.model === "good" ? good() : MISS));
  const host = scratchHost({ "a.ts": OLD }, { llm_api_url: model.url });
  const ids: string[] = [];
  while (ids.length < 7) ids.push(...(await misses(host, 1)));
  const planned = await plan(host, ids, { models: ["bad", "good"] });
  expect(describeCases(unwrap(planned).experiment)[0]).toMatch(/^The cases come from 1 request/);
  expect((await finish(host, planned)).summary).toMatchObject({
    verdict: "unclear",
    variants: [{}, { p_value: 0.5, rates: { applied: { count: 7, low: expect.closeTo(1 / (1 + 1.96 ** 2), 3) } } }],
  });
});

test("a session's run is asked again with its plan, context and files of then, and today's are never read", async () => {
  const files = { "a.ts": OLD, "AGENTS.md": "Use tabs.\n", "b.ts": "const secretName = 1;\n", "c.ts": "unread\n" };
  const chat = await converse(files, { context_auto_files: 0, prompt: "terse" });
  const { host } = chat;
  unwrap(savePrompt({ name: "terse", text: "Be terse." }, null, host.workspace.home));
  chat.model.reply(planReply("Raise it to five."), requestReply({ type: "read_file", path: "b.ts" }), good());
  await chat.say("raise tries in a.ts");
  await chat.say("ok");
  await chat.apply();
  expect(chat.prompt(0)).toMatch(/^Be terse\.\n\nYou change files/);
  expect(chat.trace().prompt).toEqual({ name: "terse", digest: expect.stringMatching(/^[0-9a-f]{8}$/) });
  for (const name of Object.keys(files)) host.write(name, "TODAY\n");
  const ids = listTraceIds(host.workspace);
  for (const name of fs.readdirSync(path.join(host.workspace.dataFolder, "objects"))) {
    fs.utimesSync(path.join(host.workspace.dataFolder, "objects", name), 0, 0);
  }
  unwrap(await prune(host.workspace, 1));

  const asks = ["b.ts", "c.ts"].map((name) => ({ type: "read_file", path: name }));
  chat.model.reply(requestReply(...asks, { type: "search", query: "secretName" }), MISS, good());
  const planned = await plan(host, ids, { prompts: [{ name: "own", text: "Mine: {{actions}}" }] });
  expect(unwrap(planned).estimate).toMatchObject({ runs: 1, calls: 1, cost: null });
  const { summary, results } = await finish(host, planned);

  const [first, answered] = [chat.prompt(-3), chat.prompt(-2)];
  expect(unwrap(planned).estimate.input_tokens / (first.length / 4)).toBeCloseTo(1, 1);
  expect(first).toMatch(/^Mine: - \{"kind": "EDIT_FILE"[\s\S]*Use tabs[\s\S]*Raise it to five/);
  expect([first.includes("secretName = 1"), first.includes("Be terse")]).toEqual([false, false]);
  expect(answered).toMatch(/secretName = 1/);
  expect(answered).toMatch(/c\.ts.*not stored/);
  expect(chat.prompt()).not.toContain("TODAY");
  expect(Object.keys(files).map(host.read)).toEqual(Array(4).fill("TODAY\n"));
  expect(summary).toMatchObject({
    ...{ cases: 1, partial: 0, skipped: [{ reason: expect.stringContaining("plan") }] },
    variants: [{ runs: 1, first_try: 0, applied: 1, no_damage: 1, same_bytes: 1, calls: 3 }],
  });
  const { trace } = unwrap(readTrace(host.workspace, results[0].trace_id));
  expect(trace).toMatchObject({ outcome: "previewed", recovered_by: "repair", prompt: { name: "own" } });
  expect(replayTrace(host.workspace, trace.trace_id).verdict).toBe("same");
});

test("a follow-up is asked again on the draft that it saw, and is one request with the run before it", async () => {
  const chat = await converse({ "a.ts": OLD });
  const drafted = OLD.replace("3", "5");
  const further = editReply("a.ts", drafted, "tries = 5", "tries = 7");
  chat.model.reply(good(), further);
  await chat.say("apply: raise tries in a.ts");
  await chat.say("apply: make it seven");
  await chat.apply();
  expect(chat.host.read("a.ts")).toContain("tries = 7");

  const answer = ({ prompt }: { prompt: string }) => {
    if (!prompt.includes("can't be now")) return requestReply({ type: "check" });
    return prompt.includes("make it seven") && prompt.includes(drafted) ? further : good();
  };
  chat.model.reply(...Array(4).fill(answer));
  const planned = await plan(chat.host, listTraceIds(chat.host.workspace));
  expect(unwrap(planned).experiment.cases.map(({ request }) => request)).toEqual([0, 0]);
  expect((await finish(chat.host, planned)).endings).toEqual([["first try"], ["first try"]]);
});

test("older traces, imports and goldens run on what they have, and one with no request is skipped", async () => {
  const model = await standIn(() => good(7));
  const host = scratchHost({ "a.ts": OLD }, { llm_api_url: model.url, llm_model: "m" });
  const edit = { path: "a.ts", file: OLD, before: "x", after: "y" };
  for (const [id, more] of Object.entries({ bare: {}, prompted: { prompt: "make it 7" } })) {
    unwrap(
      recordForeignEdit(host.workspace, host.settings, unwrap(parseForeignEdit({ ...edit, ...more })), {
        id,
        source: "import",
      }),
    );
  }
  const unasked = await applied(host, MISS, { goal: "" });
  const accepted = await applied(host, good(), { goal: "more tries" });
  unwrap(await saveGolden(host, accepted.trace_id));

  const ids = ["bare", "prompted", unasked.trace_id, accepted.trace_id];
  const { summary, rows } = await finish(host, await plan(host, ids, {}, { goldens: "docs/golden_traces" }));
  expect(summary.skipped).toMatchObject([
    { id: "bare", reason: expect.stringContaining("no request") },
    { id: unasked.trace_id },
  ]);
  expect(
    rows.map((row) => [row.case.title, row.case.partial, row.cells[0][0].applied, row.cells[0][0].same_bytes]),
  ).toEqual([
    ["make it 7", true, true, null],
    ["more tries", true, true, false],
    ["more tries", true, true, false],
  ]);
});

test("named models get their own key and prices, and an error is not a miss", async () => {
  const [bad, fine] = [
    await standIn(() => MISS),
    await standIn(({ prompt }) => (prompt.includes("request 0") ? REFUSAL : good())),
  ];
  const host = scratchHost({ "a.ts": OLD }, { llm_api_url: bad.url, llm_api_key: "current-key-123" });
  const saved = { name: "fine", url: fine.url, api: "chat", model: "big", input_price: "2", output_price: "10" };
  unwrap(saveNamedModel({ ...saved, key: "named-key-456" }, null, host.workspace.home));
  const planned = await plan(host, await misses(host, 7), { models: ["bad", "fine"] }, { repeat: 2 });
  const { summary, rows } = await finish(host, planned);

  const sent = (model: typeof bad) => [
    ...new Set(model.requests.map(({ headers, body }) => `${headers.authorization} ${body.model}`)),
  ];
  expect([sent(bad), sent(fine)]).toEqual([["Bearer current-key-123 bad"], ["Bearer named-key-456 big"]]);
  expect(summary).toMatchObject({
    verdict: "better",
    sentence: expect.stringContaining("Of 7 cases, it did better on 6"),
    variants: [
      { name: "bad", runs: 14, applied: 0, failed: 14, errors: 0, cost: null },
      { name: "fine", runs: 14, first_try: 12, failed: 0, errors: 2, rates: { applied: { of: 12, rate: 1 } } },
    ],
  });
  const { tokens, cost, rates } = summary.variants[1];
  expect(cost).toBeCloseTo((2 * tokens.input + 10 * tokens.output) / 1e6, 9);
  expect(rates.applied.low).toBeCloseTo(6 / (6 + 1.96 ** 2), 3);
  expect(rows.map(({ disagrees }) => disagrees)).toEqual([false, ...Array(6).fill(true)]);
  expect(gateFaults(summary, 100)).toEqual([expect.stringContaining("fine: 2 of its runs have no score")]);
  const stored = everythingIn(host.workspace.root) + everythingIn(host.workspace.stateFolder);
  expect(stored).not.toMatch(/current-key|named-key/);
});

test("a command is a variant, and the judge and damage each turn an applied edit down", async () => {
  const host = scratchHost({ "a.ts": OLD });
  const broken = editReply("a.ts", OLD, "tries = 3", "tries = (5");
  const nothing = replyOf([], "NO_CHANGES: fine as it is");
  const agents = [good(), good(6), broken, nothing].map((reply, at) => {
    fs.writeFileSync(path.join(host.top, `${at}.json`), reply);
    return `cat > task.json; cat ${at}.json`;
  });
  const judge = `tee change.json | grep -q '"after":{"a.ts":"export const tries = (\\?5' || { echo not five; exit 1; }`;
  const ids = await misses(host, 1);
  const { summary, endings, rows } = await finish(host, await plan(host, ids, { agents }, { judge }), {
    concurrency: 1,
  });
  expect(summary.variants.map(({ name }) => name)).toEqual(["agent", "agent~2", "agent~3", "agent~4"]);
  expect(endings).toEqual([["first try", "turned down", "damage", "no edit"]]);
  expect(rows[0].cells[1][0].judge_said).toBe("not five");
  const given = (name: string) => JSON.parse(fs.readFileSync(path.join(host.top, name), "utf8"));
  expect(given("task.json")).toMatchObject({ goal: "request 0", files: { "a.ts": OLD }, protocol: 3 });
  expect(given("change.json")).toMatchObject({ goal: "request 0", before: { "a.ts": OLD } });
});

describe("an experiment that is cut short", () => {
  test("goes on in the middle of a run, with no reply asked for twice", async () => {
    let hangs = true;
    let isWaiting = false;
    const model = await standIn(({ prompt }) => {
      if (!prompt.includes("attempts: 99")) return MISS;
      if (!hangs || !prompt.includes("request 1")) return good();
      isWaiting = true;
      return new Promise(() => {});
    });
    const host = scratchHost({ "a.ts": OLD }, { llm_api_url: model.url, llm_model: "m" });
    const ids = await misses(host, 3);
    const first = await plan(host, ids);
    const { name } = unwrap(first).experiment;
    const running = finish(host, first, { concurrency: 1 });
    await vi.waitUntil(() => isWaiting, { timeout: 20_000 });
    expect(startExperiment(host, unwrap(first))).toMatchObject({ code: "ERR_BUSY" });
    expect(await removeExperiment(host.workspace, name)).toMatchObject({ code: "ERR_BUSY" });
    cancelExperiment(host.workspace, name);
    expect((await running).endings).toEqual([["repaired"], [], []]);
    expect(isRunning(host.workspace, name)).toBe(false);

    hangs = false;
    const again = await plan(host, ids);
    expect(unwrap(again)).toMatchObject({ experiment: { name }, estimate: { runs: 2, calls: 1 } });
    expect((await finish(host, again)).endings).toEqual([["repaired"], ["repaired"], ["repaired"]]);
    expect(model.requests).toHaveLength(6 + 1);
    expect(listTraceIds(host.workspace)).toHaveLength(6);

    expect(unwrap(await plan(host, ids)).experiment.name).not.toBe(name);
    unwrap(await removeExperiment(host.workspace, name));
    expect([listExperiments(host.workspace), listTraceIds(host.workspace).sort()]).toEqual([[], ids.sort()]);
  });

  test("is not mixed with other variants, or with another model under the same name", async () => {
    const model = await standIn(() => REFUSAL);
    const host = scratchHost({ "a.ts": OLD }, { llm_api_url: model.url, llm_model: "m" });
    const ids = await misses(host, 1);
    await finish(host, await plan(host, ids, {}, { name: "night" }));
    expect(await plan(host, ids, { protocols: [2] }, { name: "Night" })).toMatchObject({ code: "ERR_BAD_INPUT" });
    expect(await plan(host, ids, {}, { name: ".." })).toMatchObject({ code: "ERR_BAD_INPUT" });
    const moved = { ...host, settings: { ...host.settings, llm_api_url: model.url.replace("127.0.0.1", "localhost") } };
    expect(startExperiment(moved, unwrap(await planResuming(moved, "night")))).toMatchObject({
      code: "ERR_BAD_SETTING",
    });
  });
});

test("a briefing has a number; one with none is of the first format, and a newer one is refused", async () => {
  const chat = await converse({ "a.ts": OLD });
  chat.model.reply(planReply("Raise it to five."), good());
  await chat.say("raise tries in a.ts");
  await chat.say("ok");
  await chat.apply();
  const { workspace } = chat.host;
  const hash = chat.trace().briefing;
  const { format, ...unnumbered } = JSON.parse(unwrap(readObject(workspace, hash)));
  const read = (json: object) => readBriefing(workspace, unwrap(writeObject(workspace, JSON.stringify(json))));
  expect(format).toBe(1);
  expect(unwrap(read(unnumbered))).toEqual(unwrap(readBriefing(workspace, hash)));
  expect(read({ ...unnumbered, format: 2 })).toMatchObject({ code: "ERR_NEWER_FORMAT" });
});

describe("an experiment's logs", () => {
  async function finished() {
    const model = await standIn(() => good());
    const host = scratchHost({ "a.ts": OLD }, { llm_api_url: model.url, llm_model: "m" });
    const ids = await misses(host, 1);
    const planned = await plan(host, ids);
    const { results } = await finish(host, planned);
    const { name } = unwrap(planned).experiment;
    return { host, model, ids, planned, name, results, log: (file) => experimentFile(host.workspace, name, file) };
  }

  test("number each line, read a line with no number as the first format, and pass over a torn one", async () => {
    const { host, name, results, log } = await finished();
    const { format, ...unnumbered } = JSON.parse(fs.readFileSync(log("results"), "utf8"));
    expect(format).toBe(2);
    fs.writeFileSync(log("results"), `\n${JSON.stringify(unnumbered)}\n{"format":3,"case":0,"vari`);
    expect(unwrap(readResults(host.workspace, name))).toEqual(results);
  });

  test.each(["results", "replies"])(
    "are refused if a line of the %s is newer, and nothing is paid again",
    async (file) => {
      const { host, model, planned, name, log } = await finished();
      fs.rmSync(log("results"));
      fs.writeFileSync(log(file), '\n{"format":3}');
      const newer = { code: "ERR_NEWER_FORMAT", message: expect.stringContaining(name) };
      expect(await planResuming(host, name)).toMatchObject(newer);
      expect(await unwrap(startExperiment(host, unwrap(planned))).ended).toMatchObject(newer);
      expect(model.requests).toHaveLength(1);
    },
  );

  test("with a newer result are neither begun afresh nor deleted", async () => {
    const { host, ids, name, log } = await finished();
    fs.appendFileSync(log("results"), '\n{"format":3}');
    expect(await plan(host, ids)).toMatchObject({ code: "ERR_NEWER_FORMAT" });
    expect(await removeExperiment(host.workspace, name)).toMatchObject({ code: "ERR_NEWER_FORMAT" });
  });
});
