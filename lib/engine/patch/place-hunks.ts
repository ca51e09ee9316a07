import { findLastPlaces, type LastPlaces } from "../text/find-passages";
import { oldLinesOf, type PatchHunk } from "./parse-patch";

/**
 * For each hunk, the index of the line at which it starts, or null if it has not exactly one place.
 * Each must lie below the last one that was placed.
 */
export function placeHunks(lines: string[], hunks: PatchHunk[]): (number | null)[] {
  const passages = hunks.map(oldLinesOf);
  let places: LastPlaces[] | undefined;
  let floor = 0;

  const place = ({ line, inserts }: PatchHunk, wanted: string[], index: number): number | null => {
    if (wanted.length === 0) return inserts && line !== null && line >= floor && line <= lines.length ? line : null;
    if (line !== null && line > floor && wanted.every((text, at) => lines[line - 1 + at] === text)) return line - 1;
    places ??= findLastPlaces(lines, passages);
    const found = places[index];
    return found && found.last >= floor && found.previous < floor ? found.last : null;
  };

  return hunks.map((hunk, index) => {
    const wanted = passages[index] ?? [];
    const start = place(hunk, wanted, index);
    if (start !== null) floor = start + wanted.length;
    return start;
  });
}
