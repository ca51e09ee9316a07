const MAX_REQUEST_WORDS = 400;
/** Each word costs a pass over the lines, so a very long file is searched for fewer. */
const MAX_LINE_VISITS = 8_000_000;
const MAX_PASSAGES = 200;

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
