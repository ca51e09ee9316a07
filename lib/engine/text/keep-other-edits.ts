import { type Block, diffBlocks } from "./diff-blocks";
import { splitLines } from "./lines";

interface Run {
  start: number;
  end: number;
}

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
  const isEdit = (block: Block): boolean =>
    unformatted(replacing(block, newLines).text) !== unformatted(lines.slice(block.oldStart, block.oldEnd).join(""));
  const theirs = diffBlocks(lines, newLines)
    .filter(isEdit)
    .flatMap((block) => partsBeside(block, ours, lines, newLines))
    .filter(isEdit)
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

/** A diff joins the edits of neighbouring lines. This parts them again: what is left of a block beside our lines. */
function partsBeside(whole: Block, ours: Block[], lines: string[], newLines: string[]): Block[] {
  if (whole.oldStart === whole.oldEnd) return [whole];
  const parts: Block[] = [];
  let rest = whole;
  for (const own of ours.filter(({ oldStart, oldEnd }) => oldStart < whole.oldEnd && whole.oldStart < oldEnd)) {
    const [oldStart, oldEnd] = [Math.max(own.oldStart, rest.oldStart), Math.min(own.oldEnd, rest.oldEnd)];
    const shift = rest.newStart - rest.oldStart;
    const place = isLineForLine(rest, lines, newLines)
      ? { start: oldStart + shift, end: oldEnd + shift }
      : findFormatted(lines.slice(oldStart, oldEnd).join(""), rest, newLines);
    if (!place) return parts;
    parts.push({ ...rest, oldEnd: oldStart, newEnd: place.start });
    rest = { ...rest, oldStart: oldEnd, newStart: place.end };
  }
  return [...parts, rest];
}

/** The one run of a block's new lines that is `text`, reformatted. */
function findFormatted(text: string, block: Block, newLines: string[]): Run | null {
  const wanted = unformatted(text);
  const runs: Run[] = [];
  for (let start = block.newStart; wanted !== "" && start < block.newEnd && runs.length < 2; start += 1) {
    if (unformatted(newLines[start] ?? "") === "") continue;
    let [end, matched] = [start, 0];
    // A closing bracket on a line of its own adds nothing to the match, and belongs to the run all the same.
    for (; end < block.newEnd && wanted.startsWith(unformatted(newLines[end] ?? ""), matched); end += 1) {
      matched += unformatted(newLines[end] ?? "").length;
    }
    if (matched === wanted.length) runs.push({ start, end });
  }
  return runs.length === 1 ? (runs[0] ?? null) : null;
}

/** Whether each line of a block was edited where it stands, going by its first word. */
function isLineForLine({ oldStart, oldEnd, newStart, newEnd }: Block, lines: string[], newLines: string[]): boolean {
  const firstWords = (some: string[]): string => some.map((line) => /[\p{L}\p{N}_]+/u.exec(line)?.[0] ?? "").join(" ");
  const isAsLong = oldEnd - oldStart === newEnd - newStart;
  return isAsLong && firstWords(lines.slice(oldStart, oldEnd)) === firstWords(newLines.slice(newStart, newEnd));
}

function unformatted(text: string): string {
  return text.replace(/[\s"',;()]/g, "");
}
