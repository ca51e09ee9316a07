import { plannedRuns } from "../experiments/experiment";
import { readExperiment, readResults } from "../experiments/experiment-store";
import { type Result, succeed } from "../protocol/result";
import { anyValueOf, type Filter, foldCase, termOf } from "../query/filter";
import { RESULTS } from "../query/keys";
import { printQuery } from "../query/print-query";
import { type Cluster, effectiveSize, type Share, shareOf } from "../statistics/rates";
import {
  type Comparison,
  compareByRequest,
  compareGroups,
  type GradedRun,
  type Group,
  numberRequests,
} from "../statistics/verdict";
import { not, Period, type Rate } from "../trace-index/query/figures";
import type { FacetTerm } from "../trace-index/query/profiles";
import { readIndex } from "../trace-index/query/read-index";
import { listTraces, matchingTraceIds } from "../trace-index/query/search-traces";
import { annotationsOf, asksForExperiment, selectionOf } from "../trace-index/query/selection";
import { countBySession } from "../trace-index/query/session-counts";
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
  /** Of the APPLY runs that have ended. Outcomes are of all traces, and codes and causes of the calls that ran. */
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

/** One side's traces, and the same by session, since those of a session are not independent. */
interface Sample {
  period: Period;
  /** For each part that a rate is out of or a verdict counts, how many traces each session has of it. */
  sessions: Record<keyof typeof PARTS, Cluster[]>;
  models: Map<string, Cluster[]>;
}

const FAILED = termOf("result", "failed");
const NO_FAULT_OF_THE_MODEL = ["AUTH", "QUOTA", "RATE_LIMIT", "UNREACHABLE", "TIMEOUT", "NOT_CONFIGURED"];

const PARTS = {
  all: [],
  /** A call that was turned down, or never ran, is in no failure rate. */
  ran: [not(termOf("not_run", "true"))],
  runs: [anyValueOf("result")],
  failed: [FAILED],
  retried: [termOf("result", "repaired", "fell_back")],
  // A first try that missed stays a miss, whatever stopped the next.
  unanswered: [
    FAILED,
    termOf("code", ...NO_FAULT_OF_THE_MODEL.map((code) => `ERR_LLM_${code}`)),
    not(anyValueOf("cause")),
    not(termOf("repair_attempted", "true")),
    not(termOf("protocol_fallback_attempted", "true")),
  ],
} satisfies Record<string, FacetTerm[]>;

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
  const periods = await readIndex(ws, async (reader) => {
    const periodOf = async (filter: Filter): Promise<Period> => {
      const selection = selectionOf(filter, now, annotations);
      const tally = await tallyByProfile(reader, selection, false);
      return new Period(filter, reader.profiles.matching(selection.facetTerms), reader.profiles, tally);
    };
    return { a: await periodOf(first), b: await periodOf(second) };
  });
  if (!periods.ok) return periods;
  const sampleOfA = await sampleOf(ws, periods.value.a, now);
  if (!sampleOfA.ok) return sampleOfA;
  const sampleOfB = await sampleOf(ws, periods.value.b, now);
  if (!sampleOfB.ok) return sampleOfB;

  const [a, b] = [sampleOfA.value, sampleOfB.value];
  const lineOf = (value: string, part: "all" | "ran" | "runs", term: FacetTerm): ComparedLine => {
    const shareIn = ({ period, sessions }: Sample): LinkedShare =>
      linked((part === "ran" ? period.thatRan() : period.where(...PARTS[part])).share(term), sessions[part]);
    return { value, a: shareIn(a), b: shareIn(b) };
  };
  const table = (key: "outcome" | "code" | "cause"): ComparedLine[] =>
    valuesOf([a, b], key).map((value) => lineOf(value, key === "outcome" ? "all" : "ran", termOf(key, value)));
  const by_result = RESULTS.map((result) => lineOf(result, "runs", termOf("result", result)));
  const casesOfB = new Set(gradesOfB.value.map((run) => run.case));
  const paired = gradesOfA.value.some((run) => casesOfB.has(run.case));
  const causes = valuesOf([a, b], "cause");
  return succeed({
    a: sideOf(a),
    b: sideOf(b),
    ...(paired ? compareByRequest(gradesOfA.value, gradesOfB.value, NAMES) : compareRuns(a, b)),
    paired,
    overlap: shared.value.total,
    by_result: by_result.filter((line) => line.a.count + line.b.count > 0 || line.value === "failed"),
    by_outcome: table("outcome"),
    by_code: table("code"),
    by_cause: table("cause"),
    model_by_cause: [...modelLines("a", a, causes), ...modelLines("b", b, causes)],
  });
}

async function sampleOf(ws: Workspace, period: Period, now: number): Promise<Result<Sample>> {
  const models = period.values("model").slice(0, MAX_MODELS);
  const parts = Object.entries(PARTS);
  const filters = [
    ...parts.map(([, terms]) => terms),
    ...models.map((model) => [...PARTS.ran, termOf("model", model)]),
  ];
  const counted = await countBySession(ws, period.filter, filters, now);
  if (!counted.ok) return counted;
  const column = (at: number): Cluster[] => counted.value.map(({ counts, units }) => ({ of: counts[at] ?? 0, units }));
  return succeed({
    period,
    sessions: Object.fromEntries(parts.map(([name], at) => [name, column(at)])) as Sample["sessions"],
    models: new Map(models.map((model, at) => [model, column(parts.length + at)])),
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
function compareRuns(a: Sample, b: Sample): Comparison {
  const groupOf = ({ sessions }: Sample, part: "failed" | "retried"): Group =>
    sessions.runs.map(({ of, units }, at) => {
      const [count = 0, unanswered = 0] = [sessions[part][at]?.of, sessions.unanswered[at]?.of];
      return { units, of: of - unanswered, count: part === "failed" ? count - unanswered : count };
    });
  const hasFailures = [a, b].some((side) => groupOf(side, "failed").some(({ count }) => count > 0));
  const [part, what] = hasFailures ? (["failed", "failed"] as const) : (["retried", "needed a second try"] as const);
  const compared = compareGroups(groupOf(a, part), groupOf(b, part), what, NAMES);
  if (![a, b].some(({ sessions }) => sessions.unanswered.some(({ of }) => of > 0))) return compared;
  return { ...compared, sentence: `${compared.sentence} Runs that the network or the account stopped are left out.` };
}

/** For a query of an experiment's results, their grades; else none. */
async function gradesOf(ws: Workspace, filter: Filter): Promise<Result<GradedRun[]>> {
  const ids = filter.some(asksForExperiment) ? await matchingTraceIds(ws, filter) : succeed([]);
  if (!ids.ok) return ids;
  const grades: GradedRun[] = [];
  const variants = new Map<string, Set<string>>();
  await forEachYielding(ids.value, (id) => {
    const stored = readTrace(ws, id);
    const { rerun, goal, experiment, variant } = stored.ok ? stored.value.trace : {};
    if (!rerun) return;
    grades.push({ request: goal || rerun.case, case: rerun.case, least: rerun.grade ?? 0, most: rerun.grade ?? 1 });
    if (experiment && variant) variants.set(experiment, (variants.get(experiment) ?? new Set<string>()).add(variant));
  });
  for (const [name, compared] of variants) grades.push(...runsNotMade(ws, name, compared));
  const requests = numberRequests(grades.map(({ request }) => String(request)));
  return succeed(grades.map((run, at) => ({ ...run, request: requests[at] ?? at })));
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

function sideOf({ period }: Sample): Side {
  const apply_runs = period.where(anyValueOf("result")).figure().count;
  return { query: printQuery(period.filter), traces: period.figure().count, apply_runs };
}

function valuesOf(samples: Sample[], key: "outcome" | "code" | "cause"): string[] {
  const values = samples.flatMap(({ period }) => period.values(key));
  return [...new Map(values.map((value) => [foldCase(value), value])).values()].slice(0, MAX_LINES);
}

function linked({ count, of, query }: Rate, sessions: Cluster[]): LinkedShare {
  return { ...shareOf(count, of.count, Math.max(1, effectiveSize(sessions))), query };
}

function modelLines(side: ModelLine["side"], { period, models }: Sample, causes: string[]): ModelLine[] {
  return [...models].map(([model, sessions]) => {
    const own = period.thatRan().where(termOf("model", model));
    const shares = causes.map((cause) => [cause, linked(own.share(termOf("cause", cause)), sessions)]);
    return { side, model, traces: own.figure().count, causes: Object.fromEntries(shares) };
  });
}
