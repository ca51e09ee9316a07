const HIDDEN = "[key]";
const TELLING_LENGTH = 8;
const MAX_QUOTE_CHARS = 400;

/** A URL for a message, without the parts in which people put keys. */
export function showUrl(url: URL): string {
  return url.origin + url.pathname;
}

/** Whether a key can go in a header. fetch quotes the key in its complaint about one that can't. */
export function isSendableKey(key: string): boolean {
  return /^[\x20-\x7e]*$/.test(key);
}

/** A server's words as one short line without the key, which servers echo whole, encoded, shortened or starred. */
export function quoteWithoutKey(text: string, key: string | null): string {
  const line = (key ? hideKey(text, key) : text).replace(/[\s\p{Cc}]+/gu, " ").trim();
  return line.length > MAX_QUOTE_CHARS ? `${line.slice(0, MAX_QUOTE_CHARS).toWellFormed()}…` : line;
}

function hideKey(text: string, key: string): string {
  return text
    .replaceAll(key, HIDDEN)
    .replaceAll(encodeURIComponent(key), HIDDEN)
    .replace(/[\w*+/=-]+/g, (word) => (/\w\*{3}|\*{3}\w/.test(word) || holdsPartOf(word, key) ? HIDDEN : word));
}

function holdsPartOf(word: string, key: string): boolean {
  for (let start = 0; start + TELLING_LENGTH <= word.length; start++) {
    if (key.includes(word.slice(start, start + TELLING_LENGTH))) return true;
  }
  return false;
}
