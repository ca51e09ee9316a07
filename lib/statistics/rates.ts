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

/** Runs that are not independent of each other: the edits of one session, or the cases and repeats of one request. */
export interface Cluster {
  /** How many runs it has. */
  of: number;
  /** How many clusters are just like this one; 1 if absent. */
  units?: number;
}

/**
 * How many independent runs these clusters are worth, if the runs of each go together (Kish's effective sample size).
 * Ten sessions of equal length are worth 10, and they are worth less if one of them holds most of the runs.
 */
export function effectiveSize(clusters: Cluster[]): number {
  const runs = sumOf(clusters, ({ of }) => of);
  return runs === 0 ? 0 : runs ** 2 / sumOf(clusters, ({ of }) => of ** 2);
}

export function sumOf<Kind extends Cluster>(clusters: Kind[], amountOf: (cluster: Kind) => number): number {
  return clusters.reduce((sum, cluster) => sum + (cluster.units ?? 1) * amountOf(cluster), 0);
}

/** A share with Wilson's score interval. Where the runs come in clusters, pass their `effectiveSize` as `independent`. */
export function shareOf(count: number, of: number, independent: number = of): Share {
  if (of === 0) return { count, of, rate: null, low: null, high: null };
  const rate = count / of;
  const shrinkage = Z ** 2 / independent;
  const centre = (rate + shrinkage / 2) / (1 + shrinkage);
  const margin = Math.sqrt(shrinkage * rate * (1 - rate) + shrinkage ** 2 / 4) / (1 + shrinkage);
  return { count, of, rate, low: count === 0 ? 0 : centre - margin, high: count === of ? 1 : centre + margin };
}

/** "12.5%", or a dash where there is nothing to count. Only all and none are shown as 100% and 0%. */
export function formatRate(rate: number | null): string {
  if (rate === null) return "–";
  if (rate > 0 && rate < 0.0005) return "<0.1%";
  if (rate < 1 && rate >= 0.9995) return ">99.9%";
  return `${(100 * rate).toFixed(1)}%`;
}

/** The same for an estimate, which keeps a decimal only near either end: "81%", "3.4%". */
export function percentOf(rate: number | null): string {
  const isMiddling = rate !== null && rate >= 0.1 && rate <= 0.99;
  return isMiddling ? `${Math.round(100 * rate)}%` : formatRate(rate).replace(".0%", "%");
}

/** "57–93%" */
export function rangeOf({ low, high }: Share): string {
  return low === null ? "" : `${percentOf(low).slice(0, -1)}–${percentOf(high)}`;
}
