import { readExperiment, readResults } from "../experiments/experiment-store";
import { plannedRuns } from "../experiments/scores";
import type { Result } from "../protocol/result";
import { anyValueOf, asksForExperiment, type Filter, not, termOf } from "../query/filter";
import { RESULTS } from "../query/keys";
import { effectiveSize, type Share, shareOf } from "../statistics/rates";
import {
  type Comparison,
  compareByRequest,
  compareGroups,
  type GradedRun,
  type Group,
  numberRequests,
} from "../statistics/verdict";
import type { FacetKey } from "../trace-index/facts";
import { searchIndex } from "../trace-index/query/read-index";
import { idsOf } from "../trace-index/query/search-traces";
import type { FacetTerm, TraceSet } from "../trace-index/query/trace-set";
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
  /** See `COMPARED_TABLES`. */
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

const APPLY_RUN = anyValueOf("result");
const FAILED = termOf("result", "failed");
const RETRIED = termOf("result", "repaired", "fell_back");
/** A first try that missed stays a miss, whatever stopped the next. */
const UNANSWERED = [
  FAILED,
  termOf("unanswered", "true"),
  not(anyValueOf("cause")),
  not(termOf("repair_attempted", "true")),
  not(termOf("protocol_fallback_attempted", "true")),
];

export const COMPARED_TABLES = [
  { by: "result", title: "APPLY runs", counts: "Of those that have ended" },
  { by: "outcome", title: "By outcome", counts: "Of all traces" },
  { by: "code", title: "By code", counts: "Of the traces that ran" },
  { by: "cause", title: "By cause", counts: "Of the traces that ran" },
] as const;

const MAX_LINES = 100;
const MAX_MODELS = 20;
const NAMES = { a: "A", b: "B" };

export async function compareQueries(ws: Workspace, first: Filter, second: Filter): Promise<Result<QueryComparison>> {
  const results = await searchIndex(ws, (search) =>
    [first, second].map((filter) => (filter.some(asksForExperiment) ? idsOf(search.find(filter)) : [])),
  );
  if (!results.ok) return results;
  const [gradesOfA = [], gradesOfB = []] = await Promise.all(results.value.map((ids) => gradesOf(ws, ids)));
  const casesOfB = new Set(gradesOfB.map((run) => run.case));
  const paired = gradesOfA.some((run) => casesOfB.has(run.case));
  const mayOverlap = first.some(asksForExperiment) === second.some(asksForExperiment);

  return searchIndex(ws, (search) => {
    const [a, b] = [search.find(first), search.find(second)];
    const valuesOf = (key: FacetKey): string[] =>
      [...new Set([...a.values(key), ...b.values(key)].map(({ value }) => value))].slice(0, MAX_LINES);
    const table = (key: FacetKey, values: readonly string[], wholeOf: (side: TraceSet) => TraceSet): ComparedLine[] => {
      const [ofA, ofB] = [sharesIn(wholeOf(a)), sharesIn(wholeOf(b))];
      return values.map((value) => ({ value, a: ofA(termOf(key, value)), b: ofB(termOf(key, value)) }));
    };
    const by_result = table("result", RESULTS, (side) => side.where(APPLY_RUN));
    const causes = valuesOf("cause");
    return {
      a: sideOf(a),
      b: sideOf(b),
      ...(paired ? compareByRequest(gradesOfA, gradesOfB, NAMES) : compareRuns(a, b)),
      paired,
      overlap: mayOverlap ? search.find([...first, ...second]).count : 0,
      by_result: by_result.filter((line) => line.a.count + line.b.count > 0 || line.value === "failed"),
      by_outcome: table("outcome", valuesOf("outcome"), (side) => side),
      by_code: table("code", valuesOf("code"), (side) => side.thatRan()),
      by_cause: table("cause", causes, (side) => side.thatRan()),
      model_by_cause: [...modelLines("a", a, causes), ...modelLines("b", b, causes)],
    };
  });
}

/** What a reader must know before trusting the verdict. */
export function caveatsOf({ paired, overlap }: QueryComparison): string[] {
  return [
    paired
      ? "Both sides are results of experiments, so they are compared request by request."
      : "The two sides did different work, which may explain a gap. An experiment asks both the same requests.",
    ...(overlap > 0 ? [`Traces that match both queries, which makes the sides look more alike: ${overlap}.`] : []),
  ];
}

/** The verdict is on failures. Only where neither side has one is it on the runs that needed a second try. */
function compareRuns(a: TraceSet, b: TraceSet): Comparison {
  const groupOf = (side: TraceSet, term: FacetTerm): Group => {
    const [counted, unanswered] = [side.where(term).byUnit(), side.where(...UNANSWERED).byUnit()];
    return Array.from(side.where(APPLY_RUN).byUnit(), ([unit, runs]) => {
      const [count = 0, leftOut = 0] = [counted.get(unit), unanswered.get(unit)];
      return { of: runs - leftOut, count: term === FAILED ? count - leftOut : count };
    });
  };
  const countOf = (...terms: FacetTerm[]): number => a.where(...terms).count + b.where(...terms).count;
  const [term, what] = countOf(FAILED) > countOf(...UNANSWERED) ? [FAILED, "failed"] : [RETRIED, "needed a second try"];
  const compared = compareGroups(groupOf(a, term), groupOf(b, term), what, NAMES);
  if (countOf(...UNANSWERED) === 0) return compared;
  return {
    ...compared,
    sentence: `${compared.sentence} Runs that the network, the server or the account stopped are left out.`,
  };
}

/** The grades of some results of experiments. */
async function gradesOf(ws: Workspace, ids: string[]): Promise<GradedRun[]> {
  const grades: GradedRun[] = [];
  const variants = new Map<string, Set<string>>();
  await forEachYielding(ids, (id) => {
    const stored = readTrace(ws, id);
    const { rerun, goal, experiment, variant } = stored.ok ? stored.value.trace : {};
    if (!rerun) return;
    grades.push({ request: goal || rerun.case, case: rerun.case, least: rerun.grade ?? 0, most: rerun.grade ?? 1 });
    if (experiment && variant) variants.set(experiment, (variants.get(experiment) ?? new Set<string>()).add(variant));
  });
  for (const [name, compared] of variants) grades.push(...runsNotMade(ws, name, compared));
  const requests = numberRequests(grades.map(({ request }) => String(request)));
  return grades.map((run, at) => ({ ...run, request: requests[at] ?? at }));
}

/** The runs that a stopped experiment still owes for some variants. They have no trace, and could overturn a verdict. */
function runsNotMade(ws: Workspace, name: string, variants: Set<string>): GradedRun[] {
  const [experiment, results] = [readExperiment(ws, name), readResults(ws, name)];
  if (!experiment.ok || !results.ok) return [];
  return plannedRuns(experiment.value, results.value).flatMap(({ slot, result }) => {
    const id = experiment.value.cases[slot.case]?.id;
    const isCompared = variants.has(experiment.value.variants[slot.variant]?.name ?? "");
    return id && isCompared && !result ? { request: id, case: id, least: 0, most: 1 } : [];
  });
}

function sideOf(side: TraceSet): Side {
  return { query: side.figure().query, traces: side.count, apply_runs: side.where(APPLY_RUN).count };
}

/** Gives shares of some traces. Those of one session are not independent, which widens the intervals. */
function sharesIn(whole: TraceSet): (term: FacetTerm) => LinkedShare {
  const independent = Math.max(1, effectiveSize(Array.from(whole.byUnit().values(), (of) => ({ of }))));
  return (term) => {
    const { count, query } = whole.where(term).figure();
    return { ...shareOf(count, whole.count, independent), query };
  };
}

function modelLines(side: ModelLine["side"], traces: TraceSet, causes: string[]): ModelLine[] {
  const models = traces.values("model").slice(0, MAX_MODELS);
  return models.map(({ value: model }) => {
    const own = traces.thatRan().where(termOf("model", model));
    const shareWith = sharesIn(own);
    const shares = causes.map((cause) => [cause, shareWith(termOf("cause", cause))]);
    return { side, model, traces: own.count, causes: Object.fromEntries(shares) };
  });
}
