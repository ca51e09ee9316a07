import type { TimeRange } from "../../query/time-range";
import type { IndexReader } from "./read-index";

interface Bin {
  /** A multiple of the bins' width. */
  start: number;
  /** The part of the bin that lies in the range asked for. */
  range: { from: number; to: number };
}

/** Cuts a range into at most `most` bins, of the narrowest width that will do. An open end stops where the traces do. */
export async function timeBins(
  reader: IndexReader,
  range: TimeRange,
  now: number,
  widths: number[],
  most: number,
): Promise<{ width: number; bins: Bin[] }> {
  const [oldest, newest] = [await timeAtEnd(reader, "asc"), await timeAtEnd(reader, "desc")];
  const widest = widths.at(-1) ?? 1;
  if (oldest === null || newest === null) return { width: widest, bins: [] };
  const first = Math.max(range.from ?? oldest, 0);
  // `since:7d` draws all seven days, also when the last few were quiet.
  const last = range.to !== null ? range.to - 1 : range.from === null ? newest : Math.max(newest, now);
  if (last < first) return { width: widest, bins: [] };

  const countAt = (width: number): number => Math.floor(last / width) - Math.floor(first / width) + 1;
  const width = widths.find((each) => countAt(each) <= most) ?? widest * Math.ceil(countAt(widest) / (most - 1));
  const bins = Array.from({ length: countAt(width) }, (_, index) => {
    const start = (Math.floor(first / width) + index) * width;
    return {
      start,
      range: { from: Math.max(start, range.from ?? 0), to: Math.min(start + width, range.to ?? Infinity) },
    };
  });
  return { width, bins };
}

/** One end at a time, because SQLite reads every row to find a minimum and a maximum together. */
async function timeAtEnd({ db }: IndexReader, order: "asc" | "desc"): Promise<number | null> {
  const trace = await db.trace.findFirst({ select: { created_at: true }, orderBy: { created_at: order } });
  return trace && Number(trace.created_at);
}
