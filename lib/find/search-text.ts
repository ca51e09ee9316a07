import picomatch from "picomatch";
import { counted } from "../engine/text/lines";
import { normalizePath } from "../protocol/paths";
import type { Matches } from "../run/context/answer-requests";
import { whyLeftOut, withholdSecrets } from "../secrets/gate";
import { describeSkipped, firstOf } from "./describe-paths";
import type { FileView } from "./file-view";
import { type FileSummary, mayHold } from "./summarize-file";

/** With `stopped_early`, so many files match that counting stopped, and the total is the least that there is. */
type SearchResult = Matches & { total_files: number; stopped_early: boolean };

const MAX_PATHS = 100;
const MAX_MATCHING_PATHS = 30;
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
  const paths: string[] = [];
  const unsearched: string[] = [];
  let [total_lines, total_files] = [0, 0];
  let stopped_early = false;
  const isCandidate = mayHold(needle.split("\n"));
  for (const { path, summary } of needle === "" ? [] : files) {
    if (summary?.kind === "binary") continue;
    const isReadable = summary?.trigrams.length !== 0;
    if ((summary && isReadable && !isCandidate(summary.trigrams)) || !isWanted(path)) continue;
    const whole = isReadable ? textOf(path) : "";
    if (isReadable && (!whole.includes(needle) || whole.includes("\0"))) continue;
    const reason = summary && UNSEARCHED[summary.kind];
    if (reason) {
      unsearched.push(`${path} was not searched: ${reason}.`);
      continue;
    }
    stopped_early = total_files === MAX_COUNTED_FILES;
    if (stopped_early) break;
    // To list a file for a match in a secret would confirm a guess at it. Files that are only counted are spared the scan.
    const isListed = paths.length < MAX_PATHS;
    const matches = countMatchingLines(isListed ? withoutSecretLines(path, whole) : whole, needle);
    if (matches === 0) continue;
    total_files += 1;
    total_lines += matches;
    if (isListed) paths.push(path);
  }

  const lowered = needle.toLowerCase();
  const named = files
    .flatMap(({ path }) => (needle && path.toLowerCase().includes(lowered) ? path : []))
    .filter(isWanted);
  const totals = `${counted(total_lines, "matching line")} in ${counted(total_files, "file")}.`;
  const remarks = [
    paths.length > 0 && (stopped_early ? `At least ${totals}` : totals),
    paths.length < total_files && `Only ${paths.length} files are listed; search again with a glob for the others.`,
    named.length > 0 && `Paths that match: ${firstOf(named, MAX_MATCHING_PATHS)}`,
    ...unsearched.slice(0, MAX_UNSEARCHED),
    `Not searched: ${[...describeSkipped(skipped), "binary files, and lines that hold secrets"].join(", ")}.`,
  ];
  return { paths, remarks: remarks.filter((remark) => remark !== false), total_files, stopped_early };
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
