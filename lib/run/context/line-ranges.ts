import type { LineRange } from "../../engine/failure";

/** Every line of a file, however long it is. */
export const ALL_LINES: LineRange = { start: 1, end: Number.MAX_SAFE_INTEGER };

/** The same lines of a file that has `total`, in order and with no overlap. */
export function mergeRanges(ranges: LineRange[], total: number): LineRange[] {
  const merged: LineRange[] = [];
  for (const range of ranges.toSorted((first, second) => first.start - second.start)) {
    const start = Math.max(1, range.start);
    const end = Math.min(total, range.end);
    if (start > end) continue;
    const last = merged.at(-1);
    if (last && start <= last.end + 1) last.end = Math.max(last.end, end);
    else merged.push({ start, end });
  }
  return merged;
}

/** Whether merged ranges hold all of some others. */
export function covers(merged: LineRange[], others: LineRange[]): boolean {
  return others.every(({ start, end }) => merged.some((range) => range.start <= start && end <= range.end));
}

export function countLines(merged: LineRange[]): number {
  return merged.reduce((sum, { start, end }) => sum + end - start + 1, 0);
}
