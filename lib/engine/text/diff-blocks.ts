import { diffArrays } from "diff";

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
  let start = 0;
  let [oldEnd, newEnd] = [before.length, after.length];
  while (start < oldEnd && start < newEnd && before[start] === after[start]) start += 1;
  while (start < oldEnd && start < newEnd && before[oldEnd - 1] === after[newEnd - 1]) {
    oldEnd -= 1;
    newEnd -= 1;
  }
  const common = commonItems(before.slice(start, oldEnd), after.slice(start, newEnd), new DiffBudget(), maxDistance);
  return blocksAround(common, { oldStart: start, oldEnd, newStart: start, newEnd });
}

/** As `diffBlocks`, within a shared budget. It does not pair the lists' ends first, so they may be parts of longer ones. */
export function diffFromStart(before: string[], after: string[], budget: DiffBudget): Block[] {
  const whole = { oldStart: 0, oldEnd: before.length, newStart: 0, newEnd: after.length };
  return blocksAround(commonItems(before, after, budget, MAX_DISTANCE), whole);
}

/** What is left of a block once its common items, counted from its start, are taken out. */
function blocksAround(common: Iterable<[number, number]>, whole: Block): Block[] {
  const blocks: Block[] = [];
  let { oldStart, newStart } = whole;
  const closeBlock = (oldAt: number, newAt: number): void => {
    if (oldAt > oldStart || newAt > newStart) blocks.push({ oldStart, oldEnd: oldAt, newStart, newEnd: newAt });
    [oldStart, newStart] = [oldAt + 1, newAt + 1];
  };
  for (const [oldAt, newAt] of common) closeBlock(whole.oldStart + oldAt, whole.newStart + newAt);
  closeBlock(whole.oldEnd, whole.newEnd);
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

/** Items that only one side has can't be common, and leaving them out keeps a large rewrite within the budget. */
function* commonItems(
  before: string[],
  after: string[],
  budget: DiffBudget,
  maxDistance: number,
): Generator<[number, number]> {
  const oldIndexes = indexesAlsoIn(before, after);
  if (oldIndexes.length === 0) return;
  const newIndexes = indexesAlsoIn(after, before);
  const length = oldIndexes.length + newIndexes.length;
  const maxEditLength = Math.min(maxDistance, budget.distanceFor(length));
  const parts = diffArrays(
    oldIndexes.map((index) => before[index]),
    newIndexes.map((index) => after[index]),
    { maxEditLength },
  );
  const distance = parts?.reduce((total, { added, removed, count }) => total + (added || removed ? count : 0), 0);
  budget.spend(distance ?? maxEditLength, length);
  let [oldAt, newAt] = [0, 0];
  for (const { added, removed, count } of parts ?? []) {
    if (added) newAt += count;
    else if (removed) oldAt += count;
    else for (let left = count; left > 0; left -= 1) yield [oldIndexes[oldAt++] ?? 0, newIndexes[newAt++] ?? 0];
  }
}

function indexesAlsoIn(items: string[], others: string[]): number[] {
  const known = new Set(others);
  const indexes: number[] = [];
  items.forEach((item, index) => {
    if (known.has(item)) indexes.push(index);
  });
  return indexes;
}
