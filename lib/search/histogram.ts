import type { Filter } from "../query/filter";
import { printQuery } from "../query/print-query";
import { DAY, HOUR, MINUTE, withTimeRange } from "../query/time-range";
import type { IndexReader, Profile } from "./read-index";
import { matchingProfiles, type Selection } from "./selection";
import { tallyOverTime } from "./tallies";
import { timeBins } from "./time-bins";

export interface HistogramBar {
  /** ISO times; `to` is not included. */
  from: string;
  to: string;
  /** The sum of the three below. */
  total: number;
  /** Failed or rolled back. */
  failed: number;
  /** Met an error code, and did not end in failure. */
  recovered: number;
  clean: number;
  /** Lists exactly this bar's traces. */
  query: string;
}

export interface Histogram {
  /** The width of a bar. Bars start at multiples of it, so days are UTC days. */
  step_ms: number;
  /** Oldest first, empty ones included. */
  bars: HistogramBar[];
}

const WIDTHS = [MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, DAY, 2 * DAY, 7 * DAY, 30 * DAY];
const MAX_BARS = 100;

export async function histogramOf(
  reader: IndexReader,
  filter: Filter,
  selection: Selection,
  now: number,
): Promise<Histogram> {
  const { width, bins } = await timeBins(reader, selection.range, now, WIDTHS, MAX_BARS);
  const members = matchingProfiles(reader.profiles, selection);
  const counts = await tallyOverTime(reader, selection, width, { members, groups: 3, groupOf: healthOf });
  const bars = bins.map(({ start, range }) => {
    const [clean = 0, recovered = 0, failed = 0] = counts.get(start) ?? [];
    return {
      from: new Date(range.from).toISOString(),
      to: new Date(range.to).toISOString(),
      total: clean + recovered + failed,
      failed,
      recovered,
      clean,
      query: printQuery(withTimeRange(filter, range)),
    };
  });
  return { step_ms: width, bars };
}

function healthOf({ facts }: Profile): number {
  const outcome = facts.outcome?.[0];
  if (outcome === "failed" || outcome === "rolled_back") return 2;
  return facts.code ? 1 : 0;
}
