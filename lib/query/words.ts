import { fold } from "./filter";

// These scripts put no spaces between words, so each of their characters may start one.
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const WORD = new RegExp(String.raw`[${UNSPACED}]|[[\p{L}\p{N}\p{M}]--[${UNSPACED}]]{1,100}`, "gv");
const ASCII_WORD = /[a-z0-9]{1,100}/g;
const NOT_ASCII = /[\u0080-\uffff]/;

/** A text's words, folded. Traces and queries are both cut up here, so that they cannot disagree. */
export function wordsOf(text: string): string[] {
  return (NOT_ASCII.test(text) ? fold(text).match(WORD) : text.toLowerCase().match(ASCII_WORD)) ?? [];
}
