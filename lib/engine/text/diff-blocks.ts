import { diffArrays } from "diff";
import { commonEnds } from "./similarity";

/** Items `oldStart` up to `oldEnd` give way to items `newStart` up to `newEnd`. Either side may be empty. */
export interface Block {
  oldStart: number;
  oldEnd: number;
  newStart: number;
  newEnd: number;
}

// A diff costs up to its length times its distance, so both bound the work.
const MAX_DISTANCE = 1500;
const MAX_STEPS = 100_000_000;

/** The diffs of one reply may together do the work of this many that reach those bounds. */
const DIFFS_PER_REPLY = 2;
/** However much was spent, a diff keeps this share of its bounds, which is ample for an ordinary change. */
const LEAST_SHARE = 0.005;

/** The work that the diffs of one reply may do together. */
export class DiffBudget {
  private left = DIFFS_PER_REPLY;

  /** The distance up to which this many items may be compared. The work grows with its square, and with their number. */
  distanceFor(length: number): number {
    const share = Math.min(1, Math.max(this.left, LEAST_SHARE));
    return Math.ceil(Math.min(MAX_DISTANCE * Math.sqrt(share), (MAX_STEPS * share) / length));
  }

  spend(distance: number, length: number): void {
    this.left -= Math.max((distance / MAX_DISTANCE) ** 2, (distance * length) / MAX_STEPS);
  }
}

/** What differs between two lists of lines or words. Past a work budget it is one block: coarse, but still true. */
export function diffBlocks(before: string[], after: string[], maxDistance = MAX_DISTANCE): Block[] {
  const [head, tail] = commonEnds(before, after);
  const middleOf = (items: string[]): string[] => items.slice(head, items.length - tail);
  return diffFromStart(middleOf(before), middleOf(after), new DiffBudget(), maxDistance, head);
}

/**
 * As `diffBlocks`, within a shared budget. It does not pair the lists' ends first, so they may be parts of longer ones.
 * @param first The index that the blocks give to the first item of each list.
 */
export function diffFromStart(
  before: string[],
  after: string[],
  budget: DiffBudget,
  maxDistance = MAX_DISTANCE,
  first = 0,
): Block[] {
  // Items that only one side has can't be common, and leaving them out keeps a large rewrite within the budget.
  const [oldIndexes, newIndexes] = [indexesAlsoIn(before, after), indexesAlsoIn(after, before)];
  const length = oldIndexes.length + newIndexes.length;
  const maxEditLength = Math.min(maxDistance, budget.distanceFor(length));
  const parts = diffArrays(oldIndexes, newIndexes, { maxEditLength, comparator: (a, b) => before[a] === after[b] });
  const distance = parts?.reduce((total, { added, removed, count }) => total + (added || removed ? count : 0), 0);
  budget.spend(distance ?? maxEditLength, length);

  const blocks: Block[] = [];
  let [oldStart, newStart, oldAt, newAt] = [first, first, 0, 0];
  const closeBlockAt = (oldIndex = 0, newIndex = 0): void => {
    const [oldEnd, newEnd] = [first + oldIndex, first + newIndex];
    if (oldEnd > oldStart || newEnd > newStart) blocks.push({ oldStart, oldEnd, newStart, newEnd });
    [oldStart, newStart] = [oldEnd + 1, newEnd + 1];
  };
  for (const { added, removed, count } of parts ?? []) {
    if (added) newAt += count;
    else if (removed) oldAt += count;
    else for (let left = count; left > 0; left -= 1) closeBlockAt(oldIndexes[oldAt++], newIndexes[newAt++]);
  }
  closeBlockAt(before.length, after.length);
  return blocks;
}

/** For each item of `after`, the index of the item of `before` that it keeps or takes the place of, or -1. */
export function originsOf(before: string[], after: string[]): number[] {
  const origins: number[] = [];
  let oldAt = 0;
  for (const block of diffBlocks(before, after)) {
    while (origins.length < block.newStart) origins.push(oldAt++);
    while (origins.length < block.newEnd) origins.push(oldAt < block.oldEnd ? oldAt++ : -1);
    oldAt = block.oldEnd;
  }
  while (origins.length < after.length) origins.push(oldAt++);
  return origins;
}

function indexesAlsoIn(items: string[], others: string[]): number[] {
  const known = new Set(others);
  return [...items.keys()].filter((index) => known.has(items[index] ?? ""));
}
