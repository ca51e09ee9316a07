import { type Block, diffBlocks } from "./diff-blocks";
import { splitLines } from "./lines";

/**
 * A file went from `before` to `written`, and then something else made it `current`. This gives the text with our
 * change taken back and the other edits kept. An edit that can't be told apart from the lines that we wrote goes with
 * them, and so does one that changes only spaces, quotes, commas, semicolons and round brackets, which is a formatter's.
 */
export function keepOtherEdits(before: string, written: string, current: string): string {
  const [oldLines, lines, newLines] = [splitLines(before), splitLines(written), splitLines(current)];
  const replacing = (block: Block, source: string[]): Block & { text: string } => ({
    ...block,
    text: source.slice(block.newStart, block.newEnd).join(""),
  });
  const ours = diffBlocks(lines, oldLines).map((block) => replacing(block, oldLines));
  const isEdit = (block: Block): boolean =>
    unformatted(replacing(block, newLines).text) !== unformatted(lines.slice(block.oldStart, block.oldEnd).join(""));
  const isApart = ({ oldStart, oldEnd }: Block): boolean =>
    oldStart === oldEnd || !ours.some((own) => own.oldStart < oldEnd && oldStart < own.oldEnd);
  const theirs = diffBlocks(lines, newLines)
    .filter(isEdit)
    .flatMap((block) => (isApart(block) ? block : partsOf(block, lines, newLines).filter(isEdit).filter(isApart)))
    .map((block) => replacing(block, newLines));

  let [result, at] = ["", 0];
  for (const { oldStart, oldEnd, text } of [...ours, ...theirs].sort(
    (a, b) => a.oldStart - b.oldStart || a.oldEnd - b.oldEnd,
  )) {
    result += lines.slice(at, oldStart).join("") + text;
    at = Math.max(at, oldEnd);
  }
  return result + lines.slice(at).join("");
}

/**
 * A diff joins a line that was only reformatted to an edit beside it, and this parts them again. Where lines or brackets
 * have moved from one part to another, keeping only some parts would lose them, so the block stays whole.
 */
function partsOf(block: Block, lines: string[], newLines: string[]): Block[] {
  const [was, now] = [lines.slice(block.oldStart, block.oldEnd), newLines.slice(block.newStart, block.newEnd)];
  const keyOf = (line: string): string => unformatted(line) || line.trim();
  const parts = diffBlocks(was.map(keyOf), now.map(keyOf));
  const sides = parts.map((part) => ({
    gone: was.slice(part.oldStart, part.oldEnd),
    come: now.slice(part.newStart, part.newEnd),
  }));
  const goneKeys = new Set(sides.flatMap(({ gone }) => gone.map(unformatted)).filter(Boolean));
  const hasMoves = sides.some(
    ({ gone, come }) => openBrackets(gone) !== openBrackets(come) || come.some((line) => goneKeys.has(keyOf(line))),
  );
  if (hasMoves) return [block];
  return parts.map((part) => ({
    oldStart: block.oldStart + part.oldStart,
    oldEnd: block.oldStart + part.oldEnd,
    newStart: block.newStart + part.newStart,
    newEnd: block.newStart + part.newEnd,
  }));
}

function openBrackets(lines: string[]): number {
  const text = lines.join("");
  return text.split("(").length - text.split(")").length;
}

function unformatted(text: string): string {
  return text.replace(/[\s"',;()]/g, "");
}
