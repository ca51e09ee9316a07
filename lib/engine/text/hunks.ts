import { DiffBudget } from "./diff-blocks";
import { type Difference, diffTexts } from "./diff-texts";
import { viewOf } from "./file-text";
import { countNewlines, lineCounter, lineEnd, lineStart, type Span, splitLines } from "./lines";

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
export function hunksBetween(before: string, after: string, budget = new DiffBudget()): Hunk[] {
  const [oldLineAt, newLineAt] = [lineCounter(before), lineCounter(after)];
  const linesIn = (text: string, { start, end }: Span): number => countNewlines(terminated(text.slice(start, end)));
  return passagesBetween(before, after, budget).map((whole) => {
    const lines: string[] = [];
    let at = whole.oldSpan.start;
    for (const { oldSpan, newSpan } of whole.parts) {
      addRows(lines, " ", before.slice(at, oldSpan.start));
      addRows(lines, "-", before.slice(oldSpan.start, oldSpan.end));
      addRows(lines, "+", after.slice(newSpan.start, newSpan.end));
      at = oldSpan.end;
    }
    addRows(lines, " ", before.slice(at, whole.oldSpan.end));
    return {
      old_start: oldLineAt(whole.oldSpan.start),
      old_lines: linesIn(before, whole.oldSpan),
      new_start: newLineAt(whole.newSpan.start),
      new_lines: linesIn(after, whole.newSpan),
      lines,
    };
  });
}

/** What a hunk is made of: differences whose contexts touch, and the whole that they form with those. */
type Passage = Difference & { parts: Difference[] };

export function passagesBetween(before: string, after: string, budget: DiffBudget): Passage[] {
  const passages: Passage[] = [];
  for (const part of diffTexts(before, after, budget)) {
    const oldSpan = { ...part.oldSpan };
    for (let added = 0; added < CONTEXT_LINES; added += 1) {
      if (oldSpan.start > 0) oldSpan.start = lineStart(before, oldSpan.start - 1);
      oldSpan.end = Math.min(before.length, lineEnd(before, oldSpan.end) + 1);
    }
    const start = part.newSpan.start - (part.oldSpan.start - oldSpan.start);
    const end = part.newSpan.end + (oldSpan.end - part.oldSpan.end);
    const last = passages.at(-1);
    if (last && oldSpan.start <= last.oldSpan.end) {
      last.parts.push(part);
      [last.oldSpan.end, last.newSpan.end] = [oldSpan.end, end];
    } else passages.push({ parts: [part], oldSpan, newSpan: { start, end } });
  }
  return passages;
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
