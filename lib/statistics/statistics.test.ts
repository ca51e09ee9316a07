import { describe, expect, test } from "vitest";
import { fisherPValue, signFlipPValue } from "./exact-tests";
import { effectiveSize, percentOf, shareOf } from "./rates";
import { compareByRequest, compareGroups } from "./verdict";

const NAMES = { a: "A", b: "B" };
const times = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, at) => make(at));
const signs = (up: number, down: number) => [...times(up, () => 1), ...times(down, () => -1)];
/** By request and then by case, the grades of its runs. Null is a run with no score. */
const byRequest = (requests: (number | null)[][][]) =>
  requests.flatMap((cases, request) =>
    cases.flatMap((grades, at) =>
      grades.map((grade) => ({ request, case: `${request}.${at}`, least: grade ?? 0, most: grade ?? 1 })),
    ),
  );
const byCase = (cases: (number | null)[][]) => byRequest(cases.map((grades) => [grades]));
const singly = (count: number, of: number) => [
  { count: 1, of: 1, units: count },
  { count: 0, of: 1, units: of - count },
];

/** The same numbers on every run. */
function seeded(seed: number) {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  };
}

// The figures are those that the R package contingencytables publishes for its worked examples:
// github.com/ocbe-uio/contingencytables, tests/testthat/test-ch2.R and test-ch4.R.
describe("published examples", () => {
  test("Wilson's interval for 13 of 16", () => {
    expect(shareOf(13, 16)).toMatchObject({ low: expect.closeTo(0.5699, 4), high: expect.closeTo(0.9341, 4) });
  });

  test("the mid-p test of 13 against 3", () => {
    expect(signFlipPValue(signs(13, 3))).toBeCloseTo(0.01273, 5);
    expect(signFlipPValue(signs(3, 13))).toBeCloseTo(0.01273, 5);
  });

  test("the Fisher-Irwin mid-p test of 0 in 16 against 15 in 72", () => {
    expect(fisherPValue({ count: 0, of: 16 }, { count: 15, of: 72 })).toBeCloseTo(0.04466, 5);
    expect(fisherPValue({ count: 57, of: 72 }, { count: 16, of: 16 })).toBeCloseTo(0.04466, 5);
  });
});

test("differences of several sizes agree with trying every choice of signs", () => {
  const differences = [49, -67, 8, 16, 6, 23, 28, 41, 14, 29, 56, 24, 75, 60, -48];
  const sums = times(2 ** 15, (bits) =>
    differences.reduce((sum, size, at) => sum + ((bits >> at) & 1 ? size : -size), 0),
  );
  const weights = sums.map((sum) => (Math.sign(Math.abs(sum) - 314) + 1) / 2);
  expect(signFlipPValue(differences)).toBeCloseTo(weights.reduce((sum, weight) => sum + weight) / 2 ** 15, 12);
});

describe("by simulation", () => {
  const TRIALS = 2000;
  const shareCalled = (verdictOf: () => string, ...called: string[]) =>
    times(TRIALS, verdictOf).filter((verdict) => called.includes(verdict)).length / TRIALS;

  test.each([
    [100, 1],
    [40, 5],
  ])("two equal variants on %i cases, %i times each, are called different about 1 time in 20", (cases, repeats) => {
    const random = seeded(cases);
    // Each variant has its own good and bad cases, so that the repeats of a case go together.
    const variant = (ease: number[]) =>
      byCase(
        ease.map((shared) => {
          const own = (shared + Math.round(random())) / 2;
          return times(repeats, () => (random() < own ? (random() < 0.7 ? 1 : 0.75) : 0));
        }),
      );
    const verdictOf = () => {
      const ease = times(cases, random);
      return compareByRequest(variant(ease), variant(ease), NAMES).verdict;
    };
    const wrong = shareCalled(verdictOf, "better", "worse");
    expect(wrong).toBeGreaterThan(0.035);
    expect(wrong).toBeLessThan(0.065);
  });

  test("so are two equal groups of runs, and a real gap is nearly always found", () => {
    const random = seeded(7);
    const group = (of: number, rate: number) => singly(times(of, random).filter((draw) => draw < rate).length, of);
    const against = (rate: number) => () => compareGroups(group(150, 0.3), group(220, rate), "failed", NAMES).verdict;
    const wrong = shareCalled(against(0.3), "better", "worse");
    expect(wrong).toBeGreaterThan(0.035);
    expect(wrong).toBeLessThan(0.065);
    expect(shareCalled(against(0.12), "better")).toBeGreaterThan(0.95);
  });

  test("so are equal variants on requests of 1 to 12 cases that go together, and a real gap is found", () => {
    const random = seeded(11);
    const against = (rate: number) => () => {
      const sizes = times(30, () => 1 + Math.floor(12 * random() ** 2));
      const variant = (passRate: number) =>
        byRequest(
          sizes.map((size) => {
            const own = random() < passRate ? 0.95 : 0.1;
            return times(size, () => [Number(random() < own)]);
          }),
        );
      return compareByRequest(variant(0.45), variant(rate), NAMES).verdict;
    };
    const wrong = shareCalled(against(0.45), "better", "worse");
    expect(wrong).toBeGreaterThan(0.035);
    expect(wrong).toBeLessThan(0.065);
    expect(shareCalled(against(0.9), "better")).toBeGreaterThan(0.9);
  });

  type Draw = () => number;
  const failing = (random: Draw, of: number, rate: number) => ({
    of,
    count: times(of, random).filter((draw) => draw < rate).length,
  });
  const SESSIONS = {
    "whose runs are independent": (random: Draw, rate: number) => failing(random, 10, rate),
    "that go well or badly as a whole": (random: Draw, rate: number) =>
      failing(random, 1 + Math.floor(30 * random() ** 2), random() < rate ? 0.9 : 0.03),
    "with loops of retries": (random: Draw, rate: number) => {
      const { of, count } = failing(random, 2 + Math.floor(8 * random()), rate);
      const loop = count > 0 && random() < 0.2 ? Math.floor(40 * random()) : 0;
      return { of: of + loop, count: count + loop };
    },
  };

  test.each(Object.entries(SESSIONS))("so are equal groups of sessions %s, and a real gap is found", (_, session) => {
    const random = seeded(5);
    const against = (rate: number) => () =>
      compareGroups(
        times(40, () => session(random, 0.4)),
        times(60, () => session(random, rate)),
        "failed",
        NAMES,
      ).verdict;
    const wrong = shareCalled(against(0.4), "better", "worse");
    expect(wrong).toBeGreaterThan(0.03);
    expect(wrong).toBeLessThan(0.065);
    expect(shareCalled(against(0.1), "better")).toBeGreaterThan(0.85);
  });

  test("an interval holds the true rate 95% of the time, over sessions of any length", () => {
    const random = seeded(9);
    const holds = () => {
      const lengths = times(40, () => ({ of: 1 + Math.floor(30 * random() ** 3) }));
      const sum = (sessions: typeof lengths) => sessions.reduce((total, { of }) => total + of, 0);
      const { low, high } = shareOf(sum(lengths.filter(() => random() < 0.3)), sum(lengths), effectiveSize(lengths));
      return String(low <= 0.3 && 0.3 <= high);
    };
    expect(shareCalled(holds, "true")).toBeCloseTo(0.95, 1);
  });

  test("an interval holds the true rate 95% of the time, though the repeats of a case always agree", () => {
    const random = seeded(3);
    const holds = () => {
      const { low, high } = shareOf(10 * times(50, random).filter((draw) => draw < 0.3).length, 500, 50);
      return String(low <= 0.3 && 0.3 <= high);
    };
    expect(shareCalled(holds, "true")).toBeCloseTo(0.95, 1);
  });
});

test("repeats don't stand in for cases", () => {
  const all = (cases: number, grade: number) => byCase(times(cases, () => times(50, () => grade)));
  expect(compareByRequest(all(5, 0), all(5, 1), NAMES).verdict).toBe("unclear");
  expect(compareByRequest(all(6, 1), all(6, 0), NAMES).sentence).toBe(
    "B is worse than A. Of 6 cases, it did better on 0 and worse on 6. Chance alone would seldom give such a gap.",
  );
});

test("one request is one piece of evidence, and so is one loop of retries", () => {
  const edits = (grade: number) => byRequest([times(12, () => [grade])]);
  expect(compareByRequest(edits(0), edits(1), NAMES)).toMatchObject({
    ...{ verdict: "unclear", p_value: 0.5 },
    sentence: expect.stringContaining("Of 1 request (12 cases), it did better on 1"),
  });
  expect(compareGroups([...singly(0, 9), { count: 15, of: 16 }], singly(0, 12), "failed", NAMES).verdict).toBe(
    "unclear",
  );
});

test("there is no verdict that the missing runs could overturn", () => {
  const verdictOf = (a: (number | null)[], b: (number | null)[]) =>
    compareByRequest(byCase(a.map((grade) => [grade])), byCase(b.map((grade) => [grade])), NAMES);
  const some = <T>(count: number, grade: T) => times(count, () => grade);
  expect(verdictOf([...some(7, 0), ...some(8, 1)], [...some(7, 1), ...some(8, null)])).toMatchObject({
    verdict: "unclear",
    sentence: expect.stringContaining("8 runs have no score yet"),
  });
  expect(verdictOf([...some(20, 0), 1], [...some(20, 1), null]).verdict).toBe("better");
  expect(verdictOf([...some(20, 1), null], [...some(20, 0), 1]).verdict).toBe("worse");
});

test("no runs, few runs and a million runs all get a verdict", () => {
  const verdictOf = (a: number[], b: number[]) =>
    compareGroups(singly(a[0], a[1]), singly(b[0], b[1]), "failed", NAMES).verdict;
  expect(verdictOf([0, 0], [1, 9])).toBe("unclear");
  expect(verdictOf([2, 2], [0, 9])).toBe("unclear");
  expect(verdictOf([100_000, 1e6], [100_200, 1e6])).toBe("unclear");
  expect(verdictOf([100_000, 1e6], [102_000, 1e6])).toBe("worse");
  expect([0, 0.0001, 0.034, 0.5, 0.996, 0.9999, 1].map(percentOf).join(" ")).toBe(
    "0% <0.1% 3.4% 50% 99.6% >99.9% 100%",
  );
});
