import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { listExperiments, readResults } from "../experiments/experiment-store";
import { summarize } from "../experiments/summary";
import { ERROR_CODES } from "../protocol/error-codes";
import { everythingIn, scratchHost } from "../session/testing/scratch";
import { packageRoot } from "../system/package-root";
import { listTraceIds, readTrace } from "../traces/read-trace";
import { unwrap } from "../workspace/testing/scratch";
import { scriptsOf } from "./find-script";
import { openSampleProject } from "./open-sample-project";
import { SCRIPTS } from "./scripts";

test("the first run plays every example through the real pipeline, and leaves the files to be edited", async () => {
  const real = scratchHost().workspace;
  const sample = unwrap(await openSampleProject(real.home));
  onTestFinished(() => fs.rmSync(path.dirname(sample.root), { recursive: true }));
  const traces = listTraceIds(sample).map((id) => unwrap(readTrace(sample, id)).trace);
  const runOf = (name: string) =>
    traces.find(
      ({ goal, mode, experiment }) =>
        mode === "apply" && !experiment && goal === SCRIPTS.find((script) => script.name === name)?.request,
    );

  expect(traces.every(({ scripted }) => scripted)).toBe(true);
  expect(
    Object.fromEntries(SCRIPTS.map(({ name }) => [name, `${runOf(name)?.outcome} ${runOf(name)?.recovered_by}`])),
  ).toEqual({
    clean_edit: "applied null",
    stale_hash: "applied repair",
    anchor_not_found: "applied repair",
    before_not_found: "applied repair",
    ambiguous: "failed null",
    local_repair: "applied local_repair",
    fallback: "applied fallback",
    invalid_hash: "applied repair",
    no_edits: "applied repair",
    apply_failed: "applied fallback",
    suspicious: "failed null",
    rollback: "rolled_back null",
    no_changes: "no_changes null",
    research: "applied null",
  });
  const met = traces.flatMap(({ error_codes }) => error_codes);
  expect(Object.keys(ERROR_CODES).filter((code) => code.startsWith("ERR_EDIT_") && !met.includes(code))).toEqual([]);
  expect([runOf("stale_hash")?.repair_injected_sha256, runOf("research")?.online_context_injected]).toEqual([
    true,
    true,
  ]);

  const [experiment] = listExperiments(sample);
  expect(summarize(experiment, unwrap(readResults(sample, experiment.name)))).toMatchObject({
    ...{ scripted: true, cases: 13, partial: 0, runs: 26, verdict: "better" },
    variants: [{ first_try: 3 }, { first_try: 12 }],
  });

  const original = path.join(packageRoot(), "examples", "sample-project");
  expect(everythingIn(path.join(sample.root, "src"))).toBe(everythingIn(path.join(original, "src")));
  expect(unwrap(await openSampleProject(real.home)).root).toBe(sample.root);
  expect(listTraceIds(sample)).toHaveLength(traces.length);
  expect([scriptsOf(sample), scriptsOf(real)]).toEqual([SCRIPTS, []]);
});
