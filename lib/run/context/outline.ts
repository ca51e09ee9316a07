import type { LineRange } from "../../engine/failure";
import { definitionsIn } from "./definitions";

interface Entry {
  line: number;
  text: string;
  name: string;
}

const MAX_OUTLINE_CHARS = 1500;
const OUTLINE_SHARE = 0.25;
const MAX_ENTRY_CHARS = 100;
const MARKDOWN = /\.(?:md|mdx|markdown)$/i;
const MARKDOWN_HEADING = /^#{1,4}\s/;
/** A section of a configuration file, or Rust's `impl`. */
const SECTION = /^(?:\[[^\]]+\]\s*$|impl\b)/;
const ASSIGNMENT = /^[\w.]+(?:: [^=]+)? = (?!function\b)/;

const MAX_REQUEST_WORDS = 400;
/** Each word costs a pass over the lines, so a very long file is searched for fewer. */
const MAX_LINE_VISITS = 8_000_000;
const MAX_PASSAGES = 200;

/** Of the room for a file that goes in part, how much is for its outline. */
export function outlineRoom(room: number): number {
  return Math.min(MAX_OUTLINE_CHARS, room * OUTLINE_SHARE);
}

/**
 * The definitions of a file that lie outside the `shown` lines, with their line numbers, within `room` characters.
 * Parameters go first. Then what shares words with the request is kept, before outer definitions, inner ones and variables.
 */
export function outlineOf(
  path: string,
  lines: string[],
  request: string,
  room: number,
  shown: LineRange[] = [],
): string[] {
  const full = entriesOf(path, lines).filter(
    ({ line }) => !shown.some(({ start, end }) => start <= line && line <= end),
  );
  if (sizeOf(full) <= room) return full.map(printed);

  const entries = full.map((entry) => ({ ...entry, text: upToName(entry) }));
  const kept = new Set<Entry>();
  let left = room;
  const keep = (entry: Entry): void => {
    kept.add(entry);
    left -= sizeOf([entry]);
  };
  const names = entries.map(({ name }) => name);
  for (const entry of rankLines(names, request).flatMap((place) => entries[place - 1] ?? [])) {
    if (left - sizeOf([entry]) >= room / 2) keep(entry);
  }
  for (const tier of [0, 1, 2]) {
    const others = entries.filter((entry) => !kept.has(entry) && tierOf(entry, lines) === tier);
    const fitting = thinned(others, left);
    fitting.forEach(keep);
    if (fitting.length < others.length) break;
  }
  return entries.filter((entry) => kept.has(entry)).map(printed);
}

function entriesOf(path: string, lines: string[]): Entry[] {
  const namesAt = new Map(definitionsIn(path, lines.join("\n")).map(({ offset, name }) => [offset, name]));
  const heading = MARKDOWN.test(path) ? MARKDOWN_HEADING : SECTION;
  let offset = 0;
  return lines.flatMap((text, index) => {
    const name = namesAt.get(offset) ?? (heading.test(text) ? text : null);
    offset += text.length + 1;
    return name === null ? [] : [{ line: index + 1, text, name }];
  });
}

function upToName({ text, name }: Entry): string {
  // A name as short as `f` is found in `def` first, so the cut is at the next bracket or sign.
  const end = text.indexOf(name) + name.length;
  return text.slice(0, end) + text.slice(end).replace(/\s*[(:={<].*/, "");
}

function tierOf({ line, text }: Entry, lines: string[]): number {
  if (ASSIGNMENT.test(lines[line - 1] ?? "")) return 2;
  return /^\s/.test(text) ? 1 : 0;
}

/** Every nth entry, so that they fit and still span the file. */
function thinned(all: Entry[], room: number): Entry[] {
  for (let every = Math.ceil(sizeOf(all) / room); every > 0 && every <= all.length; every += Math.ceil(every / 8)) {
    const kept = all.filter((_, index) => index % every === 0);
    if (sizeOf(kept) <= room) return kept;
  }
  return [];
}

function printed({ line, text }: Entry): string {
  return `${line}: ${text.slice(0, MAX_ENTRY_CHARS).toWellFormed()}`;
}

function sizeOf(entries: Entry[]): number {
  return entries.reduce((sum, entry) => sum + printed(entry).length + 1, 0);
}

/** The numbers of the lines that share words with a request, best first. A word counts for more the rarer it is. */
export function rankLines(lines: string[], request: string): number[] {
  const most = Math.min(MAX_REQUEST_WORDS, Math.ceil(MAX_LINE_VISITS / (lines.length + 1)));
  // The longest words say most, wherever in a long request or plan they stand.
  const words = [...new Set(request.toLowerCase().match(/[\p{L}\p{N}_]{3,}/gu))]
    .sort((first, second) => second.length - first.length)
    .slice(0, most);
  const lowered = lines.map((line) => line.toLowerCase());
  const scores = new Map<number, number>();
  for (const word of words) {
    const holders = lowered.flatMap((line, index) => (line.includes(word) ? [index + 1] : []));
    for (const line of holders) scores.set(line, (scores.get(line) ?? 0) + 1 / holders.length);
  }
  return [...scores]
    .sort(([, first], [, second]) => second - first)
    .slice(0, MAX_PASSAGES)
    .map(([line]) => line);
}
