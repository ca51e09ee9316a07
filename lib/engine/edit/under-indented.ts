import { indentOf, isBlank, type Span } from "../text/lines";

/** A span of a text, and what is to stand there. */
export interface Replacement extends Span {
  text: string;
}

/**
 * An under-indented line also matches inside its own indentation, and the lines added after it would then land at
 * the wrong depth. For such a match this gives the replacement at the right depth; for any other, null.
 */
export function deepenUnderIndented(view: string, { start, end, text }: Replacement): Replacement | null {
  let lineStart = start;
  while (view[lineStart - 1] === " " || view[lineStart - 1] === "\t") lineStart -= 1;
  if (lineStart === start || (lineStart > 0 && view[lineStart - 1] !== "\n")) return null;
  const before = view.slice(start, end);
  if (hasSeveralLines(before) || !hasSeveralLines(text)) return null;

  const missing = view.slice(lineStart, start);
  const lines = text.split("\n");
  const isShallow = (line: string): boolean => !isBlank(line) && indentOf(line).length < missing.length;
  if (indentOf(before) === "" && !(before.endsWith("\n") && lines.slice(1).some(isShallow))) return null;
  return { start: lineStart, end, text: lines.map((line) => (isBlank(line) ? line : missing + line)).join("\n") };
}

function hasSeveralLines(text: string): boolean {
  return text.slice(0, -1).includes("\n");
}
