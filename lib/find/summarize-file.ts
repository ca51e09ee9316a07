import { isUtf8 } from "node:buffer";
import { MAX_FILE_BYTES } from "../protocol/limits";
import { definitionsIn } from "../run/context/definitions";
import { chunksOf, readIfRegular } from "../system/read-regular-file";
import { quietly } from "../system/system-error";
import type { Workspace } from "../workspace/workspace";
import { eachWord, wordOfName } from "./words";

/** What the index keeps of a file. None of its text can be read back from it. */
export interface FileSummary {
  kind: "text" | "not_utf8" | "binary" | "golden" | "too_large" | "unreadable";
  /** Each is a term in the upper bits, and in the lower how often the file has it. */
  terms: Uint32Array;
  /** How many words the text has. */
  words: number;
  trigrams: Uint8Array;
}

/** A word is another term in each of these places. */
const FIELDS = { text: 0, path: 0x5bd1e995, definition: 0x1b873593 } as const;
export type Field = keyof typeof FIELDS;

export const COUNT_BITS = 5;
export const MAX_COUNT = 2 ** COUNT_BITS - 1;
/** Of a larger file, only this much is ranked. It is searched whole. */
const MAX_RANKED_BYTES = 1024 * 1024;
/** A golden holds the text of the files that its run edited, so it matches whatever they match. */
const GOLDEN_OPENING = /^\s*\{\s*(?:"format":\s*\d+,\s*)?"protocol":\s*\{\s*"schema_version"/;

const NOTHING = { terms: new Uint32Array(), words: 0, trigrams: new Uint8Array() };
export const BINARY: FileSummary = { ...NOTHING, kind: "binary" };
const decoder = new TextDecoder();
const gathered = new Uint32Array(2 * MAX_RANKED_BYTES);

const MIN_FILTER_BYTES = 32;
const MAX_FILTER_BYTES = 16 * 1024;
/** Source text has about one new trigram in five bytes, so this leaves a third of the bits set. */
const TEXT_BYTES_A_BYTE = 16;
const SPREAD = 0x9e3779b1;

export function termOf(word: number, field: Field): number {
  return Math.imul(word ^ FIELDS[field], 0x9e3779b1) >>> COUNT_BITS;
}

export function summarizeFile(workspace: Workspace, path: string, size: number): FileSummary {
  const absolute = `${workspace.root}/${path}`;
  if (size > MAX_RANKED_BYTES && quietly(() => opensAsBinary(absolute))) return BINARY;
  if (size > MAX_FILE_BYTES) return { ...NOTHING, kind: "too_large" };
  const bytes = readIfRegular(absolute, MAX_FILE_BYTES);
  return bytes ? summarizeText(path, bytes) : { ...NOTHING, kind: "unreadable" };
}

export function summarizeText(path: string, bytes: Buffer): FileSummary {
  if (bytes.includes(0)) return BINARY;
  if (!isUtf8(bytes)) return { ...NOTHING, kind: "not_utf8", trigrams: trigramFilter(bytes) };
  const text = decoder.decode(bytes.subarray(0, MAX_RANKED_BYTES));
  if (path.endsWith(".json") && GOLDEN_OPENING.test(text)) return { ...NOTHING, kind: "golden" };
  const composed = text.length === bytes.length ? text : text.normalize("NFC");
  return { kind: "text", ...termsOf(path, composed), trigrams: trigramFilter(bytes) };
}

/** A listed file's text as matching sees it: no BOM, and CRLF as LF. Empty if it has gone since. */
export function textOf(workspace: Workspace, path: string): string {
  const bytes = readIfRegular(`${workspace.root}/${path}`, MAX_FILE_BYTES);
  return bytes ? decoder.decode(bytes).replaceAll("\r\n", "\n") : "";
}

function termsOf(path: string, text: string): Pick<FileSummary, "terms" | "words"> {
  let count = 0;
  eachWord(text, (word) => {
    gathered[count++] = termOf(word, "text");
  });
  const words = count;
  const stem = path.normalize("NFC").replace(/\.\w+$/, "");
  eachWord(stem.replaceAll("-", "_"), (word) => {
    gathered[count++] = termOf(word, "path");
  });
  for (const { name } of definitionsIn(path, text)) gathered[count++] = termOf(wordOfName(name), "definition");

  const sorted = gathered.subarray(0, count).sort();
  let distinct = 0;
  for (let start = 0, end = 0; start < sorted.length; start = end) {
    const term = sorted[start] ?? 0;
    while (sorted[end] === term) end += 1;
    gathered[distinct++] = (term << COUNT_BITS) | Math.min(end - start, MAX_COUNT);
  }
  return { terms: gathered.slice(0, distinct), words };
}

/** Spares reading all of a video or an archive. */
function opensAsBinary(absolute: string): boolean {
  const [opening] = chunksOf(absolute);
  return opening?.includes(0) ?? false;
}

/** One bit for each run of three bytes, which rules a file out of most searches unread. ASCII counts without its case. */
function trigramFilter(bytes: Uint8Array): Uint8Array {
  const size =
    2 ** Math.ceil(Math.log2(Math.min(MAX_FILTER_BYTES, MIN_FILTER_BYTES + bytes.length / TEXT_BYTES_A_BYTE)));
  const filter = new Uint8Array(size);
  const shift = shiftFor(filter);
  let run = 0;
  for (let at = 0; at < bytes.length; at += 1) {
    run = withByte(run, bytes[at] ?? 0);
    const bit = Math.imul(run, SPREAD) >>> shift;
    filter[bit >>> 3] = (filter[bit >>> 3] ?? 0) | (1 << (bit & 7));
  }
  return filter;
}

/** Makes the test of whether a file may hold all of these texts. It never says no to one that does. */
export function mayHold(texts: string[]): (filter: Uint8Array) => boolean {
  const hashes = texts.flatMap((text) => {
    let run = 0;
    return Array.from(Buffer.from(text), (byte) => {
      run = withByte(run, byte);
      return Math.imul(run, SPREAD);
    }).slice(2);
  });
  return (filter) => {
    const shift = shiftFor(filter);
    return hashes.every((hash) => (filter[hash >>> (shift + 3)] ?? 0) & (1 << ((hash >>> shift) & 7)));
  };
}

function withByte(run: number, byte: number): number {
  return ((run << 8) | byte | 0x20) & 0xffffff;
}

function shiftFor(filter: Uint8Array): number {
  return Math.clz32(filter.length * 8) + 1;
}
