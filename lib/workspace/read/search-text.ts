import { isUtf8 } from "node:buffer";
import path from "node:path";
import picomatch from "picomatch";
import { MAX_FILE_BYTES } from "../../protocol/limits";
import { readIfRegular } from "../../system/read-regular-file";
import type { Workspace } from "../workspace";
import { listFiles } from "./list-files";

interface TextMatch {
  path: string;
  /** From 1. */
  line: number;
  /** The line, or the part of a long one that is around the match. */
  text: string;
}

const MAX_MATCHES = 100;
const MAX_SEARCHED_FILES = 50_000;
const MAX_SEARCHED_BYTES = 256 * 1024 * 1024;
const MAX_LINE_CHARS = 240;
const MAX_GLOB_CHARS = 200;
/** Each star multiplies the work of a failing match, and the glob comes from a model. */
const MAX_GLOB_STARS = 5;

/** Lines that hold a literal text, in the UTF-8 files that `listFiles` gives. A glob with no slash matches names. */
export function searchText(
  workspace: Workspace,
  query: string,
  glob?: string | null,
): { matches: TextMatch[]; truncated: boolean } {
  const needle = query.replaceAll("\r\n", "\n");
  const matches: TextMatch[] = [];
  if (needle === "") return { matches, truncated: false };
  const [firstLine = ""] = needle.split("\n");
  const files = listFiles(workspace, MAX_SEARCHED_FILES, glob ? matcherOf(glob) : undefined);
  let searched = 0;
  for (const relative of files.paths) {
    if (searched > MAX_SEARCHED_BYTES) return { matches, truncated: true };
    const bytes = readIfRegular(path.join(workspace.root, relative), MAX_FILE_BYTES);
    searched += bytes?.length ?? 0;
    if (!bytes?.includes(firstLine) || bytes.includes(0) || !isUtf8(bytes)) continue;
    for (const match of matchesIn(new TextDecoder().decode(bytes).replaceAll("\r\n", "\n"), needle)) {
      if (matches.length === MAX_MATCHES) return { matches, truncated: true };
      matches.push({ path: relative, ...match });
    }
  }
  return { matches, truncated: files.truncated };
}

function matcherOf(glob: string): (relative: string) => boolean {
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
