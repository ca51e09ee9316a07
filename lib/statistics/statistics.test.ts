import { describe, expect, test } from "vitest";
import { fisherPValue, signFlipPValue } from "./exact-tests";
import { percentOf, shareOf } from "./rates";
import { compareByCase, compareGroups } from "./verdict";

const NAMES = { a: "A", b: "B" };
const times = <T>(count: number, make: (index: number) => T) => Array.from({ length: count }, (_, at) => make(at));
const signs = (up: number, down: number) => [...times(up, () => 1), ...times(down, () => -1)];
const byCase = (grades: number[][]) => new Map(grades.map((own, at) => [String(at), own]));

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
      return compareByCase(variant(ease), variant(ease), NAMES).verdict;
    };
    const wrong = shareCalled(verdictOf, "better", "worse");
    expect(wrong).toBeGreaterThan(0.035);
    expect(wrong).toBeLessThan(0.065);
  });

  test("so are two equal groups of runs, and a real gap is nearly always found", () => {
    const random = seeded(7);
    const group = (of: number, rate: number) => ({ of, count: times(of, random).filter((draw) => draw < rate).length });
    const against = (rate: number) => () => compareGroups(group(150, 0.3), group(220, rate), "failed", NAMES).verdict;
    const wrong = shareCalled(against(0.3), "better", "worse");
    expect(wrong).toBeGreaterThan(0.035);
    expect(wrong).toBeLessThan(0.065);
    expect(shareCalled(against(0.12), "better")).toBeGreaterThan(0.95);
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
  expect(compareByCase(all(5, 0), all(5, 1), NAMES).verdict).toBe("unclear");
  expect(compareByCase(all(6, 1), all(6, 0), NAMES).sentence).toBe(
    "B is worse than A. Of 6 cases, it did better on 0 and worse on 6. Chance alone would seldom give such a gap.",
  );
});

test("no runs, few runs and a million runs all get a verdict", () => {
  const verdictOf = (a: number[], b: number[]) =>
    compareGroups({ count: a[0], of: a[1] }, { count: b[0], of: b[1] }, "failed", NAMES).verdict;
  expect(verdictOf([0, 0], [1, 9])).toBe("unclear");
  expect(verdictOf([2, 2], [0, 9])).toBe("unclear");
  expect(verdictOf([100_000, 1e6], [100_200, 1e6])).toBe("unclear");
  expect(verdictOf([100_000, 1e6], [102_000, 1e6])).toBe("worse");
  expect([0, 0.0001, 0.034, 0.5, 0.996, 0.9999, 1].map(percentOf).join(" ")).toBe(
    "0% <0.1% 3.4% 50% 99.6% >99.9% 100%",
  );
});
