import type { LineRange } from "../engine/failure";
import { definitionsIn } from "../run/context/definitions";
import { bm25TermWeight, type Ranking } from "./rank-files";
import { eachWord, wordOfName } from "./words";

interface Passage extends LineRange {
  text: string;
  /** The names that it defines, as words. */
  defines: number[];
}

const MIN_LINES = 8;
const MAX_LINES = 30;
/** What the note of the lines left out takes, between two passages. */
const GAP_CHARS = 40;
/** A function that runs over several passages matters in all of them. */
const NEIGHBOUR_SHARE = 0.25;
const DEFINITION_SHARE = 0.5;
/** The line that a stack trace gives outweighs any match of words. */
const FRAME_SHARE = 2;

/** The parts of a file that match a request best, in order and within `room` characters. `frames` are lines that it gives. */
export function bestPassages(
  path: string,
  text: string,
  ranking: Ranking,
  frames: number[],
  room: number,
): LineRange[] {
  const passages = passagesOf(path, text);
  const byText = textScores(passages, ranking.words);
  const own = passages.map(({ start, end, defines }, index) => {
    const asName = defines.reduce((most, name) => Math.max(most, ranking.names.get(name) ?? 0), 0);
    const hasFrame = frames.some((line) => start <= line && line <= end);
    return (byText[index] ?? 0) + DEFINITION_SHARE * asName + (hasFrame ? FRAME_SHARE : 0);
  });
  const scored = passages.map((passage, index) => ({
    passage,
    score: (own[index] ?? 0) + NEIGHBOUR_SHARE * ((own[index - 1] ?? 0) + (own[index + 1] ?? 0)),
  }));

  let left = room;
  const kept = new Set<Passage>();
  // Where only the file's path matches, its opening is shown.
  const matching = scored.filter(({ score }) => score > 0).sort((first, second) => second.score - first.score);
  for (const { passage } of matching.length > 0 ? matching : scored) {
    if (passage.text.length + GAP_CHARS > left) continue;
    kept.add(passage);
    left -= passage.text.length + GAP_CHARS;
  }
  const ranges: LineRange[] = [];
  for (const { start, end } of passages.filter((passage) => kept.has(passage))) {
    const last = ranges.at(-1);
    if (last?.end === start - 1) last.end = end;
    else ranges.push({ start, end });
  }
  return ranges;
}

/** Cuts a text before its definitions, with the comments that lead up to them, and else at blank lines. */
function passagesOf(path: string, text: string): Passage[] {
  const lines = text.replace(/\n$/, "").split("\n");
  const namesAt = new Map(definitionsIn(path, text).map(({ offset, name }) => [offset, wordOfName(name)]));
  const passages: Passage[] = [];
  let defines: number[] = [];
  let start = 0;
  let afterBlank = 0;
  let offset = 0;
  const cutBefore = (index: number): void => {
    passages.push({ start: start + 1, end: index, text: lines.slice(start, index).join("\n"), defines });
    [start, defines] = [index, []];
  };
  for (const [index, line] of lines.entries()) {
    const name = namesAt.get(offset);
    if (name !== undefined && afterBlank - start >= MIN_LINES) cutBefore(afterBlank);
    if (index - start >= MAX_LINES) cutBefore(afterBlank - start >= MAX_LINES / 2 ? afterBlank : index);
    if (name !== undefined) defines.push(name);
    if (line.trim() === "") afterBlank = index + 1;
    offset += line.length + 1;
  }
  cutBefore(lines.length);
  return passages;
}

/** From 0 to 1. A word that is all over the file says nothing of which part is meant. */
function textScores(passages: Passage[], words: Ranking["words"]): number[] {
  const spread = new Map<number, number>();
  const counts = passages.map(({ text }) => {
    const found = new Map<number, number>();
    eachWord(text, (word) => words.has(word) && found.set(word, (found.get(word) ?? 0) + 1));
    for (const word of found.keys()) spread.set(word, (spread.get(word) ?? 0) + 1);
    return found;
  });
  const meanChars = passages.reduce((sum, { text }) => sum + text.length, 1) / passages.length;
  const scores = counts.map((found, index) => {
    const length = (passages[index]?.text.length ?? 0) / meanChars;
    return [...found].reduce((sum, [word, count]) => {
      const idf = Math.log(1 + passages.length / (spread.get(word) ?? 1));
      return sum + (words.get(word) ?? 0) * idf * bm25TermWeight(count, length);
    }, 0);
  });
  const best = scores.reduce((most, score) => Math.max(most, score), 1e-9);
  return scores.map((score) => score / best);
}
