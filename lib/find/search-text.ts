import picomatch from "picomatch";
import { normalizePath } from "../protocol/paths";
import { whyLeftOut, withholdSecrets } from "../secrets/gate";
import type { FileView } from "./file-view";
import { type FileSummary, mayHold } from "./summarize-file";

export interface SearchResult {
  /** The first of the files that hold the text. */
  paths: string[];
  /** The number of lines on which a match starts. */
  total_matches: number;
  total_files: number;
  /** So many files match that counting stopped, and the totals are the least that there are. */
  stopped_early: boolean;
  /** The first of the files that may hold the text, but can't be shown. */
  unsearched: { path: string; reason: string }[];
  /** The files whose path holds the text, in any letter case. */
  matching_paths: string[];
  /** What no search looks at, as a view lists it. */
  skipped: string[];
}

const MAX_PATHS = 100;
const MAX_UNSEARCHED = 20;
const MAX_COUNTED_FILES = 2000;
const MAX_GLOB_CHARS = 200;
/** Each star multiplies the work of a failing match, and the glob comes from a model. */
const MAX_GLOB_STARS = 5;

const UNSEARCHED: Partial<Record<FileSummary["kind"], string>> = {
  not_utf8: "it has a match, but is not UTF-8",
  too_large: "it is over 16 MiB",
  unreadable: "it can't be read",
};

/** Which of a view's files hold a literal text. A glob with no slash matches names. */
export function searchText({ files, skipped, textOf }: FileView, query: string, glob?: string | null): SearchResult {
  const needle = query.replaceAll("\r\n", "\n");
  const isWanted = glob ? matcherOf(glob) : () => true;
  const lowered = needle.toLowerCase();
  const found: SearchResult = {
    paths: [],
    total_matches: 0,
    total_files: 0,
    stopped_early: false,
    unsearched: [],
    matching_paths: files.flatMap(({ path }) =>
      needle && path.toLowerCase().includes(lowered) && isWanted(path) ? path : [],
    ),
    skipped,
  };
  const isCandidate = mayHold(needle.split("\n"));
  for (const { path, summary } of needle === "" ? [] : files) {
    if (summary?.kind === "binary") continue;
    const isReadable = summary?.trigrams.length !== 0;
    if ((summary && isReadable && !isCandidate(summary.trigrams)) || !isWanted(path)) continue;
    const whole = isReadable ? textOf(path) : "";
    if (isReadable && (!whole.includes(needle) || whole.includes("\0"))) continue;
    const reason = summary && UNSEARCHED[summary.kind];
    if (reason) {
      if (found.unsearched.length < MAX_UNSEARCHED) found.unsearched.push({ path, reason });
      continue;
    }
    if (found.total_files === MAX_COUNTED_FILES) return { ...found, stopped_early: true };
    // To list a file for a match in a secret would confirm a guess at it. Files that are only counted are spared the scan.
    const isListed = found.paths.length < MAX_PATHS;
    const matches = countMatchingLines(isListed ? withoutSecretLines(path, whole) : whole, needle);
    if (matches === 0) continue;
    found.total_files += 1;
    found.total_matches += matches;
    if (isListed) found.paths.push(path);
  }
  return found;
}

function withoutSecretLines(path: string, text: string): string {
  const sendable = withholdSecrets(text, { path });
  return sendable === text ? text : sendable.replace(/^.*$/gm, (line) => (whyLeftOut(line) ? "" : line));
}

/** The part of a glob before its first wildcard: `node_modules/x` of `node_modules/x/**`. */
export function globBase(glob: string): string {
  const base = normalizePath(picomatch.scan(glob.slice(0, MAX_GLOB_CHARS).replace(/^\.?\//, "")).base);
  return base.ok ? base.value : "";
}

/** A glob with no wildcard also stands for all in the folder of that name. */
export function matcherOf(glob: string): (relative: string) => boolean {
  if (glob.length > MAX_GLOB_CHARS || (glob.match(/\*+/g) ?? []).length > MAX_GLOB_STARS) return () => false;
  // Parentheses are literal, as in `app/(shop)/`: picomatch would pass them on as a regular expression's group.
  const pattern =
    glob
      .replace(/^\.?\//, "")
      .replace(/[()]/g, "\\$&")
      .replace(/\/$/, "/**") || "**";
  const matches = picomatch(pattern, { dot: true, noextglob: true, basename: !glob.includes("/") });
  return (relative) => matches(relative) || relative.startsWith(`${pattern}/`);
}

function countMatchingLines(text: string, needle: string): number {
  let count = 0;
  for (let at = text.indexOf(needle); at >= 0; count += 1) {
    const end = text.indexOf("\n", at);
    at = end < 0 ? -1 : text.indexOf(needle, end + 1);
  }
  return count;
}
