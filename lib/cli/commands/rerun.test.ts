import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { applied } from "../../goldens/testing/goldens";
import { startStandInModel } from "../../model/testing/stand-in-model";
import { editReply } from "../../run/testing/replies";
import { scratchHost } from "../../session/testing/scratch";
import { papayu, startPapayu } from "../testing/papayu";

const OLD = "let tries = 3;\n";
const GOOD = editReply("a.ts", OLD, "tries = 3", "tries = 5");
const MISS = editReply("a.ts", OLD, "attempts: 99", "tries = 5");

test("rerun asks first, outlives a kill, gates CI, and its results are compared case by case", async () => {
  const model = await startStandInModel();
  onTestFinished(model.close);
  const answer = ({ prompt }) => (prompt.includes("Copy exactly.") ? GOOD : MISS);
  model.reply(...Array(5).fill(answer), () => new Promise(() => {}), ...Array(50).fill(answer));
  const host = scratchHost({ "a.ts": OLD, "exact.md": Buffer.from("\uFEFFCopy exactly.\r\n", "utf16le") });
  for (let n = 0; n < 6; n++) await applied(host, MISS, { goal: `request ${n}`, model: "old" });
  const env = { PAPAYU_LLM_API_URL: model.url, PAPAYU_PROTOCOL_FALLBACK_TO_V1: "0" };
  const args = ["rerun", "outcome:failed", "--model", "m", "--prompt", "default", "--prompt", "exact.md", "--json"];

  const unasked = await papayu(host.workspace, args, { env });
  expect([unasked.exit, unasked.json().estimate.calls, model.requests.length]).toEqual([2, 12, 0]);
  expect(unasked.stderr).toMatch(/12 calls, with about [\d,]+ tokens in[\s\S]*--yes/);

  const killed = startPapayu(host.workspace, [...args, "--yes", "--concurrency", "1"], { env });
  await vi.waitUntil(() => model.requests.length === 6, { timeout: 30_000 });
  killed.child.kill("SIGKILL");
  await killed.ended;
  const gate = ["--max-failure-rate", "10", "--junit", path.join(host.workspace.root, "out.xml")];
  const done = await papayu(host.workspace, [...args, "--yes", ...gate], { env });
  expect(done.json()).toMatchObject({
    ...{ cases: 6, verdict: "better", exceeded: true },
    variants: [
      { name: "m+default", runs: 6, first_try: 0, applied: 0, calls: 24 },
      { name: "m+exact", runs: 6, first_try: 6, applied: 6, calls: 6 },
    ],
  });
  expect([done.exit, model.requests.length]).toEqual([1, 30 + 1]);
  expect(host.read("out.xml")).toMatch(/tests="12" failures="6"[\s\S]*<failure message="missed: ERR_EDIT_/);

  const sides = ["default", "exact"].map((prompt) => `experiment:${done.json().experiment} prompt:${prompt}`);
  const compared = await papayu(host.workspace, ["compare", ...sides, "--json"]);
  expect(compared.json()).toMatchObject({ verdict: "better", paired: true, a: { traces: 6 }, b: { traces: 6 } });
  const printed = await papayu(host.workspace, ["compare", "", "variant:m+exact"]);
  expect(printed.stdout).toMatch(
    /all traces \(6 traces\)[\s\S]*A: old +6 +100%[\s\S]*B is better than A\. 0 of its 6 runs failed/,
  );
  expect(host.read("a.ts")).toBe(OLD);
}, 60_000);

test("the built command loads the client for a proxy when one is set", async () => {
  const proxy = await startStandInModel();
  onTestFinished(proxy.close);
  proxy.reply(GOOD);
  const host = scratchHost({ "a.ts": OLD });
  const { trace_id } = await applied(host, MISS, { goal: "more tries" });
  const through = { http_proxy: new URL(proxy.url).origin, no_proxy: "", NO_PROXY: "" };
  const env = { ...through, PAPAYU_LLM_API_URL: "http://model.test/v1" };
  const done = await papayu(host.workspace, ["rerun", trace_id, "--model", "m", "--yes", "--json"], { env });
  expect(done.json().variants).toMatchObject([{ applied: 1, errors: 0 }]);
});
