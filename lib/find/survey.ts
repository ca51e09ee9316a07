// What a request's first prompt should hold of a workspace: the files that it names, the best of the rest, and a map.

import type { LineRange } from "../engine/failure";
import { ALL_LINES, type Context, firstThatFit, mergeRanges } from "../run/context/context";
import { definitionsIn, topLevelNames } from "../run/context/definitions";
import { outlineRoom } from "../run/context/outline";
import { type FileView, pathsOf } from "./file-view";
import { type Mention, mentionsIn } from "./mentions";
import { bm25TermWeight, isNonSource, type Ranking, rankFiles } from "./rank-files";
import { eachWord, wordOfName } from "./words";

export interface SurveyOptions {
  request: string;
  /** The files that the user added by hand. */
  added: string[];
  /** The files that must not be found: the user dropped them, or the prompt has them anyway. */
  passed_over: string[];
  /** The most files to find, the characters for all of them, and for one. */
  max_files: number;
  max_chars: number;
  max_file_chars: number;
}

interface Survey {
  named: Mention[];
  /** The best first. One with no passages goes whole. */
  found: { path: string; passages?: LineRange[] }[];
  map: NonNullable<Context["map"]>;
}

/** A file that scores less than this share of the best one only shares common words with the request. */
const LEAST_SCORE = 0.2;
/** A vague request gets few picks: about three for each rare word in it, or more if they are short. */
const CHARS_A_WORD = 7500;
const USUAL_PICK_CHARS = 2500;
const MIN_REPORT_LINES = 5;
/** The first file gets the most room: the nth gets 1/n to this power of it. */
const ROOM_DECAY = 0.8;
const HEADING_CHARS = 120;
/** Room for one passage, and a short outline. */
const MIN_FILE_CHARS = 1700;
const MAX_MAP_CHARS = 6000;
/** The rest of the map is bare paths, which show how the project is laid out. */
const MAX_RANKED_MAP_CHARS = 4200;
const MAX_SYMBOL_CHARS = 140;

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

export function survey(view: FileView, options: SurveyOptions): Survey {
  const paths = pathsOf(view);
  const mentions = mentionsIn(view.workspace, options.request, paths);
  // Sent whole, the files of one stack trace would fill the budget. They go as picks, unless picking is off.
  const traced = new Set(mentions.flatMap(({ path, isNamed, isFrame }) => (isNamed && isFrame ? path : [])));
  const named = mentions.filter(
    ({ path, isNamed, isFrame }) => isNamed && (!isFrame || (options.max_files === 0 && paths.includes(path))),
  );
  const ranking = rankFiles(view.files, options.request, mentions);

  const own = [...options.added, ...named.map(({ path }) => path)];
  // A report that mentions a test or an example has not said where the fix belongs.
  const isReport = options.request.split("\n").length >= MIN_REPORT_LINES;
  const share = options.added.length > 0 || named.some(({ path }) => !(isReport && isNonSource(path))) ? 0.5 : 1;
  const dropped = new Set(options.passed_over);
  const least = (ranking.files[0]?.score ?? 0) * LEAST_SCORE;
  const places = Math.ceil(options.max_files * share);
  const others = ranking.files.filter(({ path }) => !/(^|\/)(AGENTS|CLAUDE)\.md$/.test(path) && !own.includes(path));
  // A trace's files are sure of half of the places, and the rest go by rank.
  const sure = others.filter(({ path }) => traced.has(path)).slice(0, Math.ceil(places / 2));
  const ranked = others.filter((file) => !sure.includes(file) && (file.score >= least || traced.has(file.path)));
  const warranted = Math.max(ranking.strength * CHARS_A_WORD, (sure.length + 1) * USUAL_PICK_CHARS);
  const picks = [...sure, ...ranked.slice(0, places - sure.length)];
  const likeliest = firstThatFit(picks, warranted, ({ path }) => Math.min(view.textOf(path).length, USUAL_PICK_CHARS));
  // A dropped file leaves its place empty. Another that moved up would be sent without the user having seen it.
  const best = likeliest.sort((first, second) => second.score - first.score).filter(({ path }) => !dropped.has(path));

  let left = Math.min(options.max_chars * share, 2 * warranted);
  const weights = best.map((_, place) => (place + 1) ** -ROOM_DECAY);
  const found = best.flatMap(({ path }, place): Survey["found"] => {
    const part = (weights[place] ?? 0) / weights.slice(place).reduce((sum, weight) => sum + weight);
    const room = Math.min(Math.max(left * part, MIN_FILE_CHARS), options.max_file_chars);
    const text = view.textOf(path);
    left -= Math.min(text.length, room) + HEADING_CHARS;
    if (text.length <= room) return [{ path }];
    const frames = mentions.flatMap((mention) => (mention.path === path && mention.line) || []);
    const passages = bestPassages(path, text, ranking, frames, room - outlineRoom(room));
    // Its lines are too long to show, as in minified code. The map still has it.
    return passages.length > 0 ? [{ path, passages }] : [];
  });
  return { named, found, map: mapOf(view, paths, ranking) };
}

function mapOf(view: FileView, all: string[], ranking: Ranking): Survey["map"] {
  const symbols = new Map<string, string[]>();
  let used = 0;
  const add = (path: string, names: string[]): void => {
    symbols.set(path, names);
    used += [path, ...names].join(", ").length + 1;
  };
  const described = (path: string): string[] => symbolsOf(path, view.textOf(path), ranking);

  for (const { path } of ranking.files) {
    if (used > MAX_RANKED_MAP_CHARS) break;
    add(path, described(path));
  }
  // Source before tests and manuals, and then the shallowest, as they say most about a project.
  const inFolder = new Map<string, number>();
  const mapRankOf = (path: string): number => {
    const depth = path.split("/").length;
    if (!isNonSource(path) && path[0] !== ".") return depth;
    // A few entries of a changelog say as much as fifty.
    const folder = path.slice(0, path.lastIndexOf("/") + 1);
    const before = inFolder.get(folder) ?? 0;
    inFolder.set(folder, before + 1);
    return depth + 3 + before;
  };
  const rest = all
    .filter((path) => !symbols.has(path))
    .map((path) => ({ path, rank: mapRankOf(path) }))
    .sort((first, second) => first.rank - second.rank);
  for (const { path } of rest) {
    if (used + path.length >= MAX_MAP_CHARS) break;
    add(path, used < MAX_RANKED_MAP_CHARS / 2 ? described(path) : []);
  }
  return {
    paths: [...symbols.keys()],
    symbols: Object.fromEntries([...symbols].filter(([, names]) => names.length > 0)),
    truncated: symbols.size < all.length,
    total: all.length,
  };
}

/** As many of a file's top-level names as fit on a line, those that share words with the request first. */
function symbolsOf(path: string, text: string, { words }: Ranking): string[] {
  const scored = topLevelNames(definitionsIn(path, text)).map((name) => {
    // Where nothing matches, classes and functions say more than constants and private names.
    let score = /^_|^[A-Z\d_]+$/.test(name) ? -0.5 : 0;
    eachWord(name, (word) => {
      score += words.get(word) ?? 0;
    });
    return { name, score };
  });
  const names = scored.sort((first, second) => second.score - first.score).map(({ name }) => name);
  return firstThatFit(names, MAX_SYMBOL_CHARS, (name) => name.length + 2);
}

/** The parts of a file that match a request best, in order and within `room` characters. `frames` are lines that it gives. */
function bestPassages(path: string, text: string, ranking: Ranking, frames: number[], room: number): LineRange[] {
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
  const kept: Passage[] = [];
  // Where only the file's path matches, its opening is shown.
  const matching = scored.filter(({ score }) => score > 0).sort((first, second) => second.score - first.score);
  for (const { passage } of matching.length > 0 ? matching : scored) {
    if (passage.text.length + GAP_CHARS > left) continue;
    kept.push(passage);
    left -= passage.text.length + GAP_CHARS;
  }
  return mergeRanges(kept, ALL_LINES.end);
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
