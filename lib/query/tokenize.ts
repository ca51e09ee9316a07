import { foldCase, isAscii, type Value } from "./filter";

// These scripts put no spaces between words, so each of their characters may start one.
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const WORD = new RegExp(String.raw`[${UNSPACED}]|[[\p{L}\p{N}\p{M}]--[${UNSPACED}]]+`, "gv");
const ASCII_WORD = /[a-z0-9]+/g;

/** A text's words, folded. Traces and queries are both cut up here, so that they cannot disagree. */
export function tokenize(text: string): string[] {
  return foldCase(text).match(isAscii(text) ? ASCII_WORD : WORD) ?? [];
}

/** Whether a text has one of the phrases. It goes by the starts of words, as the full-text search does. */
export function hasWords(text: string, phrases: Value[]): boolean {
  const spaced = (words: string): string => ` ${tokenize(words).join(" ")}`;
  return phrases.some((phrase) => spaced(text).includes(spaced(phrase.text)));
}
