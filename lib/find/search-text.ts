import picomatch from "picomatch";
import type { FileIndex } from "./file-index";
import { type FileSummary, textOf } from "./summarize-file";
import { mayHold } from "./trigrams";

export interface TextMatch {
  path: string;
  /** From 1. */
  line: number;
  /** The line, or the part of a long one that is around the match. */
  text: string;
}

export interface SearchResult {
  matches: TextMatch[];
  /** Whether there are more than `matches` holds. */
  truncated: boolean;
  total_matches: number;
  total_files: number;
  /** So many files match that counting stopped, and the totals are the least that there are. */
  stopped_early: boolean;
  /** The first of the files with matches that are not in `matches`. */
  more_files: string[];
  /** The first of the files that may hold the text, but can't be shown. */
  unsearched: { path: string; reason: string }[];
}

const MAX_MATCHES = 100;
const MAX_MORE_FILES = 100;
const MAX_UNSEARCHED = 20;
const MAX_COUNTED_FILES = 2000;
const MAX_LINE_CHARS = 240;
const MAX_GLOB_CHARS = 200;
/** Each star multiplies the work of a failing match, and the glob comes from a model. */
const MAX_GLOB_STARS = 5;

const UNSEARCHED: Partial<Record<FileSummary["kind"], string>> = {
  not_utf8: "it has a match, but is not UTF-8",
  too_large: "it is over 16 MiB",
  unreadable: "it can't be read",
};

/** Lines that hold a literal text, in all of an index's files. A glob with no slash matches names. */
export function searchText({ workspace, files }: FileIndex, query: string, glob?: string | null): SearchResult {
  const needle = query.replaceAll("\r\n", "\n");
  const found: SearchResult = {
    matches: [],
    truncated: false,
    total_matches: 0,
    total_files: 0,
    stopped_early: false,
    more_files: [],
    unsearched: [],
  };
  const isWanted = glob ? matcherOf(glob) : () => true;
  const isCandidate = mayHold(needle.split("\n"));
  for (const { path, summary } of needle === "" ? [] : files) {
    if (!summary || summary.kind === "binary" || summary.kind === "golden") continue;
    const isReadable = summary.trigrams.length > 0;
    if ((isReadable && !isCandidate(summary.trigrams)) || !isWanted(path)) continue;
    const text = isReadable ? textOf(workspace, path) : "";
    if (isReadable && !text.includes(needle)) continue;
    const reason = UNSEARCHED[summary.kind];
    if (reason) {
      if (found.unsearched.length < MAX_UNSEARCHED) found.unsearched.push({ path, reason });
      continue;
    }
    if (found.total_files === MAX_COUNTED_FILES) return { ...found, stopped_early: true };
    found.total_files += 1;
    for (const match of matchesIn(text, needle)) {
      found.total_matches += 1;
      if (found.total_matches <= MAX_MATCHES) found.matches.push({ path, ...match });
    }
    found.truncated = found.total_matches > MAX_MATCHES;
    if (found.truncated && found.more_files.length < MAX_MORE_FILES) found.more_files.push(path);
  }
  return found;
}

export function matcherOf(glob: string): (relative: string) => boolean {
  if (glob.length > MAX_GLOB_CHARS || (glob.match(/\*+/g) ?? []).length > MAX_GLOB_STARS) return () => false;
  // Parentheses are literal, as in `app/(shop)/`: picomatch would pass them on as a regular expression's group.
  const pattern =
    glob
      .replace(/^\.?\//, "")
      .replace(/[()]/g, "\\$&")
      .replace(/\/$/, "/**") || "**";
  const matches = picomatch(pattern, { dot: true, noextglob: true, basename: !glob.includes("/") });
  return (relative) => matches(relative);
}

function* matchesIn(text: string, needle: string): Generator<Omit<TextMatch, "path">> {
  let line = 1;
  let start = 0;
  for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, start)) {
    let end = text.indexOf("\n", start);
    for (; end >= 0 && end < at; end = text.indexOf("\n", start)) {
      start = end + 1;
      line += 1;
    }
    if (end < 0) end = text.length;
    const from = end - start > MAX_LINE_CHARS ? Math.max(start, at - MAX_LINE_CHARS / 4) : start;
    yield { line, text: text.slice(from, Math.min(end, from + MAX_LINE_CHARS)).toWellFormed() };
    start = end + 1;
    line += 1;
  }
}
