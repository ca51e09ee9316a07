import { printQuery } from "../../query/print-query";
import { timeRangeOf, withTimeRange } from "../../query/time-range";
import type { Figure, TraceSet } from "./trace-set";

/** A stretch of time, with the number of each part's traces in it. */
export type TimeBin<Part extends string> = Record<Part, Figure> & {
  /** ISO times; `to` is not included. */
  from: string;
  to: string;
};

interface Axis {
  /** The widths that a bin may have, narrowest first. Bins start at multiples of their width, so days are UTC days. */
  widths: number[];
  most: number;
  now: number;
}

/**
 * Counts parts of some traces in the narrowest bins that will do: oldest first, empty ones included. An open end of the
 * period stops where those traces do.
 */
export function timeBins<Part extends string>(
  whole: TraceSet,
  parts: Record<Part, TraceSet>,
  { widths, most, now }: Axis,
): TimeBin<Part>[] {
  const { from, to } = timeRangeOf(whole.filter, now);
  let [oldest, newest] = [Infinity, -Infinity];
  for (const { traces } of whole.groups) {
    oldest = Math.min(oldest, traces.at(-1)?.created_at ?? oldest);
    newest = Math.max(newest, traces[0]?.created_at ?? newest);
  }
  const first = Math.max(from ?? oldest, 0);
  // `since:7d` draws all seven days, also when the last few were quiet.
  const last = to !== null ? to - 1 : from === null ? newest : Math.max(newest, now);
  if (last < first) return [];
  const countAt = (width: number): number => Math.floor(last / width) - Math.floor(first / width) + 1;
  const widest = Math.max(...widths);
  const width = widths.find((each) => countAt(each) <= most) ?? widest * Math.ceil(countAt(widest) / (most - 1));
  const start = first - (first % width);

  const counted = Object.entries<TraceSet>(parts).map(([name, { filter, groups }]) => {
    const counts = new Array<number>(countAt(width)).fill(0);
    for (const { traces } of groups) {
      for (const { created_at } of traces) {
        const bin = Math.floor((created_at - start) / width);
        counts[bin] = (counts[bin] ?? 0) + 1;
      }
    }
    return { name, counts, filter };
  });
  return Array.from({ length: countAt(width) }, (_, bin) => {
    const range = {
      from: Math.max(start + bin * width, from ?? 0),
      to: Math.min(start + (bin + 1) * width, to ?? Infinity),
    };
    const figures = counted.map(({ name, counts, filter }) => [
      name,
      { count: counts[bin], query: printQuery(withTimeRange(filter, range)) },
    ]);
    return {
      from: new Date(range.from).toISOString(),
      to: new Date(range.to).toISOString(),
      ...Object.fromEntries(figures),
    };
  });
}
