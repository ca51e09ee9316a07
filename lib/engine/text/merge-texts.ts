import { type Block, diffBlocks } from "./diff-blocks";
import { indentOf, splitLines } from "./lines";

/** Lines `oldStart` up to `oldEnd` of the base give way to `lines`. */
type LineEdit = Pick<Block, "oldStart" | "oldEnd"> & { lines: string[] };

/** Across how many repeated lines an edit may have been meant for another place. */
const MAX_SLIDE = 10;

interface Merge {
  text: string;
  /** An edit of theirs was left out. */
  overlaps: boolean;
  /** Both sides added lines at one place. */
  sharesPlace: boolean;
  /** They added lines so near to some of ours that the order may be wrong. */
  isOrderGuessed: boolean;
}

/** A three-way merge by lines, or null if the two sides changed the same lines in different ways. */
export function mergeTexts(base: string, ours: string, theirs: string): string | null {
  const { text, overlaps, sharesPlace } = mergeLines(base, ours, theirs);
  return overlaps || sharesPlace ? null : text;
}

/** The base with all of our edits, and those of theirs that touch other lines, however small. */
export function mergeLines(base: string, ours: string, theirs: string): Merge {
  const ending = onlyEndingOf(theirs);
  // If they converted the file's line endings, our lines must follow, or the result would have both kinds.
  const isConverted = ending !== null && (onlyEndingOf(base) ?? ending) !== ending;
  const linesOf = (text: string): string[] => splitLines(isConverted ? text.replace(/\r?\n/g, ending) : text);
  const lines = linesOf(base);
  const own = editsBetween(lines, linesOf(ours));
  const touches = ({ oldStart, oldEnd }: LineEdit): boolean =>
    own.some((edit) => edit.oldStart < oldEnd && oldStart < edit.oldEnd);
  const keyOf = (edit: LineEdit): string => `${edit.oldStart} ${edit.oldEnd} ${edit.lines.join("")}`;
  const ownKeys = new Set(own.map(keyOf));
  const isOwn = (edit: LineEdit): boolean => ownKeys.has(keyOf(edit));
  const parts = editsBetween(lines, splitLines(theirs)).flatMap((edit) =>
    touches(edit) && !isOwn(edit) ? partsOf(edit, lines) : edit,
  );
  const others = parts.filter((edit) => !isOwn(edit));

  // A tool that sorts imports takes a line of ours from its place, and adds it at another. A rewritten line has not moved.
  const [overlapping, known] = [parts.filter(touches), new Set(lines)];
  const taken = overlapping.filter((edit) => edit.lines.every((line) => known.has(line)));
  const displaced = new Set(taken.flatMap(({ oldStart, oldEnd }) => lines.slice(oldStart, oldEnd)));
  const isMoved = (edit: LineEdit): boolean =>
    edit.oldStart === edit.oldEnd && edit.lines.every((line) => displaced.has(line) && /\w/.test(line));
  const apart = others.filter((edit) => !touches(edit) && !isMoved(edit));
  const added = apart.filter(({ oldStart, oldEnd }) => oldStart === oldEnd);
  const sharesPlace = added.some(({ oldEnd }) =>
    own.some((edit) => edit.oldStart === oldEnd && edit.oldEnd === oldEnd),
  );
  const isOrderGuessed = apart.some((edit) => growthOf(edit) > 0 && own.some((each) => adjoins(each, edit, lines)));

  const rewrites = others.filter(touches);
  const cut = own.map((edit) => cutFor(reindented(edit, rewrites, lines), added));
  // Of two edits at one place, the earlier in this list comes first.
  const edits = [...cut.map(([head]) => head), ...apart, ...cut.flatMap(([, ...tail]) => tail)];

  const merged: string[][] = [];
  let at = 0;
  for (const edit of edits.sort((a, b) => a.oldStart - b.oldStart || a.oldEnd - b.oldEnd)) {
    merged.push(lines.slice(at, edit.oldStart), edit.lines);
    at = edit.oldEnd;
  }
  const all = [...merged, lines.slice(at)].flat();
  // One side's last line, which has no ending, may no longer be the last.
  const text = all.map((line, index) =>
    index < all.length - 1 && !line.endsWith("\n") ? line + (ending ?? "\n") : line,
  );
  return { text: text.join(""), overlaps: apart.length < others.length, sharesPlace, isOrderGuessed };
}

/** Where they indented the lines that we replace anew, ours follow, or Python and YAML would no longer parse. */
function reindented(edit: LineEdit, theirs: LineEdit[], lines: string[]): LineEdit {
  const shifts = theirs
    .filter((part) => edit.oldStart <= part.oldStart && part.oldStart < edit.oldEnd && growthOf(part) === 0)
    .map((part) => ({ from: indentOf(lines[part.oldStart] ?? ""), to: indentOf(part.lines[0] ?? "") }))
    .sort((a, b) => b.from.length - a.from.length);
  const shifted = (line: string): string => {
    const shift = line.trim() && shifts.find(({ from }) => line.startsWith(from));
    return shift ? shift.to + line.slice(shift.from.length) : line;
  };
  return { ...edit, lines: edit.lines.map(shifted) };
}

function growthOf({ oldStart, oldEnd, lines }: LineEdit): number {
  return lines.length - (oldEnd - oldStart);
}

/** Whether our edit adds lines beside theirs. Where its lines repeat, as `}` does, a diff can't tell on which side. */
function adjoins(ours: LineEdit, theirs: LineEdit, lines: string[]): boolean {
  const [from, to] = [Math.min(ours.oldEnd, theirs.oldEnd), Math.max(ours.oldStart, theirs.oldStart)];
  if (growthOf(ours) === 0 || to - from > MAX_SLIDE) return false;
  const isRepeated = (line = ""): boolean => [...ours.lines, ...lines.slice(ours.oldStart, ours.oldEnd)].includes(line);
  if (from < to) return lines.slice(from, to).every(isRepeated);
  return growthOf(ours) > 0 || isRepeated(lines[ours.oldStart - 1]) || isRepeated(lines[ours.oldEnd]);
}

/** Lines that they added below our edit, and indented more than those that it adds, go on the block above: ours follow. */
function cutFor(edit: LineEdit, added: LineEdit[]): [LineEdit, ...LineEdit[]] {
  const depthOf = (lines: string[]): number => lines.find((line) => line.trim())?.search(/\S/) ?? Number.NaN;
  const below = added.find(({ oldStart }) => oldStart === edit.oldEnd);
  const replaced = edit.oldEnd - edit.oldStart;
  const tail = { oldStart: edit.oldEnd, oldEnd: edit.oldEnd, lines: edit.lines.slice(replaced) };
  const isCut = below && depthOf(below.lines) > depthOf(tail.lines);
  return isCut ? [{ ...edit, lines: edit.lines.slice(0, replaced) }, tail] : [edit];
}

function editsBetween(lines: string[], newLines: string[]): LineEdit[] {
  return diffBlocks(lines, newLines).map((block) => ({
    ...block,
    lines: newLines.slice(block.newStart, block.newEnd),
  }));
}

/**
 * A diff joins the edits of neighbouring lines into one, and this parts them again. It never cuts where a word or a
 * bracket has gone from one side of the cut to the other, as in a statement that was wrapped anew.
 */
function partsOf(edit: LineEdit, lines: string[]): LineEdit[] {
  const pairs = pairLines(lines.slice(edit.oldStart, edit.oldEnd), edit.lines, [Infinity, 1]);
  const lastLost = new Map(pairs.flatMap(({ gone, come }, index) => onlyIn(gone, come).map((word) => [word, index])));
  const lastGained = new Map(pairs.flatMap(({ gone, come }, index) => onlyIn(come, gone).map((word) => [word, index])));
  const parts: LineEdit[] = [];
  let part: LineEdit = { oldStart: edit.oldStart, oldEnd: edit.oldStart, lines: [] };
  let [brackets, tiedUpTo] = [0, 0];
  for (const [index, { gone, come }] of pairs.entries()) {
    part.oldEnd += gone.length;
    for (const line of come) part.lines.push(line);
    brackets += openBrackets(come) - openBrackets(gone);
    for (const word of onlyIn(gone, come)) tiedUpTo = Math.max(tiedUpTo, lastGained.get(word) ?? 0);
    for (const word of onlyIn(come, gone)) tiedUpTo = Math.max(tiedUpTo, lastLost.get(word) ?? 0);
    if ((brackets !== 0 || tiedUpTo > index) && index < pairs.length - 1) continue;
    if (lines.slice(part.oldStart, part.oldEnd).join("") !== part.lines.join("")) parts.push(part);
    part = { oldStart: part.oldEnd, oldEnd: part.oldEnd, lines: [] };
  }
  return parts;
}

/** Pairs the lines that have the same words; of the rest, those with the same first word; and then as many with as many. */
function pairLines(gone: string[], come: string[], wordCounts: number[]): { gone: string[]; come: string[] }[] {
  const pairs = (from: number, to: number, shift: number): ReturnType<typeof pairLines> =>
    gone.slice(from, to).map((line, index) => ({ gone: [line], come: [come[from + index + shift] ?? ""] }));
  const [count, ...looser] = wordCounts;
  if (count === undefined) return gone.length === come.length ? pairs(0, gone.length, 0) : [{ gone, come }];
  const keyOf = (line: string): string => tokensOf([line]).slice(0, count).join(" ") || line.trim();
  let at = 0;
  const parts = diffBlocks(gone.map(keyOf), come.map(keyOf)).flatMap(({ oldStart, oldEnd, newStart, newEnd }) => {
    const alike = pairs(at, oldStart, newStart - oldStart);
    at = oldEnd;
    return [...alike, ...pairLines(gone.slice(oldStart, oldEnd), come.slice(newStart, newEnd), looser)];
  });
  return [...parts, ...pairs(at, gone.length, come.length - gone.length)];
}

function onlyIn(lines: string[], others: string[]): string[] {
  const known = new Set(tokensOf(others));
  return tokensOf(lines).filter((word) => !known.has(word));
}

function tokensOf(lines: string[]): string[] {
  return lines.join("").match(/[\p{L}\p{N}_]+/gu) ?? [];
}

function openBrackets(lines: string[]): number {
  const text = lines.join("");
  return text.split(/[([{]/).length - text.split(/[)\]}]/).length;
}

/** Null for a text with no line ending, or with both kinds. */
function onlyEndingOf(text: string): string | null {
  const [first, other] = new Set(text.match(/\r?\n/g));
  return other === undefined ? (first ?? null) : null;
}
