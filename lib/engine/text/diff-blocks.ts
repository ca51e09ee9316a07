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

/** What differs between two lists of lines or words. Past a work budget it is one block: coarse, but still true. */
export function diffBlocks(before: string[], after: string[], maxDistance = MAX_DISTANCE): Block[] {
  let start = 0;
  let [oldEnd, newEnd] = [before.length, after.length];
  while (start < oldEnd && start < newEnd && before[start] === after[start]) start += 1;
  while (start < oldEnd && start < newEnd && before[oldEnd - 1] === after[newEnd - 1]) {
    oldEnd -= 1;
    newEnd -= 1;
  }

  const blocks: Block[] = [];
  let [oldStart, newStart] = [start, start];
  const closeBlock = (oldAt: number, newAt: number): void => {
    if (oldAt > oldStart || newAt > newStart) blocks.push({ oldStart, oldEnd: oldAt, newStart, newEnd: newAt });
    [oldStart, newStart] = [oldAt + 1, newAt + 1];
  };
  for (const [oldAt, newAt] of commonItems(before.slice(start, oldEnd), after.slice(start, newEnd), maxDistance)) {
    closeBlock(start + oldAt, start + newAt);
  }
  closeBlock(oldEnd, newEnd);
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
function* commonItems(before: string[], after: string[], maxDistance: number): Generator<[number, number]> {
  const oldIndexes = indexesAlsoIn(before, after);
  if (oldIndexes.length === 0) return;
  const newIndexes = indexesAlsoIn(after, before);
  const maxEditLength = Math.min(maxDistance, Math.ceil(MAX_STEPS / (oldIndexes.length + newIndexes.length)));
  const parts = diffArrays(
    oldIndexes.map((index) => before[index]),
    newIndexes.map((index) => after[index]),
    { maxEditLength },
  );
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
