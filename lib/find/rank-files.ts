// Which files a request is about: BM25 over their text and their paths, and more for defining a name that it uses or
// standing in its stack trace.
import type { FileView } from "./file-view";
import type { Mention } from "./mentions";
import { COUNT_BITS, type Field, MAX_COUNT, termOf } from "./summarize-file";
import { eachWord, wordOfName } from "./words";

export interface Ranking {
  /** Those that match at all, the best first. */
  files: { path: string; score: number }[];
  /** How much the request says: 1 for each word that just one file has, and less for a commoner one. */
  strength: number;
  /** What each of the request's words is worth, by how rare it is in the workspace. */
  words: Map<number, number>;
  /** The names in the request, with how surely each is code. */
  names: Map<number, number>;
}

const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.6;
/** A module of many times the mean length would else lose to every small file that calls it. */
const MAX_LENGTH = 6;
const SHARES: Record<Field | "mention", number> = {
  text: 1,
  path: 0.4,
  definition: 0.75,
  mention: 0.5,
};
const PLAIN_WORD_AS_NAME = 0.15;
/** A report's first line is its title, which says more than a line of its log. */
const TITLE_WEIGHT = 2;
/** Tests, manuals and copies repeat the words of the code that they are about. */
const NON_SOURCE_WEIGHT = 0.4;
const NON_SOURCE = new RegExp(
  [
    "(^|/)(\\.[^/]+|\\w+_tests|_*tests?_*|testing|testdata|specs?|e2e|fixtures?|__snapshots__|bench(es|marks?)?)/",
    "(^|/)(docs?|examples?|samples?|changelogs?|vendor|third_party|node_modules|dist|locales?)/",
    "(^|/)(test_[^/]*|change(s|log)[^/]*|history|news|authors|licen[sc]e)$",
    "[._-](tests?|spec|min|\\d+\\.\\d+\\.\\d+)\\.\\w+$",
    "\\.(md|mdx|rst|txt|adoc|po|svg|map|snap|csv)$",
  ].join("|"),
  "i",
);
/** Rare in code, so they would pick the files that hold the most prose, such as templates for bug reports. */
const STOP_WORDS = new Set<number>();
eachWord(
  "the an and or but to of in on at for with from is are was be been it its this that these there we you me my our " +
    "do does did has have can could should would will so too very just please why how what which when some fix make",
  (word) => STOP_WORDS.add(word),
);
const IDENTIFIER = /[\p{L}_$][\p{L}\p{N}_$]{1,80}/gu;
const FILTER_MASK = 2 ** 20 - 1;

/** Whether a path is a test, a manual, an example or vendored code. */
export function isNonSource(path: string): boolean {
  return NON_SOURCE.test(path) || /Tests?\.\w+$/.test(path);
}

export function rankFiles(indexed: FileView["files"], request: string, mentions: Mention[]): Ranking {
  const files = indexed.flatMap(({ path, summary }) => (summary?.kind === "text" ? [{ path, ...summary }] : []));
  const text = request.normalize("NFC");
  const words = weightedTerms(text);
  const names = weightedIdentifiers(text);
  const postings = postingsOf(files, [
    ...[...words.keys()].flatMap((word) => [termOf(word, "text"), termOf(word, "path")]),
    ...[...names.keys()].map((name) => termOf(name, "definition")),
  ]);
  const postingsIn = (field: Field, word: number): number[] => postings.get(termOf(word, field)) ?? [];
  const idf = (posted: number[]): number => Math.log(1 + (files.length - posted.length + 0.5) / (posted.length + 0.5));
  const meanWords = files.reduce((sum, file) => sum + file.words, 1) / files.length;

  const scores = new Float64Array(files.length);
  /** Adds one kind of evidence, scaled so that the best file has that kind's whole share. */
  const add = (field: Field, asked: Map<number, number>, worth: (posted: number[], entry: number) => number): void => {
    const gained = new Float64Array(files.length);
    for (const [word, weight] of asked) {
      const posted = postingsIn(field, word);
      for (const entry of posted)
        gained[entry >>> COUNT_BITS] = (gained[entry >>> COUNT_BITS] ?? 0) + weight * worth(posted, entry);
    }
    // One plain word that happens to be a function's name is weak evidence, even if there is no other.
    const best = gained.reduce((most, each) => Math.max(most, each), field === "definition" ? 1 : 1e-9);
    for (const [index, each] of gained.entries()) scores[index] = (scores[index] ?? 0) + (SHARES[field] * each) / best;
  };
  const lengthOf = (entry: number): number => (files[entry >>> COUNT_BITS]?.words ?? 0) / meanWords;
  add("text", words, (posted, entry) => idf(posted) * bm25TermWeight(entry & MAX_COUNT, lengthOf(entry)));
  // `set` and `not` are rare in paths, but say little in a request.
  const rarityOf = (word: number): number => Math.sqrt(idf(postingsIn("text", word)));
  add("path", new Map([...words].map(([word, weight]) => [word, weight * rarityOf(word)])), idf);
  add("definition", names, (posted) => 1 / posted.length);

  const mentioned = new Map<string, number>();
  for (const { path, candidates } of mentions) mentioned.set(path, Math.max(mentioned.get(path) ?? 0, 1 / candidates));
  const ranked = files.flatMap(({ path }, index) => {
    const score = (scores[index] ?? 0) + SHARES.mention * (mentioned.get(path) ?? 0);
    return score > 0 ? [{ path, score: isNonSource(path) ? score * NON_SOURCE_WEIGHT : score }] : [];
  });
  const matching = [...words.keys()].map((word) => postingsIn("text", word)).filter((posted) => posted.length > 0);
  return {
    strength: matching.reduce((sum, posted) => sum + idf(posted), 0) / idf([0]),
    files: ranked.sort((first, second) => second.score - first.score),
    words: new Map([...words].map(([word, weight]) => [word, weight * idf(postingsIn("text", word))])),
    names,
  };
}

/** BM25's worth of a word that stands `count` times in a text of this length, against the mean. */
export function bm25TermWeight(count: number, length: number): number {
  const norm = 1 - LENGTH_WEIGHT + LENGTH_WEIGHT * Math.min(length, MAX_LENGTH);
  return (count * (SATURATION + 1)) / (count + SATURATION * norm);
}

/** A word that a log repeats fifty times is not worth fifty times as much. */
function weightedTerms(request: string): Map<number, number> {
  const counts = new Map<number, number>();
  const count = (word: number, weight: number): void => void counts.set(word, (counts.get(word) ?? 0) + weight);
  const [title = ""] = request.trimStart().split("\n", 1);
  eachWord(request, (word) => count(word, 1));
  eachWord(title, (word) => count(word, TITLE_WEIGHT - 1));
  // "File picker" and `--file-picker` are `filePicker` in code.
  for (const [, first, second] of request.matchAll(/(?<!\p{L})(\p{L}{2,30})[ -](?=(\p{L}{2,30}))/gu)) {
    count(wordOfName(`${first}${second}`), 0.5);
  }
  for (const word of STOP_WORDS) counts.delete(word);
  return new Map([...counts].map(([word, total]) => [word, total > 1 ? total ** 0.7 : total]));
}

function weightedIdentifiers(request: string): Map<number, number> {
  const names = new Map<number, number>();
  for (const { 0: name, index } of request.matchAll(IDENTIFIER)) {
    const around = `${request[index - 1] ?? " "}${request[index + name.length] ?? " "}`;
    const isCode = /_|.\p{Lu}/u.test(name) || /^[`.:]|[`(]$/.test(around);
    const word = wordOfName(name);
    names.set(word, Math.max(names.get(word) ?? 0, isCode ? 1 : PLAIN_WORD_AS_NAME));
  }
  return names;
}

/** For each term, the files that have it: a file's place in the upper bits, and its count in the lower. */
function postingsOf(files: { terms: Uint32Array }[], terms: number[]): Map<number, number[]> {
  const postings = new Map(terms.map((term): [number, number[]] => [term, []]));
  // Nearly all of a workspace's terms are not asked for, and this table says so faster than the map.
  const mayBeAsked = new Uint8Array(FILTER_MASK + 1);
  for (const term of terms) mayBeAsked[term & FILTER_MASK] = 1;
  for (const [index, file] of files.entries()) {
    for (let at = 0; at < file.terms.length; at += 1) {
      const entry = file.terms[at] ?? 0;
      const term = entry >>> COUNT_BITS;
      if (mayBeAsked[term & FILTER_MASK]) postings.get(term)?.push((index << COUNT_BITS) | (entry & MAX_COUNT));
    }
  }
  return postings;
}
