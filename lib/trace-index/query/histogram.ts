import { anyValueOf, type Filter, termOf } from "../../query/filter";
import { printQuery } from "../../query/print-query";
import { DAY, HOUR, MINUTE, withTimeRange } from "../../query/time-range";
import type { IndexReader } from "./read-index";
import type { Selection } from "./selection";
import type { Tally } from "./tallies";
import { timeBins } from "./time-bins";

export interface HistogramBar {
  /** ISO times; `to` is not included. */
  from: string;
  to: string;
  /** The sum of the four below. */
  total: number;
  /** Failed or rolled back. */
  failed: number;
  /** Met an error code, and did not end in failure. */
  recovered: number;
  clean: number;
  /** Calls that were turned down, which are in no failure rate. */
  not_run: number;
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
const MET_ERROR = anyValueOf("code");
const ENDED_IN_FAILURE = termOf("outcome", "failed", "rolled_back");

export async function histogramOf(
  reader: IndexReader,
  filter: Filter,
  selection: Selection,
  tally: Tally,
  now: number,
): Promise<Histogram> {
  const { profiles } = reader;
  const members = profiles.matching(selection.facetTerms);
  const withCode = profiles.matching([MET_ERROR], members);
  const ended = profiles.matching([ENDED_IN_FAILURE], members);
  const notRun = profiles.matching([termOf("not_run", "true")], members);
  const mask = members.map((isMember, id) => (notRun[id] ? 4 : ended[id] ? 3 : withCode[id] ? 2 : isMember));
  const axis = { widths: WIDTHS, most: MAX_BARS, now };
  const { width, bins } = await timeBins(reader, selection, tally, { mask, count: 4 }, axis);
  const bars = bins.map(({ range, counts: [clean = 0, recovered = 0, failed = 0, not_run = 0] }) => {
    return {
      from: new Date(range.from).toISOString(),
      to: new Date(range.to).toISOString(),
      total: clean + recovered + failed + not_run,
      failed,
      recovered,
      clean,
      not_run,
      query: printQuery(withTimeRange(filter, range)),
    };
  });
  return { step_ms: width, bars };
}
