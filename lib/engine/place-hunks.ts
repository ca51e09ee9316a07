import { oldLinesOf, type PatchHunk } from "./parse-patch";

/** Lines compared in the search for hunks that are not where their headers say. */
const MAX_COMPARISONS = 10_000_000;

/**
 * For each hunk, the index of the line at which it starts, or null if it has not exactly one place.
 * Each must lie below the last one that was placed.
 */
export function placeHunks(lines: string[], hunks: PatchHunk[]): (number | null)[] {
  let index: Map<string, number[]> | undefined;
  let comparisons = 0;
  let floor = 0;

  const fitsAt = (wanted: string[], start: number): boolean =>
    start >= floor &&
    wanted.every((line, at) => {
      comparisons += 1;
      return lines[start + at] === line;
    });

  // Only the places of the hunk's rarest line are tried, so a long patch does not scan the file for every hunk.
  const search = (wanted: string[]): number | null => {
    const known = index ?? indexLines(lines);
    index = known;
    const places = wanted.map((line) => known.get(line) ?? []);
    const rarest = places.reduce((best, next) => (next.length < best.length ? next : best));
    const offset = places.indexOf(rarest);
    let found: number | null = null;
    for (const at of rarest) {
      if (++comparisons > MAX_COMPARISONS) return null;
      if (!fitsAt(wanted, at - offset)) continue;
      if (found !== null) return null;
      found = at - offset;
    }
    return found;
  };

  const place = ({ line, inserts }: PatchHunk, wanted: string[]): number | null => {
    if (wanted.length === 0) return inserts && line !== null && line >= floor && line <= lines.length ? line : null;
    return line !== null && fitsAt(wanted, line - 1) ? line - 1 : search(wanted);
  };

  return hunks.map((hunk) => {
    const wanted = oldLinesOf(hunk);
    const start = place(hunk, wanted);
    if (start !== null) floor = start + wanted.length;
    return start;
  });
}

function indexLines(lines: string[]): Map<string, number[]> {
  const index = new Map<string, number[]>();
  lines.forEach((line, at) => {
    const places = index.get(line);
    if (places) places.push(at);
    else index.set(line, [at]);
  });
  return index;
}
