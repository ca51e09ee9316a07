import { levelAbove, rescaling, smallestLevel } from "../text/indent-levels";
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
  while (view.charAt(lineStart - 1) === " " || view.charAt(lineStart - 1) === "\t") lineStart -= 1;
  if (lineStart === start || (lineStart > 0 && view.charAt(lineStart - 1) !== "\n")) return null;
  const before = view.slice(start, end);
  if (hasSeveralLines(before) || !hasSeveralLines(text)) return null;

  const missing = view.slice(lineStart, start);
  const lines = text.split("\n");
  const isShallow = (line: string): boolean => !isBlank(line) && indentOf(line).length < missing.length;
  if (indentOf(before) === "" && !(before.endsWith("\n") && lines.slice(1).some(isShallow))) return null;
  const indents = lines.filter((line) => !isBlank(line)).map(indentOf);
  const widthOf = indents.join("").includes("\t")
    ? null
    : rescaling(smallestLevel([indents]), levelAbove(view, lineStart));
  // Two spaces a level for four leaves a line short by just as much as it has.
  const deepen = (line: string): string =>
    widthOf?.(indentOf(before)) === missing.length + indentOf(before).length
      ? " ".repeat(widthOf(indentOf(line))) + line.trimStart()
      : missing + line;
  return { start: lineStart, end, text: lines.map((line) => (isBlank(line) ? line : deepen(line))).join("\n") };
}

function hasSeveralLines(text: string): boolean {
  return text.slice(0, -1).includes("\n");
}
