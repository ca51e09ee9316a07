import { DiffBudget } from "./diff-blocks";
import { diffTexts, type TextBlock } from "./diff-texts";
import { viewOf } from "./file-text";
import { lineEnd, lineStart, type Span, splitLines } from "./lines";

const CONTEXT_LINES = 3;

/** One part of a diff, with its context. Lines count from 1; a side with no lines starts where they would be. */
export interface Hunk {
  old_start: number;
  old_lines: number;
  new_start: number;
  new_lines: number;
  /** As a unified diff has them: each starts with a space, `-`, `+` or `\`. */
  lines: string[];
}

/** The hunks between two whole files, for ticking. A line whose ending alone changed is in none of them. */
export function hunksOf(before: string, after: string): Hunk[] {
  const newView = viewOf(after);
  const oldView = newView.endsWith("\n") ? terminated(viewOf(before)) : viewOf(before);
  return hunksBetween(oldView, newView);
}

/** A text with a final newline, unless it is empty. */
export function terminated(text: string): string {
  return text === "" || text.endsWith("\n") ? text : `${text}\n`;
}

/** The hunks between two texts. */
export function hunksBetween(
  before: string,
  after: string,
  { budget = new DiffBudget(), context = CONTEXT_LINES } = {},
): Hunk[] {
  return passagesBetween(before, after, budget, context).map(({ blocks, whole }) => {
    const lines: string[] = [];
    let at = whole.oldSpan.start;
    for (const { oldSpan, newSpan } of blocks) {
      addRows(lines, " ", before.slice(at, oldSpan.start));
      addRows(lines, "-", before.slice(oldSpan.start, oldSpan.end));
      addRows(lines, "+", after.slice(newSpan.start, newSpan.end));
      at = oldSpan.end;
    }
    addRows(lines, " ", before.slice(at, whole.oldSpan.end));
    return {
      old_start: whole.oldStart + 1,
      old_lines: whole.oldEnd - whole.oldStart,
      new_start: whole.newStart + 1,
      new_lines: whole.newEnd - whole.newStart,
      lines,
    };
  });
}

/** What each hunk is made of: blocks that lie close together, and the whole that they form with their context. */
export function passagesBetween(
  before: string,
  after: string,
  budget: DiffBudget,
  context = CONTEXT_LINES,
): { blocks: TextBlock[]; whole: TextBlock }[] {
  const groups: { blocks: TextBlock[]; first: TextBlock; last: TextBlock }[] = [];
  for (const block of diffTexts(before, after, budget)) {
    const group = groups.at(-1);
    if (group && block.oldStart - group.last.oldEnd <= 2 * context) {
      group.blocks.push(block);
      group.last = block;
    } else groups.push({ blocks: [block], first: block, last: block });
  }
  return groups.map(({ blocks, first, last }) => {
    let [start, end, above, below] = [first.oldSpan.start, last.oldSpan.end, 0, 0];
    for (; above < context && start > 0; above += 1) start = lineStart(before, start - 1);
    for (; below < context && end < before.length; below += 1) end = Math.min(before.length, lineEnd(before, end) + 1);
    const newSpan: Span = {
      start: first.newSpan.start - (first.oldSpan.start - start),
      end: last.newSpan.end + (end - last.oldSpan.end),
    };
    const [oldStart, newStart] = [first.oldStart - above, first.newStart - above];
    const [oldEnd, newEnd] = [last.oldEnd + below, last.newEnd + below];
    return { blocks, whole: { oldStart, oldEnd, newStart, newEnd, oldSpan: { start, end }, newSpan } };
  });
}

/** A hunk's `@@` line. The format numbers an empty side by the line above it. */
export function headerOf(hunk: Hunk): string {
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  return `@@ -${range(hunk.old_start, hunk.old_lines)} +${range(hunk.new_start, hunk.new_lines)} @@`;
}

function addRows(rows: string[], sign: string, text: string): void {
  for (const line of splitLines(text)) {
    if (line.endsWith("\n")) rows.push(sign + line.slice(0, -1));
    else rows.push(sign + line, "\\ No newline at end of file");
  }
}

/** The lines that a unified diff of one file adds and removes. */
export function countChangedLines(diff: string): { added: number; removed: number } {
  // The diff of an empty file, or of a folder, has only headers.
  const firstHunk = diff.search(/^@@/m);
  const rows = firstHunk < 0 ? [] : diff.slice(firstHunk).split("\n");
  const count = (mark: string): number => rows.filter((row) => row.startsWith(mark)).length;
  return { added: count("+"), removed: count("-") };
}
