import { indentOf, isBlank, lineStart } from "./lines";

/** The widths that a level of indentation has in practice. Anything else is alignment. */
const LEVELS = new Set([2, 3, 4]);
/** How far up the line that opens a block is looked for. */
const MAX_REACH = 8000;

/** The fewest spaces, two or more, by which a line is deeper or shallower than the one above it. */
export function smallestLevel(texts: string[][]): number | null {
  let smallest: number | null = null;
  for (const indents of texts) {
    indents.forEach((indent, at) => {
      const above = indents[at - 1] ?? indent;
      const level = Math.abs(indent.length - above.length);
      if (level >= 2 && !(indent + above).includes("\t")) smallest = Math.min(level, smallest ?? level);
    });
  }
  return smallest;
}

/** How much deeper the line that starts at an offset is than the line that opens its block. */
export function levelAbove(view: string, start: number): number | null {
  const own = indentOf(view.slice(start, start + MAX_REACH));
  const text = view.slice(Math.max(0, start - MAX_REACH), start);
  for (let end = text.length - 1; end > 0 && own !== ""; end = lineStart(text, end) - 1) {
    const line = text.slice(lineStart(text, end), end);
    if (!isBlank(line) && indentOf(line).length < own.length) return smallestLevel([[indentOf(line), own]]);
  }
  return null;
}

/** Turns indentation of one width a level into that of another; null unless both are known, and differ. */
export function rescaling(from: number | null, to: number | null): ((indent: string) => number) | null {
  if (from === null || to === null || from === to || !LEVELS.has(from) || !LEVELS.has(to)) return null;
  return ({ length }) => Math.floor(length / from) * to + (length % from);
}
