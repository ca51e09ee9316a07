import { type Block, diffBlocks } from "./diff-blocks";
import { splitLines } from "./lines";

/**
 * A file went from `before` to `written`, and then something else made it `current`. This gives the text with our
 * change taken back and the other edits kept. An edit of the lines that we wrote goes with them, and so does one that
 * changes only spaces, quotes, commas, semicolons and round brackets, which is a formatter's.
 */
export function keepOtherEdits(before: string, written: string, current: string): string {
  const [oldLines, lines, newLines] = [splitLines(before), splitLines(written), splitLines(current)];
  const replacing = (block: Block, source: string[]): Block & { text: string } => ({
    ...block,
    text: source.slice(block.newStart, block.newEnd).join(""),
  });
  const ours = diffBlocks(lines, oldLines).map((block) => replacing(block, oldLines));
  const theirs = diffBlocks(lines, newLines)
    .map((block) => replacing(block, newLines))
    .filter(({ oldStart, oldEnd, text }) => unformatted(text) !== unformatted(lines.slice(oldStart, oldEnd).join("")))
    .filter(
      (block) =>
        block.oldStart === block.oldEnd ||
        !ours.some((own) => own.oldStart < block.oldEnd && block.oldStart < own.oldEnd),
    );

  let [result, at] = ["", 0];
  for (const { oldStart, oldEnd, text } of [...ours, ...theirs].sort(
    (a, b) => a.oldStart - b.oldStart || a.oldEnd - b.oldEnd,
  )) {
    result += lines.slice(at, oldStart).join("") + text;
    at = Math.max(at, oldEnd);
  }
  return result + lines.slice(at).join("");
}

function unformatted(text: string): string {
  return text.replace(/[\s"',;()]/g, "");
}
