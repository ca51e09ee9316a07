import { raw } from "sql-template-tag";
import { type IndexReader, selectRows } from "./read-index";
import type { Selection } from "./selection";
import { type Groups, type Tally, tallyOverTime } from "./tallies";

interface Bin {
  /** The part of the bin that lies in the range asked for. */
  range: { from: number; to: number };
  /** Its traces in each group; empty where it has none. */
  counts: number[];
}

interface Axis {
  /** The widths that a bin may have, narrowest first. Bins start at multiples of their width. */
  widths: number[];
  most: number;
  now: number;
}

/** Counts the selection's traces in the narrowest bins that will do. An open end stops where those traces do. */
export async function timeBins(
  reader: IndexReader,
  selection: Selection,
  tally: Tally,
  groups: Groups,
  { widths, most, now }: Axis,
): Promise<{ width: number; bins: Bin[] }> {
  const { from, to } = selection.range;
  const [oldest, newest] = [await timeAtEnd(reader, "min"), await timeAtEnd(reader, "max")];
  const widest = widths.at(-1) ?? 1;
  if (oldest === null || newest === null) return { width: widest, bins: [] };
  let first = Math.max(from ?? oldest, 0);
  // `since:7d` draws all seven days, also when the last few were quiet.
  let last = to !== null ? to - 1 : from === null ? newest : Math.max(newest, now);
  const countAt = (width: number): number => Math.floor(last / width) - Math.floor(first / width) + 1;
  const bestWidth = (): number =>
    widths.find((each) => countAt(each) <= most) ?? widest * Math.ceil(countAt(widest) / (most - 1));

  // The counts show where the traces lie. If narrower bins fit that stretch, it is counted again.
  for (let range = selection.range; ; range = { from: first, to: last + 1 }) {
    const width = bestWidth();
    const counts = await tallyOverTime(reader, { ...selection, range }, width, tally, groups);
    const filled = [...counts].flatMap(([start, each]) => (each.some((count) => count > 0) ? start : []));
    if (last < first || (filled.length === 0 && from === null)) return { width, bins: [] };
    if (from === null) first = Math.max(first, Math.min(...filled));
    if (from === null && to === null) last = Math.min(last, Math.max(...filled) + width - 1);
    if (bestWidth() < width) continue;

    const bins = Array.from({ length: countAt(width) }, (_, index) => {
      const start = (Math.floor(first / width) + index) * width;
      const covered = { from: Math.max(start, from ?? 0), to: Math.min(start + width, to ?? Infinity) };
      return { range: covered, counts: counts.get(start) ?? [] };
    });
    return { width, bins };
  }
}

/** One end at a time, because SQLite reads every row to find a minimum and a maximum together. */
async function timeAtEnd(reader: IndexReader, end: "min" | "max"): Promise<number | null> {
  const [row] = await selectRows<[number | null]>(
    reader,
    "at",
    raw(`SELECT ${end}(created_at) AS at FROM traces`),
    false,
  );
  return row?.[0] ?? null;
}
