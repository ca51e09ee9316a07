import { type Result, succeed } from "../protocol/result";
import { anyValueOf, type Filter, foldCase, termOf } from "../query/filter";
import { RESULTS } from "../query/keys";
import { printQuery } from "../query/print-query";
import { type Share, shareOf } from "../statistics/rates";
import { type Comparison, compareByCase, compareGroups, type GradesByCase } from "../statistics/verdict";
import { Period, type Rate } from "../trace-index/query/figures";
import { readIndex } from "../trace-index/query/read-index";
import { listTraces, matchingTraceIds } from "../trace-index/query/search-traces";
import { annotationsOf, asksForExperiment, selectionOf } from "../trace-index/query/selection";
import { tallyByProfile } from "../trace-index/query/tallies";
import { forEachYielding } from "../traces/disk-use";
import { readTrace } from "../traces/read-trace";
import type { Workspace } from "../workspace/workspace";

/** A share, and the query that lists its traces. */
export type LinkedShare = Share & { query: string };

export interface ComparedLine {
  value: string;
  a: LinkedShare;
  b: LinkedShare;
}

export interface ModelLine {
  side: "a" | "b";
  model: string;
  traces: number;
  /** By cause, the share of this model's traces that met it. */
  causes: Record<string, LinkedShare>;
}

/** What `papayu compare --json` prints. The verdict is on B, against A. */
export interface QueryComparison extends Comparison {
  a: Side;
  b: Side;
  /** Both sides are results of experiments on the same cases, and were compared case by case. */
  paired: boolean;
  /** The traces that match both queries. */
  overlap: number;
  /** Of the APPLY runs that have ended. The other three are of all traces. */
  by_result: ComparedLine[];
  by_outcome: ComparedLine[];
  by_code: ComparedLine[];
  by_cause: ComparedLine[];
  model_by_cause: ModelLine[];
}

interface Side {
  query: string;
  traces: number;
  apply_runs: number;
}

/** One side's traces, and how many of them count as one for an interval. */
interface Sample {
  period: Period;
  runsPerCase: number;
}

export const TABLE_TITLES = {
  by_result: "APPLY runs",
  by_outcome: "By outcome",
  by_code: "By code",
  by_cause: "By cause",
} as const;

const MAX_LINES = 100;
const MAX_MODELS = 20;
const NAMES = { a: "A", b: "B" };

export async function compareQueries(ws: Workspace, first: Filter, second: Filter): Promise<Result<QueryComparison>> {
  const gradesOfA = await gradesOf(ws, first);
  if (!gradesOfA.ok) return gradesOfA;
  const gradesOfB = await gradesOf(ws, second);
  if (!gradesOfB.ok) return gradesOfB;
  const mayOverlap = first.some(asksForExperiment) === second.some(asksForExperiment);
  const shared = mayOverlap ? await listTraces(ws, [...first, ...second], { limit: 0 }) : succeed({ total: 0 });
  if (!shared.ok) return shared;

  const annotations = annotationsOf(ws);
  const now = Date.now();
  return readIndex(ws, async (reader) => {
    const sampleOf = async (filter: Filter, grades: GradesByCase): Promise<Sample> => {
      const selection = selectionOf(filter, now, annotations);
      const tally = await tallyByProfile(reader, selection, false);
      const period = new Period(filter, reader.profiles.matching(selection.facetTerms), reader.profiles, tally);
      return { period, runsPerCase: grades.size === 0 ? 1 : [...grades.values()].flat().length / grades.size };
    };
    const [a, b] = [await sampleOf(first, gradesOfA.value), await sampleOf(second, gradesOfB.value)];
    const table = (key: "outcome" | "code" | "cause"): ComparedLine[] =>
      valuesOf([a, b], key).map((value) => lineOf(value, a, b, (period) => period.share(termOf(key, value))));
    const by_result = RESULTS.map((result) =>
      lineOf(result, a, b, (period) => period.where(anyValueOf("result")).share(termOf("result", result))),
    );
    const paired = [...gradesOfA.value.keys()].some((id) => gradesOfB.value.has(id));
    const causes = valuesOf([a, b], "cause");
    return {
      a: sideOf(a),
      b: sideOf(b),
      ...(paired ? compareByCase(gradesOfA.value, gradesOfB.value, NAMES) : compareRuns(a, b)),
      paired,
      overlap: shared.value.total,
      by_result: by_result.filter((line) => line.a.count + line.b.count > 0 || line.value === "failed"),
      by_outcome: table("outcome"),
      by_code: table("code"),
      by_cause: table("cause"),
      model_by_cause: [...modelLines("a", a, causes), ...modelLines("b", b, causes)],
    };
  });
}

/** What a reader must know before trusting the verdict. */
export function caveatsOf({ paired, overlap }: QueryComparison): string[] {
  return [
    paired
      ? "Both sides are results of experiments, so they are compared case by case."
      : "The two sides did different work, which may explain a gap. An experiment asks both the same requests.",
    ...(overlap > 0 ? [`Traces that match both queries, which makes the sides look more alike: ${overlap}.`] : []),
  ];
}

/** The verdict is on failures. Only where neither side has one is it on the runs that needed a second try. */
function compareRuns(a: Sample, b: Sample): Comparison {
  const counted = ({ period, runsPerCase }: Sample, results: string[]): { count: number; of: number } => {
    const { count, of } = period.where(anyValueOf("result")).share(termOf("result", ...results));
    return { count: Math.round(count / runsPerCase), of: Math.round(of.count / runsPerCase) };
  };
  const [results, what] = [a, b].some((side) => counted(side, ["failed"]).count > 0)
    ? [["failed"], "failed"]
    : [["repaired", "fell_back"], "needed a second try"];
  return compareGroups(counted(a, results), counted(b, results), what, NAMES);
}

/** For a query of an experiment's results, their grades by case; else none. */
async function gradesOf(ws: Workspace, filter: Filter): Promise<Result<GradesByCase>> {
  const ids = filter.some(asksForExperiment) ? await matchingTraceIds(ws, filter) : succeed([]);
  if (!ids.ok) return ids;
  const grades: GradesByCase = new Map();
  await forEachYielding(ids.value, (id) => {
    const stored = readTrace(ws, id);
    const rerun = stored.ok ? stored.value.trace.rerun : undefined;
    if (rerun && rerun.grade !== null) grades.set(rerun.case, [...(grades.get(rerun.case) ?? []), rerun.grade]);
  });
  return succeed(grades);
}

function sideOf({ period }: Sample): Side {
  const apply_runs = period.where(anyValueOf("result")).figure().count;
  return { query: printQuery(period.filter), traces: period.figure().count, apply_runs };
}

function valuesOf(samples: Sample[], key: "outcome" | "code" | "cause"): string[] {
  const values = samples.flatMap(({ period }) => period.values(key));
  return [...new Map(values.map((value) => [foldCase(value), value])).values()].slice(0, MAX_LINES);
}

function lineOf(value: string, a: Sample, b: Sample, rateOf: (period: Period) => Rate): ComparedLine {
  return { value, a: linked(rateOf(a.period), a), b: linked(rateOf(b.period), b) };
}

function linked({ count, of, query }: Rate, { runsPerCase }: Sample): LinkedShare {
  return { ...shareOf(count, of.count, Math.max(1, of.count / runsPerCase)), query };
}

function modelLines(side: ModelLine["side"], sample: Sample, causes: string[]): ModelLine[] {
  return sample.period
    .values("model")
    .slice(0, MAX_MODELS)
    .map((model) => {
      const own = sample.period.where(termOf("model", model));
      const shares = causes.map((cause) => [cause, linked(own.share(termOf("cause", cause)), sample)]);
      return { side, model, traces: own.figure().count, causes: Object.fromEntries(shares) };
    });
}
