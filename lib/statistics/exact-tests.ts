// Two exact tests. Each gives a mid-p value, in which a result just as extreme as the one seen counts half. Counted
// whole, equal variants would be told apart far less often than 5% of the time, and real gaps missed with them.

/** Probabilities that differ by less than this share are equal but for rounding. */
const ROUNDING = 1e-7;

/**
 * How often chance would give paired differences so one-sided a sum, if each were as likely to have the other sign.
 * They must be whole numbers. Where all are 1 or -1, this is McNemar's test.
 */
export function signFlipPValue(differences: number[]): number {
  const sizes = differences.filter((difference) => difference !== 0).map(Math.abs);
  const unit = sizes.reduce(greatestDivisor, 0);
  const sumOf = (sign: number): number =>
    differences.reduce((sum, difference) => sum + Math.max(0, sign * difference), 0) / unit;
  if (sizes.length === 0 || sumOf(1) === sumOf(-1)) return 1;

  // By each sum up to the smaller side's, the chance that the differences on one side add up to it.
  const lesser = Math.min(sumOf(1), sumOf(-1));
  const probabilities = new Float64Array(lesser + 1);
  probabilities[0] = 1;
  for (const size of sizes) {
    const step = size / unit;
    for (let sum = lesser; sum >= 0; sum--) {
      probabilities[sum] = ((probabilities[sum] ?? 0) + (sum >= step ? (probabilities[sum - step] ?? 0) : 0)) / 2;
    }
  }
  return 2 * probabilities.reduce((total, probability) => total + probability) - (probabilities[lesser] ?? 0);
}

export interface Counted {
  count: number;
  of: number;
}

/** How often chance would split two independent groups this unevenly: the Fisher-Irwin test. */
export function fisherPValue(a: Counted, b: Counted): number {
  const both = a.count + b.count;
  const least = Math.max(0, both - b.of);
  // For each count that A could have had, the logarithm of its weight, which follows from the one before.
  const logs = [0];
  for (let count = least; count < Math.min(both, a.of); count++) {
    const ratio = ((a.of - count) * (both - count)) / ((count + 1) * (b.of - both + count + 1));
    logs.push((logs.at(-1) ?? 0) + Math.log(ratio));
  }
  const seen = logs[a.count - least] ?? 0;
  const top = logs.reduce((highest, log) => Math.max(highest, log));
  let [all, asRare] = [0, 0];
  for (const log of logs) {
    const weight = Math.exp(log - top);
    all += weight;
    if (log < seen + ROUNDING) asRare += log > seen - ROUNDING ? weight / 2 : weight;
  }
  return asRare / all;
}

function greatestDivisor(first: number, second: number): number {
  return second === 0 ? first : greatestDivisor(second, first % second);
}
