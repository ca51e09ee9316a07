import { diffBlocks } from "./diff-blocks";
import { splitLines } from "./lines";
import { commonEnds } from "./similarity";

const CONTEXT_LINES = 2;
const CONTEXT_CHARACTERS = 30;
const MAX_AGREED_CHARACTERS = 160;
const MAX_GAP = 24;
const WORD_OR_CHARACTER = /[\p{L}\p{N}_]+|./gsu;

export interface Piece {
  text: string;
  differs: boolean;
  /** For an empty piece: the columns that the other side takes up here, so that the two stay in step. */
  gap?: number;
  /** For an empty piece: how many characters that agree are left out here. */
  folded?: number;
}

/** A line that only the model wrote, only the file has, or both agree on. `line` counts the file's lines from 0. */
export type Row = { side: "sent" | "real" | "both"; line: number | null; pieces: Piece[] } | { folded: number };

/** Sets two texts line against line, down to the characters that differ. Long agreement is folded. */
export function compareTexts(sent: string, real: string): Row[] {
  const [sentLines, realLines] = [splitLines(sent), splitLines(real)];
  const rows: Row[] = [];
  let agreedFrom = 0;
  for (const block of diffBlocks(sentLines, realLines)) {
    rows.push(...agreedRows(realLines, agreedFrom, block.newStart));
    const sides = [sentLines.slice(block.oldStart, block.oldEnd), realLines.slice(block.newStart, block.newEnd)];
    rows.push(...differingRows(sides[0] ?? [], sides[1] ?? [], block.newStart));
    agreedFrom = block.newEnd;
  }
  return [...rows, ...agreedRows(realLines, agreedFrom, realLines.length)];
}

function agreedRows(lines: string[], from: number, to: number): Row[] {
  const rows = lines
    .slice(from, to)
    .map((text, index): Row => ({ side: "both", line: from + index, pieces: agreedPieces(text) }));
  const folded = rows.length - 2 * CONTEXT_LINES;
  return folded > 1 ? rows.toSpliced(CONTEXT_LINES, folded, { folded }) : rows;
}

/** In a long line, what differs would otherwise be lost among what does not. */
function agreedPieces(text: string): Piece[] {
  const characters = [...text];
  if (characters.length <= MAX_AGREED_CHARACTERS) return [{ text, differs: false }];
  return [
    { text: characters.slice(0, CONTEXT_CHARACTERS).join(""), differs: false },
    { text: "", differs: false, folded: characters.length - 2 * CONTEXT_CHARACTERS },
    { text: characters.slice(-CONTEXT_CHARACTERS).join(""), differs: false },
  ];
}

/** Equal numbers of lines are taken in pairs, so that each stands right above the one that it should be. */
function differingRows(sent: string[], real: string[], firstLine: number): Row[] {
  if (sent.length === real.length && sent.length > 1) {
    return sent.flatMap((line, index) => differingRows([line], real.slice(index, index + 1), firstLine + index));
  }
  const wordsIn = (lines: string[]): string[] => lines.join("").match(WORD_OR_CHARACTER) ?? [];
  const [sentPieces, realPieces] = piecesOf(wordsIn(sent), wordsIn(real));
  return [
    ...byLine(sentPieces).map((pieces): Row => ({ side: "sent", line: null, pieces })),
    ...byLine(realPieces).map((pieces, index): Row => ({ side: "real", line: firstLine + index, pieces })),
  ];
}

/** Words are matched first, since letters match by chance; then each change is narrowed to its characters. */
function piecesOf(sent: string[], real: string[]): [Piece[], Piece[]] {
  const pieces: [Piece[], Piece[]] = [[], []];
  const agree = (texts: string[]): void => {
    for (const side of pieces) side.push({ text: texts.join(""), differs: false });
  };
  const isOneLine = [sent, real].every((words) => words.length > 0 && !words.slice(0, -1).includes("\n"));
  let agreedFrom = 0;
  for (const { oldStart, oldEnd, newStart, newEnd } of diffBlocks(sent, real)) {
    const [ours, theirs] = [[...sent.slice(oldStart, oldEnd).join("")], [...real.slice(newStart, newEnd).join("")]];
    const [head, tail] = commonEnds(ours, theirs);
    agree([...sent.slice(agreedFrom, oldStart), ...ours.slice(0, head)]);
    pieces[0].push({ text: ours.slice(head, ours.length - tail).join(""), differs: true });
    pieces[1].push({ text: theirs.slice(head, theirs.length - tail).join(""), differs: true });
    const gap = Math.abs(ours.length - theirs.length);
    if (isOneLine && gap > 0 && gap <= MAX_GAP) {
      pieces[ours.length < theirs.length ? 0 : 1].push({ text: "", differs: false, gap });
    }
    agree(ours.slice(ours.length - tail));
    agreedFrom = oldEnd;
  }
  agree(sent.slice(agreedFrom));
  return pieces;
}

function byLine(pieces: Piece[]): Piece[][] {
  const lines: Piece[][] = [[]];
  for (const piece of pieces) {
    const { text, differs } = piece;
    if (piece.gap) lines.at(-1)?.push(piece);
    for (const part of splitLines(text)) {
      lines.at(-1)?.push(...(differs ? [{ text: part, differs }] : agreedPieces(part)));
      if (part.endsWith("\n")) lines.push([]);
    }
  }
  return lines.filter((line) => line.some(({ text }) => text !== ""));
}
