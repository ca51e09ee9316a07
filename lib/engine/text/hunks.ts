import { type Block, diffBlocks } from "./diff-blocks";
import { viewOf } from "./file-text";
import { splitLines } from "./lines";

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
  return hunksBetween(splitLines(oldView), splitLines(newView));
}

/** A text with a final newline, unless it is empty. */
export function terminated(text: string): string {
  return text === "" || text.endsWith("\n") ? text : `${text}\n`;
}

/** The hunks between two lists of lines that carry their newlines. */
export function hunksBetween(oldLines: string[], newLines: string[], context = CONTEXT_LINES): Hunk[] {
  const groups: { blocks: Block[]; first: Block; last: Block }[] = [];
  for (const block of diffBlocks(oldLines, newLines)) {
    const group = groups.at(-1);
    if (group && block.oldStart - group.last.oldEnd <= 2 * context) {
      group.blocks.push(block);
      group.last = block;
    } else groups.push({ blocks: [block], first: block, last: block });
  }
  return groups.map(({ blocks, first, last }) => {
    const above = Math.min(context, first.oldStart);
    const below = Math.min(context, oldLines.length - last.oldEnd);
    const lines: string[] = [];
    let at = first.oldStart - above;
    for (const block of blocks) {
      addRows(lines, " ", oldLines.slice(at, block.oldStart));
      addRows(lines, "-", oldLines.slice(block.oldStart, block.oldEnd));
      addRows(lines, "+", newLines.slice(block.newStart, block.newEnd));
      at = block.oldEnd;
    }
    addRows(lines, " ", oldLines.slice(at, at + below));
    return {
      old_start: first.oldStart - above + 1,
      old_lines: last.oldEnd - first.oldStart + above + below,
      new_start: first.newStart - above + 1,
      new_lines: last.newEnd - first.newStart + above + below,
      lines,
    };
  });
}

/** A hunk's `@@` line. The format numbers an empty side by the line above it. */
export function headerOf(hunk: Hunk): string {
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  return `@@ -${range(hunk.old_start, hunk.old_lines)} +${range(hunk.new_start, hunk.new_lines)} @@`;
}

function addRows(rows: string[], sign: string, lines: string[]): void {
  for (const line of lines) {
    if (line.endsWith("\n")) rows.push(sign + line.slice(0, -1));
    else rows.push(sign + line, "\\ No newline at end of file");
  }
}
