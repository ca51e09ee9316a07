// For "Add files": the files whose path, symbols or text hold what the user has typed.
import { setTimeout as sleep } from "node:timers/promises";
import { definitionsIn } from "../run/context/definitions";
import type { FileIndex } from "./file-index";
import { pathsOf } from "./file-view";
import { COUNT_BITS, mayHold, termOf, textOf } from "./summarize-file";
import { wordOfName } from "./words";

export interface Suggestions {
  /** The likeliest first. */
  paths: string[];
  /** For each that was not found by its path: the symbol, or the line, that matches. */
  reasons: Record<string, string>;
  has_more: boolean;
  /** Set while the workspace is read for the first time, when the answer may lack files. */
  indexing: { done: number; total: number } | null;
}

const MAX_SUGGESTIONS = 50;
/** Files that only match by path must leave room for the one that defines the name. */
const MAX_BEFORE_CONTENT = 40;
const MIN_CONTENT_QUERY = 3;
const MAX_REASON_CHARS = 120;
/** A keystroke does not wait for a whole pass over a huge workspace, nor read all of it. */
const FRESHNESS_WAIT_MS = 250;
const MAX_READ_FILES = 2000;

const fold = (text: string): string => text.normalize("NFC").toLowerCase();

export async function suggestFiles(index: FileIndex, query: string): Promise<Suggestions> {
  await Promise.race([index.refresh(), sleep(FRESHNESS_WAIT_MS)]);
  const { files, isBuilt } = index;
  const byPath = matchingPaths(pathsOf(index), query);
  const { reasons, isComplete } = matchingTexts(index, query.trim(), new Set(byPath));
  const all = [...byPath.slice(0, MAX_BEFORE_CONTENT), ...reasons.keys(), ...byPath.slice(MAX_BEFORE_CONTENT)];
  return {
    paths: all.slice(0, MAX_SUGGESTIONS),
    reasons: Object.fromEntries([...reasons].slice(0, MAX_SUGGESTIONS)),
    has_more: all.length > MAX_SUGGESTIONS || !isComplete,
    indexing: isBuilt ? null : { done: files.filter(({ summary }) => summary).length, total: files.length },
  };
}

/** The paths that hold every word: a name that starts with the last, then one that holds it, and the shallowest first. */
function matchingPaths(paths: string[], query: string): string[] {
  const words = fold(query).replaceAll("\\", "/").split(/\s+/).filter(Boolean);
  const last = words.at(-1)?.replace(/^.*\//, "") ?? "";
  return paths
    .flatMap((path) => {
      const folded = fold(path);
      if (!words.every((word) => folded.includes(word))) return [];
      const segments = folded.split("/");
      const at = segments.at(-1)?.indexOf(last) ?? -1;
      return [{ path, rank: (at === -1 ? 2 : Math.min(at, 1)) * 1000 + segments.length }];
    })
    .sort((first, second) => first.rank - second.rank)
    .map(({ path }) => path);
}

/** The files that define the very name, then those with a symbol that holds it, then those whose text does. */
function matchingTexts(
  { workspace, files }: FileIndex,
  query: string,
  known: Set<string>,
): { reasons: Map<string, string>; isComplete: boolean } {
  if (query.length < MIN_CONTENT_QUERY) return { reasons: new Map(), isComplete: true };
  const needle = fold(query);
  // The filters know no letter case beyond ASCII, and no second way to write an accent.
  const isCandidate = mayHold(needle.split(/(?![a-z])[\p{Ll}\p{M}]/u));
  const candidates = files.filter(
    ({ path, summary }) => summary?.kind === "text" && isCandidate(summary.trigrams) && !known.has(path),
  );
  const defined = termOf(wordOfName(query), "definition");
  const definers = candidates.filter(({ summary }) => summary?.terms.some((entry) => entry >>> COUNT_BITS === defined));
  const ordered = [...new Set([...definers, ...candidates])];

  const hits: { path: string; reason: string; rank: number }[] = [];
  let read = 0;
  for (const { path } of ordered) {
    if (hits.length === 4 * MAX_SUGGESTIONS || read === MAX_READ_FILES) break;
    read += 1;
    const text = textOf(workspace, path);
    if (!fold(text).includes(needle)) continue;
    const names = definitionsIn(path, text).flatMap(({ name }) => (fold(name).includes(needle) ? [name] : []));
    const [name] = names.sort((first, second) => first.length - second.length);
    if (name) hits.push({ path, reason: `defines ${name}`, rank: name.length });
    else hits.push({ path, reason: lineWith(text, needle), rank: Number.MAX_SAFE_INTEGER });
  }
  hits.sort((first, second) => first.rank - second.rank);
  return { reasons: new Map(hits.map(({ path, reason }) => [path, reason])), isComplete: read === ordered.length };
}

function lineWith(text: string, needle: string): string {
  const line = text.split("\n").find((each) => fold(each).includes(needle)) ?? "";
  const from = Math.max(0, fold(line).indexOf(needle) - MAX_REASON_CHARS / 6);
  return line
    .slice(from, from + MAX_REASON_CHARS)
    .trim()
    .toWellFormed();
}
