import { findLastPlaces, type LastPlaces } from "../text/find-passages";
import type { LineTable } from "./line-table";
import { oldLinesOf, type PatchHunk, type PatchLine } from "./parse-patch";
import { Scopes } from "./scopes";

/** The indexes of the first line at which a hunk could start, and of the line that its `@@` names. */
export type Bounds = { floor: number; scope: number | null };

/** The index of the line at which a hunk starts, or else the bounds in which it has no place. */
type Placement = { start: number } | ({ start: null } & Bounds);

/**
 * Finds each hunk's one place. Its changes must lie below those of the last hunk that was placed, but the two may
 * share context lines. Each of those is left to one of the two, so that the hunks can be written in turn.
 */
export function placeHunks(lines: LineTable, hunks: PatchHunk[]): (Placement & { hunk: PatchHunk })[] {
  const passages = hunks.map(oldLinesOf);
  const scopes = new Scopes(lines, hunks);
  let places: LastPlaces[] | undefined;
  let previous: { hunk: PatchHunk; end: number; kept: PatchLine[] } | null = null;

  const place = (hunk: PatchHunk, wanted: string[], index: number): Placement => {
    const standsAt = (start: number): boolean => wanted.every((text, at) => lines.line(start + at) === text);
    const below = previous ? floorBelow(previous.hunk, previous.end, hunk) : 0;
    const named = namedStart(hunk, wanted.length, lines);
    const fits = named !== null && named >= below && standsAt(named);
    if (fits && scopes.agreesWith(hunk, named)) return { start: named };

    if (wanted.length > 0) places ??= findLastPlaces(lines, passages);
    const { last = -1, previous: lastButOne = -1 } = (wanted.length > 0 && places?.[index]) || {};
    if (last >= below && lastButOne < below && scopes.isNear(hunk, last)) return { start: last };

    const scope = scopes.lineOf(hunk);
    // A hunk's context may begin above the line that it names, as long as the hunk reaches that line.
    const floor = scope === null ? below : Math.max(below, scope - Math.max(0, wanted.length - 1));
    const missed = { start: null, floor, scope };
    const isNamed = fits && named >= floor;
    if (wanted.length === 0) return isNamed ? { start: named } : missed;
    if (last < floor) return missed;
    if (lastButOne < floor) return { start: last };
    if (scope === null) return isNamed ? { start: named } : missed;

    const end = scopes.endOf(scope);
    const [first, second] = scopes.placesBetween(floor, end, standsAt);
    // A line number that points to a twin in another block contradicts the name, and neither can be trusted.
    if (isNamed) return named < end || first === undefined ? { start: named } : missed;
    return first !== undefined && second === undefined ? { start: first } : missed;
  };

  return hunks.map((hunk, index) => {
    const wanted = passages[index] ?? [];
    const placement = place(hunk, wanted, index);
    if (placement.start === null) return { ...placement, hunk };
    const shared = Math.max(0, (previous?.end ?? 0) - placement.start);
    const own = Math.min(shared, contextOf(hunk).above);
    previous?.kept.splice(previous.kept.length - (shared - own));
    previous = { hunk, end: placement.start + wanted.length, kept: hunk.lines.slice(own) };
    return { start: placement.start + own, hunk: { ...hunk, lines: previous.kept } };
  });
}

/** How many context lines stand above a hunk's first change, and below its last. A hunk with no change has none. */
function contextOf({ lines }: PatchHunk): { above: number; below: number } {
  const first = lines.findIndex(({ sign }) => sign !== " ");
  if (first < 0) return { above: 0, below: 0 };
  return { above: first, below: lines.length - 1 - lines.findLastIndex(({ sign }) => sign !== " ") };
}

/** Where the hunk itself says that it starts. In an empty file there is only one place. */
function namedStart({ line, inserts, endsFile }: PatchHunk, length: number, lines: LineTable): number | null {
  if (endsFile || lines.text === "") return lines.length - length;
  if (length > 0) return line === null ? null : line - 1;
  return inserts && line !== null && line <= lines.length ? line : null;
}

function floorBelow(previous: PatchHunk, end: number, hunk: PatchHunk): number {
  const [{ below }, { above }] = [contextOf(previous), contextOf(hunk)];
  // Two additions in one gap are more likely one hunk sent twice.
  const bothAdd = previous.lines.at(-1 - below)?.sign === "+" && hunk.lines[above]?.sign === "+";
  return Math.max(0, Math.min(end, end - below - above + (bothAdd ? 1 : 0)));
}
