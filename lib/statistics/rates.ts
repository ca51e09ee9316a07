/** The normal quantile that leaves 2.5% on each side. */
const Z = 1.959964;

/** A share, with the range that holds the true share 95 times in 100. The last three are null where `of` is 0. */
export interface Share {
  count: number;
  of: number;
  rate: number | null;
  low: number | null;
  high: number | null;
}

/**
 * A share with Wilson's score interval. Where the runs are repeats of fewer cases, pass the number of cases as
 * `independent`: asking one case ten times says little more about other cases than asking it once.
 */
export function shareOf(count: number, of: number, independent: number = of): Share {
  if (of === 0) return { count, of, rate: null, low: null, high: null };
  const rate = count / of;
  const shrinkage = Z ** 2 / independent;
  const centre = (rate + shrinkage / 2) / (1 + shrinkage);
  const margin = Math.sqrt(shrinkage * rate * (1 - rate) + shrinkage ** 2 / 4) / (1 + shrinkage);
  return { count, of, rate, low: count === 0 ? 0 : centre - margin, high: count === of ? 1 : centre + margin };
}

/** "81%", or a dash where there is nothing to count. Only all and none are shown as 100% and 0%. */
export function percentOf(rate: number | null): string {
  if (rate === null) return "–";
  if (rate > 0 && rate < 0.0005) return "<0.1%";
  if (rate < 1 && rate >= 0.9995) return ">99.9%";
  const isFine = rate < 0.1 || rate > 0.99;
  return `${Number((100 * rate).toFixed(isFine ? 1 : 0))}%`;
}

/** "57–93%" */
export function rangeOf({ low, high }: Share): string {
  return low === null ? "" : `${percentOf(low).slice(0, -1)}–${percentOf(high)}`;
}
