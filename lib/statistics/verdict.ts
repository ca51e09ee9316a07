import { type Counted, fisherPValue, signFlipPValue } from "./exact-tests";
import { type Cluster, percentOf, sumOf } from "./rates";

const SIGNIFICANCE = 0.05;
/** Five coins all land alike once in sixteen throws, which is more often than 5%. */
const FEWEST_DIFFERING_REQUESTS = 6;
const FEWEST_CLUSTERS = 4;
/** Differences of grades are rounded to this many steps, so that the exact test has whole numbers. */
const STEPS = 24;

/** What can be said of B against A. */
export interface Comparison {
  verdict: "better" | "worse" | "unclear";
  sentence: string;
  /** How often chance alone would give as large a gap. */
  p_value: number;
}

export interface Names {
  a: string;
  b: string;
}

/** One run of a case. Its grade lies from 0 to 1; until the run has its score, only the least and the most are known. */
export interface GradedRun {
  /** The same for all cases of one request. */
  request: string | number;
  case: string | number;
  least: number;
  most: number;
}

/**
 * Numbers the requests behind some goals, each by the index of its first goal. A follow-up's goal is the one before it
 * with a paragraph more, and belongs to the same request.
 */
export function numberRequests(goals: string[]): number[] {
  const [known, lengths] = [new Set(goals), new Set(goals.map(({ length }) => length))];
  const firsts = new Map<string, number>();
  return goals.map((goal, at) => {
    const ends = [...goal.matchAll(/\n\n/g)].map(({ index }) => index);
    const rootEnd = ends.find((end) => lengths.has(end) && known.has(goal.slice(0, end)));
    const root = goal.slice(0, rootEnd);
    if (!firsts.has(root)) firsts.set(root, at);
    return firsts.get(root) ?? at;
  });
}

/** Compares request by request. Where runs have no score, there is a verdict only if it holds however they end. */
export function compareByRequest(a: GradedRun[], b: GradedRun[], names: Names): Comparison {
  const missing = [...a, ...b].filter(({ least, most }) => least !== most).length;
  const atWorst = signFlipVerdict(gapsOf(a, "most", b, "least"), names);
  if (missing === 0) return atWorst;

  const lacking = missing === 1 ? "1 run has no score yet" : `${missing} runs have no score yet`;
  const atBest = signFlipVerdict(gapsOf(a, "least", b, "most"), names);
  const certain = atWorst.verdict === "better" ? atWorst : atBest.verdict === "worse" ? atBest : null;
  if (certain) return { ...certain, sentence: `${certain.sentence} ${lacking}, which can't change that.` };
  return unclear(names, `${lacking}.`, 1);
}

type Bound = "least" | "most";

/** For each request, how far B's grades lie above A's in each of its cases that both have. */
function gapsOf(a: GradedRun[], boundOfA: Bound, b: GradedRun[], boundOfB: Bound): number[][] {
  const gradeOf = (runs: GradedRun[], bound: Bound): number => meanOf(runs.map((run) => run[bound]));
  const casesOfB = groupBy(b, (run) => run.case);
  const pairs = [...groupBy(a, (run) => run.case)].flatMap(([id, runs]) => {
    const others = casesOfB.get(id);
    return others ? { request: runs[0]?.request, gap: gradeOf(others, boundOfB) - gradeOf(runs, boundOfA) } : [];
  });
  return [...groupBy(pairs, ({ request }) => request).values()].map((own) => own.map(({ gap }) => gap));
}

/** A request counts once, with the mean of its cases, however many it has. */
function signFlipVerdict(gaps: number[][], names: Names): Comparison {
  const differences = gaps
    .map(meanOf)
    .filter((gap) => Math.abs(gap) > 1e-9)
    .map((gap) => Math.sign(gap) * Math.max(1, Math.round(STEPS * Math.abs(gap))));
  if (gaps.length === 0) return unclear(names, "No case has a result from both.", 1);
  const cases = gaps.flat().length;
  const unit = cases === gaps.length ? "case" : "request";
  const all = `${gaps.length} ${unit}${gaps.length === 1 ? "" : "s"}${unit === "case" ? "" : ` (${cases} cases)`}`;
  if (differences.length === 0) return unclear(names, `They did equally well on the ${all}.`, 1);

  const wins = differences.filter((difference) => difference > 0).length;
  const facts = `Of ${all}, it did better on ${wins} and worse on ${differences.length - wins}.`;
  const pValue = signFlipPValue(differences);
  if (differences.length >= FEWEST_DIFFERING_REQUESTS) return judged(names, facts, pValue, meanOf(differences) > 0);
  const needed = `It takes at least ${FEWEST_DIFFERING_REQUESTS} ${unit}s that differ to tell.`;
  return unclear(names, `${facts} ${needed}`, pValue);
}

/** Sessions, each with how many of its runs went wrong. */
export type Group = (Cluster & Counted)[];

/**
 * Compares how often something bad happened in two groups that did different work. Each session counts once, with its
 * own rate, so that one loop of retries is one bad session. `what` ends "6% of its runs …".
 */
export function compareGroups(first: Group, second: Group, what: string, names: Names): Comparison {
  const [a, b] = [totalsOf(first), totalsOf(second)];
  if (a.runs === 0 || b.runs === 0) {
    return unclear(names, `${a.runs === 0 ? names.a : names.b} has no runs to compare.`, 1);
  }
  const byRun = `${b.count} of its ${b.runs} runs ${what} (${percentOf(b.count / b.runs)}), against ${a.count} of ${a.runs} (${percentOf(a.count / a.runs)}).`;
  const bySession = `Counting each session or request once, that is ${percentOf(b.rate)} of ${b.sessions}, against ${percentOf(a.rate)} of ${a.sessions}.`;
  const facts = a.runs + b.runs === a.sessions + b.sessions ? byRun : `${byRun} ${bySession}`;

  // A session's rate varies less than one run's, which is 0 or 1, so the session is worth as many runs as it takes to
  // vary that little, and never more than it has (after Rao and Scott). With one run each, this is Fisher's test as it is.
  const sessions = a.sessions + b.sessions;
  const mean = (a.rate * a.sessions + b.rate * b.sessions) / sessions;
  const variance = (a.squares + b.squares) / sessions - mean ** 2;
  const effective = ({ rate, sessions: own, typicalRuns }: Totals): Counted => {
    const of = Math.round(own * Math.min((mean * (1 - mean)) / variance, typicalRuns));
    return { count: Math.round(rate * of), of };
  };
  const pValue = Math.abs(a.rate - b.rate) < 1e-9 ? 1 : fisherPValue(effective(a), effective(b));
  if (Math.min(a.sessions, b.sessions) < FEWEST_CLUSTERS)
    return unclear(names, `${facts} That is too few to tell.`, pValue);
  return judged(names, facts, pValue, b.rate < a.rate);
}

interface Totals {
  runs: number;
  count: number;
  sessions: number;
  /** The mean of the sessions' rates, and the sum of their squares. */
  rate: number;
  squares: number;
  /** The harmonic mean of their lengths. */
  typicalRuns: number;
}

function totalsOf(given: Group): Totals {
  const group = given.filter(({ of }) => of > 0);
  const sessions = sumOf(group, () => 1);
  return {
    runs: sumOf(group, ({ of }) => of),
    count: sumOf(group, ({ count }) => count),
    sessions,
    rate: sumOf(group, ({ count, of }) => count / of) / sessions,
    squares: sumOf(group, ({ count, of }) => (count / of) ** 2),
    typicalRuns: sessions / sumOf(group, ({ of }) => 1 / of),
  };
}

function judged(names: Names, facts: string, pValue: number, isAhead: boolean): Comparison {
  if (pValue >= SIGNIFICANCE) return unclear(names, `${facts} Chance alone could well give that.`, pValue);
  const verdict = isAhead ? "better" : "worse";
  const odds = pValue < 0.001 ? "hardly ever" : "seldom";
  const sentence = `${names.b} is ${verdict} than ${names.a}. ${facts} Chance alone would ${odds} give such a gap.`;
  return { verdict, sentence, p_value: pValue };
}

function unclear({ a, b }: Names, why: string, pValue: number): Comparison {
  return { verdict: "unclear", sentence: `It is unclear whether ${b} is better than ${a}. ${why}`, p_value: pValue };
}

function meanOf(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

export function groupBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key)?.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
