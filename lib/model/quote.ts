import { shorten } from "../protocol/unicode";

const HIDDEN = "[key]";
const MIN_SHARED_CHARS = 8;
const MAX_QUOTE_CHARS = 400;

/** The text with each run of white space and control characters as one space. */
export function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, " ").trim();
}

/** A server's words as one short line without the key, which servers echo whole, encoded, shortened or starred. */
export function quoteWithoutKey(text: string, key: string | null): string {
  return shorten(oneLine(key ? hideKey(text, key) : text), MAX_QUOTE_CHARS);
}

function hideKey(text: string, key: string): string {
  return text
    .replaceAll(key, HIDDEN)
    .replaceAll(encodeURIComponent(key), HIDDEN)
    .slice(0, 10 * MAX_QUOTE_CHARS)
    .replace(/[\w*+/=-]+/g, (word) => (/\w\*{3}|\*{3}\w/.test(word) || holdsPartOf(word, key) ? HIDDEN : word));
}

function holdsPartOf(word: string, key: string): boolean {
  for (let start = 0; start + MIN_SHARED_CHARS <= word.length; start++) {
    if (key.includes(word.slice(start, start + MIN_SHARED_CHARS))) return true;
  }
  return false;
}
