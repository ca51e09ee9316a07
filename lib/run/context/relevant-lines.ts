import { definitionsIn } from "./definitions";

const MAX_REQUEST_WORDS = 400;
/** Each word costs a pass over the lines, so a very long file is searched for fewer. */
const MAX_LINE_VISITS = 8_000_000;
const MAX_PASSAGES = 200;
const MAX_OUTLINE_LINE_CHARS = 100;

/** A Markdown heading, a section of a configuration file, or Rust's `impl`. */
const HEADING = /^(?:#{1,4}\s|\[[^\]]+\]\s*$|impl\b)/;

/** The definitions of a file, with their line numbers. To fit in `room` characters, the inner ones are thinned first. */
export function outlineOf(lines: string[], room: number): string[] {
  const defining = new Set(definitionsIn("", lines.join("\n")).map(({ offset }) => offset));
  let offset = 0;
  const entries = lines.flatMap((line, index) => {
    // In code, a `#` that leads straight into the next line is a comment.
    const isComment = line[0] === "#" && defining.size > 0 && lines[index + 1] !== "";
    const isShown = defining.has(offset) || (HEADING.test(line) && !isComment);
    offset += line.length + 1;
    return isShown
      ? [{ text: `${index + 1}: ${line.slice(0, MAX_OUTLINE_LINE_CHARS).toWellFormed()}`, isInner: /^\s/.test(line) }]
      : [];
  });
  const size = (kept: typeof entries): number => kept.reduce((sum, { text }) => sum + text.length + 1, 0);
  const thinned = (all: typeof entries, chars: number): typeof entries => {
    for (let every = Math.ceil(size(all) / chars); every > 0 && every <= all.length; every += Math.ceil(every / 8)) {
      const kept = all.filter((_, index) => index % every === 0);
      if (size(kept) <= chars) return kept;
    }
    return [];
  };
  const outer = thinned(
    entries.filter(({ isInner }) => !isInner),
    room,
  );
  const kept = new Set([
    ...outer,
    ...thinned(
      entries.filter(({ isInner }) => isInner),
      room - size(outer),
    ),
  ]);
  return entries.filter((entry) => kept.has(entry)).map(({ text }) => text);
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
