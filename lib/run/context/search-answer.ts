import type { LineRange } from "../../engine/failure";
import { whyLeftOut } from "../../secrets/gate";
import type { ContextFile, Excerpt, Search } from "./context";
import { fileBlock, linesOf, linesWhere } from "./file-block";

/** From the most generous down: the lines around each hit, and the hits of one file that are shown. */
const EXTENTS = [
  { around: 3, hits: Number.POSITIVE_INFINITY },
  { around: 1, hits: Number.POSITIVE_INFINITY },
  { around: 0, hits: Number.POSITIVE_INFINITY },
  { around: 0, hits: 10 },
  { around: 0, hits: 1 },
];
/** A longer line is minified code or data, and is left out. */
const MAX_EXCERPT_LINE_CHARS = 500;
const MAX_QUOTED_CHARS = 160;
const MAX_LISTED_LINES = 30;
const MAX_HITS_A_FILE = 2000;

interface Hits {
  file: ContextFile;
  ranges: LineRange[];
}

/** Lists where a text stands in some files, and shows those places with each file's hash, within `room` characters. */
export function searchAnswer(query: string, files: ContextFile[], room: number): Omit<Search, "title"> {
  const needle = query.replaceAll("\r\n", "\n");
  const found = files.map((file) => ({ file, ranges: hitsIn(file, needle) })).filter(({ ranges }) => ranges.length > 0);
  const text = found.map((hits) => listingOf(hits, needle)).join("\n");
  let excerpts: Excerpt[] = [];
  let fitting: Excerpt[] = [];
  for (const { around, hits } of EXTENTS) {
    excerpts = found.map(({ file, ranges }) => excerptOf(file, ranges.slice(0, hits), around));
    let used = text.length;
    fitting = excerpts.filter((excerpt) => {
      used += excerpt.text.length;
      return used <= room;
    });
    if (fitting.length === excerpts.length) break;
  }
  const rest = excerpts.length - fitting.length;
  return { text: rest > 0 ? `${text}\n[… no lines are shown of the last ${rest} files …]` : text, excerpts: fitting };
}

function hitsIn(file: ContextFile, needle: string): LineRange[] {
  const lines = linesOf(file);
  const height = needle.split("\n").length;
  const hits: LineRange[] = [];
  for (let index = 0; index < lines.length && hits.length < MAX_HITS_A_FILE; index += 1) {
    const window = height === 1 ? lines[index] : lines.slice(index, index + height).join("\n");
    if (window?.includes(needle) && !whyLeftOut(window)) hits.push({ start: index + 1, end: index + height });
  }
  return hits;
}

function listingOf({ file, ranges }: Hits, needle: string): string {
  const [first = 1, ...others] = ranges.map(({ start }) => start);
  const line = linesOf(file)[first - 1] ?? "";
  const from = line.length > MAX_QUOTED_CHARS ? Math.max(0, line.indexOf(needle) - MAX_QUOTED_CHARS / 4) : 0;
  const quoted = `${file.path}:${first}: ${line.slice(from, from + MAX_QUOTED_CHARS).toWellFormed()}`;
  if (others.length === 0) return quoted;
  const more = others.length > MAX_LISTED_LINES ? ", and more" : "";
  return `${quoted}\n  also at line ${others.slice(0, MAX_LISTED_LINES).join(", ")}${more}`;
}

function excerptOf(file: ContextFile, hits: LineRange[], around: number): Excerpt {
  const wide = hits.map(({ start, end }) => ({ start: start - around, end: end + around }));
  const short = linesWhere(file, wide, (line) => line.length <= MAX_EXCERPT_LINE_CHARS);
  const { text, shown, total_lines, secret_lines } = fileBlock(file, short);
  return {
    path: file.path,
    sha256: file.sha256,
    text,
    shown,
    total_lines,
    ...(secret_lines.length > 0 && { secret_lines }),
  };
}
