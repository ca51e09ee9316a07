// A list of lines takes many times the memory of its text, so whole files are split only where they differ.
import { type DiffBudget, diffFromStart } from "./diff-blocks";
import { lineEnd, lineStart, type Span } from "./lines";

/** Whole lines of one text that give way to whole lines of another. Either side may be empty. */
export interface Difference {
  oldSpan: Span;
  newSpan: Span;
}

/** The most lines of each side that are compared at once. */
const BATCH_LINES = 100_000;
/** Texts are compared by stretches of this length before they are by characters. */
const STRIDE = 4096;

/** The lines that differ between two texts. Where they span no more than one batch, these are `diffBlocks`'s. */
export function diffTexts(before: string, after: string, budget: DiffBudget, batchLines = BATCH_LINES): Difference[] {
  const differences: Difference[] = [];
  for (let [oldAt, newAt] = [0, 0]; ; ) {
    const { oldSpan, newSpan } = wholeDifference(before.slice(oldAt), after.slice(newAt));
    const old = batchOf(before, oldAt + oldSpan.start, oldAt + oldSpan.end, batchLines);
    const fresh = batchOf(after, newAt + newSpan.start, newAt + newSpan.end, batchLines);
    const isLast = old.isLast && fresh.isLast;
    const blocks = diffFromStart(old.lines, fresh.lines, budget);

    // The two batches seldom end at the same line of the file, so a block at their end is left to the next pair.
    const last = blocks.at(-1);
    const isOpen = !isLast && last?.oldEnd === old.lines.length && last.newEnd === fresh.lines.length;
    const open = isOpen && Math.max(last.oldStart, last.newStart) >= batchLines / 2 ? blocks.pop() : undefined;
    for (const { oldStart, oldEnd, newStart, newEnd } of blocks) {
      differences.push({
        oldSpan: { start: old.offsetOf(oldStart), end: old.offsetOf(oldEnd) },
        newSpan: { start: fresh.offsetOf(newStart), end: fresh.offsetOf(newEnd) },
      });
    }
    if (isLast) return differences;
    oldAt = old.offsetOf(open?.oldStart ?? old.lines.length);
    newAt = fresh.offsetOf(open?.newStart ?? fresh.lines.length);
  }
}

interface Batch {
  lines: string[];
  isLast: boolean;
  offsetOf(index: number): number;
}

function batchOf(text: string, from: number, to: number, limit: number): Batch {
  const lines: string[] = [];
  const starts: number[] = [];
  let start = from;
  while (start < to && lines.length < limit) {
    const line = text.slice(start, lineEnd(text, start) + 1);
    lines.push(line);
    starts.push(start);
    start += line.length;
  }
  return { lines, isLast: start === to, offsetOf: (index) => starts[index] ?? start };
}

/** All lines from the first that differs to the last, as one difference. */
export function wholeDifference(before: string, after: string): Difference {
  const start = lineStart(
    before,
    agreeingLength(before, after, (text, from, to) => text.slice(from, to)),
  );
  const [a, b] = [before.slice(start), after.slice(start)];
  const agreed = agreeingLength(a, b, (text, from, to) => text.slice(text.length - to, text.length - from));
  const startsLine = [a, b].every((text) => agreed === text.length || text[text.length - agreed - 1] === "\n");
  const tail = startsLine ? agreed : a.slice(lineEnd(a, a.length - agreed) + 1).length;
  return { oldSpan: { start, end: before.length - tail }, newSpan: { start, end: after.length - tail } };
}

/** How far two texts agree, from the end at which `stretch` starts to count. */
function agreeingLength(a: string, b: string, stretch: (text: string, from: number, to: number) => string): number {
  const limit = Math.min(a.length, b.length);
  let length = 0;
  for (let step = STRIDE; step >= 1; step /= 8) {
    while (length + step <= limit && stretch(a, length, length + step) === stretch(b, length, length + step)) {
      length += step;
    }
  }
  return length;
}
