import { onTestFinished } from "vitest";
import { applied } from "../../goldens/testing/goldens";
import {
  type ModelRequest,
  type ScriptedReply,
  type StandInModel,
  startStandInModel,
} from "../../model/testing/stand-in-model";
import type { Result } from "../../protocol/result";
import { editReply } from "../../run/testing/replies";
import type { scratchHost } from "../../session/testing/scratch";
import { unwrap } from "../../workspace/testing/scratch";
import type { RunResult } from "../experiment";
import { type Plan, planExperiment } from "../plan-experiment";
import { startExperiment } from "../run-experiment";
import { type Ending, endingOf, type MatrixRow, matrixOf } from "../scores";
import { readSummary, type Summary } from "../summary";
import { variantsOf } from "../variants";

export const OLD = "export const tries = 3;\n";
export const good = (tries = 5): string => editReply("a.ts", OLD, "tries = 3", `tries = ${tries}`);
export const MISS = editReply("a.ts", OLD, "attempts: 99", "tries = 5");
export const REFUSAL = { status: 401, body: { error: { message: "Bad key." } } };

type Host = ReturnType<typeof scratchHost>;

export async function standIn(
  answer: (request: ModelRequest) => ReturnType<Extract<ScriptedReply, CallableFunction>>,
): Promise<StandInModel> {
  const model = await startStandInModel();
  onTestFinished(model.close);
  model.reply(...Array(200).fill(answer));
  return model;
}

export async function plan(host: Host, traceIds: string[], choices = {}, more = {}): Promise<Result<Plan>> {
  const variants = unwrap(variantsOf(host, { models: [], agents: [], prompts: [], protocols: [], ...choices }));
  const terms = { name: null, cwd: host.top, query: "", goldens: null, repeat: 1, judge: null };
  return planExperiment(host, { ...terms, traceIds, variants, ...more });
}

export async function finish(
  host: Host,
  planned: Result<Plan>,
  options = {},
): Promise<{ summary: Summary; results: RunResult[]; rows: MatrixRow[]; endings: Ending[][] }> {
  const { experiment } = unwrap(planned);
  unwrap(await unwrap(startExperiment(host, unwrap(planned), options)).ended);
  const { summary, results } = unwrap(readSummary(host.workspace, experiment));
  const rows = matrixOf(experiment, results);
  const endings = rows.map(({ cells }) => cells.flat().map(endingOf));
  return { summary, results, rows, endings };
}

/** Traces of `apply` runs that had a request, and missed. */
export async function misses(host: Host, count: number): Promise<string[]> {
  const ids: string[] = [];
  while (ids.length < count) ids.push((await applied(host, MISS, { goal: `request ${ids.length}` })).trace_id);
  return ids;
}
