import type { Span } from "./lines";

/** Up to this length, the built-in search has no bad worst case. */
const SHORT = 64;
/** Whole comparisons of a long needle, before the text is taken to be repetitive. */
const MAX_PROBES = 16;

/**
 * Where a needle starts in a text, overlapping matches included, up to `limit` of them.
 * It takes linear time however repetitive both are. An empty needle is nowhere.
 */
export function findAll(text: string, needle: string, limit = Number.POSITIVE_INFINITY): number[] {
  const found: number[] = [];
  if (needle === "") return found;
  const head = needle.slice(0, SHORT);
  let probes = 0;
  for (let at = text.indexOf(head); at >= 0; at = text.indexOf(head, at + 1)) {
    if (needle.length <= SHORT) found.push(at);
    else if (++probes > MAX_PROBES) return findWithoutBacktracking(text, needle, at, found, limit);
    else if (text.slice(at, at + needle.length) === needle) found.push(at);
    if (found.length >= limit) break;
  }
  return found;
}

/** Where a needle starts, for each match that has at least one character in a window. The windows are in order. */
export function findInWindows(text: string, needle: string, windows: Span[]): number[] {
  return windows.flatMap(({ start, end }, index) => {
    // A match that starts further up was found with the window above.
    const from = Math.max(start - needle.length + 1, windows[index - 1]?.end ?? 0);
    return findAll(text.slice(from, end + needle.length - 1), needle).map((at) => from + at);
  });
}

/** Knuth, Morris and Pratt's search, from an offset on. */
function findWithoutBacktracking(text: string, needle: string, from: number, found: number[], limit: number): number[] {
  const borders = new Int32Array(needle.length + 1);
  const advance = (matched: number, unit: number): number => {
    let length = matched;
    while (length > 0 && needle.charCodeAt(length) !== unit) length = borders[length] ?? 0;
    return needle.charCodeAt(length) === unit ? length + 1 : 0;
  };
  for (let at = 1; at < needle.length; at += 1) borders[at + 1] = advance(borders[at] ?? 0, needle.charCodeAt(at));

  let matched = 0;
  for (let at = from; at < text.length && found.length < limit; at += 1) {
    matched = advance(matched, text.charCodeAt(at));
    if (matched < needle.length) continue;
    found.push(at + 1 - matched);
    matched = borders[matched] ?? 0;
  }
  return found;
}
