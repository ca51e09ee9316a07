/** UTF-16 offsets into a text; `end` is not included. */
export interface Span {
  start: number;
  end: number;
}

/** Lines count from 1, and `end` is included. */
export interface LineRange {
  start: number;
  end: number;
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

/** The offset of the line's newline, or the text's length. */
export function lineEnd(text: string, offset: number): number {
  const newline = text.indexOf("\n", offset);
  return newline < 0 ? text.length : newline;
}

export function countNewlines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count += 1;
  return count;
}

/** The number of the line that holds an offset, from 1. */
export function lineAt(text: string, offset: number): number {
  return countNewlines(text.slice(0, offset)) + 1;
}

/** `lineAt` for many offsets that never go back, in one pass over the text. */
export function lineCounter(text: string): (offset: number) => number {
  let [line, counted] = [1, 0];
  return (offset) => {
    line += countNewlines(text.slice(counted, offset));
    counted = Math.max(counted, offset);
    return line;
  };
}

/** Where a line lies, without its newline. A number past the last line gives the text's end. */
export function spanOfLine(text: string, line: number): Span {
  let start = 0;
  for (let passed = 1; passed < line; passed += 1) start = Math.min(text.length, lineEnd(text, start) + 1);
  return { start, end: lineEnd(text, start) };
}

export function lineRange(text: string, { start, end }: Span): LineRange {
  const first = lineAt(text, start);
  return { start: first, end: first + countNewlines(text.slice(start, Math.max(start, end - 1))) };
}

/** A text's lines, each with its newline if it has one. An empty text has none. */
export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** A text's lines, without their endings. */
export function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}

export function indentOf(line: string): string {
  return /^[ \t]*/.exec(line)?.[0] ?? "";
}

export function isBlank(text: string): boolean {
  return !/\S/.test(text);
}

/** "1 line", "2 lines". */
export function counted(count: number, noun: string, digits = `${count}`): string {
  return `${digits} ${noun}${count === 1 ? "" : "s"}`;
}

/** A whole number, as "12,345". The first call of `toLocaleString` would take over 10 ms of a command's time. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** "1 file", "12,345 files": for pages and reports. */
export function plural(count: number, noun: string): string {
  return counted(count, noun, formatCount(count));
}
