// A list of lines takes many times the memory of its text, so whole files are split only where they differ.
import { type Block, type DiffBudget, diffFromStart } from "./diff-blocks";
import { countNewlines, lineEnd, lineStart, type Span } from "./lines";

/** A block of lines, and where each side of it lies in its text. */
export interface TextBlock extends Block {
  oldSpan: Span;
  newSpan: Span;
}

/** The most lines of each side that are compared at once. */
const BATCH_LINES = 100_000;
/** Texts are compared by stretches of this length before they are by characters. */
const STRIDE = 4096;

/** The lines that differ between two texts. Where they span no more than one batch, these are `diffBlocks`'s. */
export function diffTexts(before: string, after: string, budget: DiffBudget, batchLines = BATCH_LINES): TextBlock[] {
  const blocks: TextBlock[] = [];
  let [oldAt, newAt, oldLine, newLine] = [0, 0, 0, 0];
  while (true) {
    const same = commonStart(before.slice(oldAt), after.slice(newAt));
    const passed = countNewlines(same);
    [oldAt, newAt, oldLine, newLine] = [oldAt + same.length, newAt + same.length, oldLine + passed, newLine + passed];
    const tail = commonEnd(before.slice(oldAt), after.slice(newAt)).length;
    const old = batchOf(before.slice(0, before.length - tail), oldAt, batchLines);
    const fresh = batchOf(after.slice(0, after.length - tail), newAt, batchLines);
    const isLast = old.isLast && fresh.isLast;
    const found = diffFromStart(old.lines, fresh.lines, budget);

    // The two batches seldom end at the same line of the file, so a block at their end is left to the next pair.
    const last = found.at(-1);
    const isOpen = !isLast && last?.oldEnd === old.lines.length && last.newEnd === fresh.lines.length;
    const open = isOpen && Math.max(last.oldStart, last.newStart) >= batchLines / 2 ? found.pop() : undefined;
    for (const { oldStart, oldEnd, newStart, newEnd } of found) {
      blocks.push({
        oldStart: oldLine + oldStart,
        oldEnd: oldLine + oldEnd,
        newStart: newLine + newStart,
        newEnd: newLine + newEnd,
        oldSpan: { start: old.offsetOf(oldStart), end: old.offsetOf(oldEnd) },
        newSpan: { start: fresh.offsetOf(newStart), end: fresh.offsetOf(newEnd) },
      });
    }
    if (isLast) return blocks;
    const [oldDone, newDone] = [open?.oldStart ?? old.lines.length, open?.newStart ?? fresh.lines.length];
    [oldAt, newAt] = [old.offsetOf(oldDone), fresh.offsetOf(newDone)];
    [oldLine, newLine] = [oldLine + oldDone, newLine + newDone];
  }
}

interface Batch {
  lines: string[];
  isLast: boolean;
  offsetOf(index: number): number;
}

function batchOf(text: string, from: number, limit: number): Batch {
  const lines: string[] = [];
  const starts: number[] = [];
  let start = from;
  while (start < text.length && lines.length < limit) {
    const line = text.slice(start, lineEnd(text, start) + 1);
    lines.push(line);
    starts.push(start);
    start += line.length;
  }
  return { lines, isLast: start === text.length, offsetOf: (index) => starts[index] ?? start };
}

/** The whole lines of `after` from the first that differs from `before` to the last. */
export function changedSpan(before: string, after: string): Span {
  const start = commonStart(before, after).length;
  return { start, end: after.length - commonEnd(before.slice(start), after.slice(start)).length };
}

/** The whole lines that two texts start with. */
export function commonStart(a: string, b: string): string {
  const length = agreeingLength(a, b, (text, from, to) => text.slice(from, to));
  return a.slice(0, lineStart(a, length));
}

/** The whole lines that two texts end with. */
export function commonEnd(a: string, b: string): string {
  const length = agreeingLength(a, b, (text, from, to) => text.slice(text.length - to, text.length - from));
  const startsLine = [a, b].every((text) => length === text.length || text[text.length - length - 1] === "\n");
  return a.slice(startsLine ? a.length - length : lineEnd(a, a.length - length) + 1);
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
