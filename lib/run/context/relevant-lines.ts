const MAX_REQUEST_WORDS = 400;
/** Each word costs a pass over the lines, so a very long file is searched for fewer. */
const MAX_LINE_VISITS = 8_000_000;
const MAX_PASSAGES = 200;
const MAX_OUTLINE_LINE_CHARS = 100;

const MODIFIERS = "export|default|pub(?:\\(\\w+\\))?|public|private|protected|internal|static|abstract|final|async";
const DECLARERS = "function|class|interface|enum|struct|trait|impl|module|namespace|def|fn|func|fun|sub|type";
const DECLARATION = new RegExp(`^\\s{0,8}(?:(?:${MODIFIERS})\\s+){0,4}(?:${DECLARERS})\\b`);
/** A top-level binding, a Markdown heading or a section of a configuration file. */
const TOP_LEVEL = /^(?:(?:export\s+)?(?:const|let|var)\s|#{1,4}\s|\[[^\]]+\]\s*$)/;
const METHOD = /^\s{1,4}(?!if\b|for\b|while\b|switch\b|catch\b)(?:\w+\s){0,4}#?\w+\(.*\{$/;

/** The declarations of a file, with their line numbers, thinned evenly until they fit in `room` characters. */
export function outlineOf(lines: string[], room: number): string[] {
  const entries = lines.flatMap((line, index) => {
    const start = line.slice(0, MAX_OUTLINE_LINE_CHARS);
    return DECLARATION.test(start) || TOP_LEVEL.test(start) || METHOD.test(start) ? [`${index + 1}: ${start}`] : [];
  });
  const size = (kept: string[]): number => kept.reduce((sum, entry) => sum + entry.length + 1, 0);
  if (room <= 0) return [];
  for (let step = Math.max(1, Math.ceil(size(entries) / room)); step <= entries.length; step *= 2) {
    const kept = entries.filter((_, index) => index % step === 0);
    if (size(kept) <= room) return kept;
  }
  return [];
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
