import { type Counted, fisherPValue, signFlipPValue } from "./exact-tests";
import { percentOf } from "./rates";

const SIGNIFICANCE = 0.05;
/** Five coins all land alike once in sixteen throws, which is more often than 5%. */
const FEWEST_DIFFERING_CASES = 6;
const FEWEST_RUNS = 4;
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

/** Each case's grades, one from 0 to 1 for each of its runs. */
export type GradesByCase = Map<string, number[]>;

/** Compares case by case. The repeats of a case are averaged first, since they are not independent. */
export function compareByCase(a: GradesByCase, b: GradesByCase, names: Names): Comparison {
  const gaps = [...a].flatMap(([id, grades]) => {
    const others = b.get(id);
    return others ? meanOf(others) - meanOf(grades) : [];
  });
  const differences = gaps
    .filter((gap) => Math.abs(gap) > 1e-9)
    .map((gap) => Math.sign(gap) * Math.max(1, Math.round(STEPS * Math.abs(gap))));
  if (gaps.length === 0) return unclear(names, "No case has a result from both.", 1);
  const cases = gaps.length === 1 ? "1 case" : `${gaps.length} cases`;
  if (differences.length === 0) return unclear(names, `They did equally well on the ${cases}.`, 1);

  const wins = differences.filter((difference) => difference > 0).length;
  const facts = `Of ${cases}, it did better on ${wins} and worse on ${differences.length - wins}.`;
  const pValue = signFlipPValue(differences);
  if (differences.length < FEWEST_DIFFERING_CASES) {
    return unclear(names, `${facts} It takes at least ${FEWEST_DIFFERING_CASES} cases that differ to tell.`, pValue);
  }
  return judged(names, facts, pValue, meanOf(differences) > 0);
}

/** Compares how often something bad happened in two groups of independent runs. `what` ends "6% of its runs …". */
export function compareGroups(a: Counted, b: Counted, what: string, names: Names): Comparison {
  if (a.of === 0 || b.of === 0) return unclear(names, `${a.of === 0 ? names.a : names.b} has no runs to compare.`, 1);
  const [rateOfA, rateOfB] = [a.count / a.of, b.count / b.of];
  const facts = `${b.count} of its ${b.of} runs ${what} (${percentOf(rateOfB)}), against ${a.count} of ${a.of} (${percentOf(rateOfA)}).`;
  const pValue = rateOfA === rateOfB ? 1 : fisherPValue(a, b);
  if (Math.min(a.of, b.of) < FEWEST_RUNS) return unclear(names, `${facts} That is too few runs to tell.`, pValue);
  return judged(names, facts, pValue, rateOfB < rateOfA);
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
