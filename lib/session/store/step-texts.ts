// A run holds one file's text in many places, and each prompt repeats the one before. So a step's file has a table of
// its long texts, and the longest lie compressed in the session's `texts` folder, where its other steps find them too.
import fs from "node:fs";
import path from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { LRUCache } from "lru-cache";
import { isSha256, sha256 } from "../../protocol/sha256";
import type { Packing } from "../../system/stored-json";
import { writeAtomically } from "../../system/write-atomically";

const LONG_TEXT_CHARS = 256;
/** A shorter text is not worth a file of its own. */
const OWN_FILE_CHARS = 2048;
/** How many of the longest stored texts a new one is compared with. */
const MAX_COMPARED = 8;
/** What a reference starts with. A short text that starts so is put in the table too, so none is mistaken for one. */
const MARK = "\0";

/** A text itself, or a stored one: whole, or from `start` to `end`. */
type Piece = string | { sha256: string; start?: number; end?: number };

interface StoredText {
  sha256: string;
  text: string;
}

const MAX_SHARED_CHARS = 32_000_000;
/** Each turn of a draft holds all of its files, so the steps of a session share what has been read. */
const readTexts = new LRUCache<string, string>({
  maxSize: MAX_SHARED_CHARS,
  sizeCalculation: (text) => text.length + 1,
});

export const STEP_TEXTS: Packing = { pack, unpack };

/** The texts of some content that go into its table, each once. */
export function longTextsOf(content: unknown, texts = new Set<string>()): Set<string> {
  if (typeof content === "string" && (content.length >= LONG_TEXT_CHARS || content.startsWith(MARK)))
    texts.add(content);
  if (typeof content === "object" && content !== null)
    for (const part of Object.values(content)) longTextsOf(part, texts);
  return texts;
}

function pack(content: unknown, file: string): Record<string, unknown> {
  // The shortest first, so that a file is stored before the prompt that quotes it.
  const texts = [...longTextsOf(content)].sort((first, second) => first.length - second.length);
  const references = new Map(texts.map((text, index) => [text, `${MARK}${index}`]));
  const packed = mapTexts(content, (text) => references.get(text) ?? text);
  return { ...(packed as object), texts: storeTexts(texts, file) };
}

/** Content with no table is returned as it is. A text that is missing, or does not match its hash, throws. */
function unpack({ texts: table, ...content }: Record<string, unknown>, file: string): Record<string, unknown> {
  if (!Array.isArray(table)) return content;
  const textOf = (piece: Piece): string =>
    typeof piece === "string" ? piece : readText(file, piece.sha256).slice(piece.start, piece.end);
  const texts = table.map((entry: Piece | Piece[]) => [entry].flat().map(textOf).join(""));
  return mapTexts(content, (text) => {
    const restored = text.startsWith(MARK) ? texts[Number(text.slice(1))] : text;
    if (restored === undefined) throw new Error("A text is missing from the table.");
    return restored;
  }) as Record<string, unknown>;
}

/** Each text as pieces. A prompt that quotes a stored file, and that file after an edit, store only what is new. */
function storeTexts(texts: string[], file: string): Piece[][] {
  const hashes = new Map(texts.filter(deservesFile).map((text) => [text, sha256(text)]));
  const stored = [...hashes]
    .map(([text, hash]): StoredText => ({ sha256: hash, text }))
    .filter((each) => fs.existsSync(fileOfText(file, each.sha256)));

  const piecesOf = (text: string): Piece[] => {
    if (!deservesFile(text)) return text === "" ? [] : [text];
    const hash = hashes.get(text) ?? sha256(text);
    const own = fileOfText(file, hash);
    if (fs.existsSync(own)) return [{ sha256: hash }];
    for (const other of stored.sort((a, b) => b.text.length - a.text.length).slice(0, MAX_COMPARED)) {
      const pieces = around(other, text, piecesOf) ?? between(other, text, piecesOf);
      if (pieces) return pieces;
    }
    writeAtomically(own, gzipSync(text, { level: 3 }), { mode: 0o600, sync: true });
    if (hashes.has(text)) stored.push({ sha256: hash, text });
    return [{ sha256: hash }];
  };
  return texts.map(piecesOf);
}

/** Half a character has no UTF-8 form, so such a text stays in the JSON, where it is escaped. */
function deservesFile(text: string): boolean {
  return text.length >= OWN_FILE_CHARS && text.isWellFormed();
}

/** For a text of which a stored one is a good part. */
function around(stored: StoredText, text: string, piecesOf: (text: string) => Piece[]): Piece[] | null {
  const at = stored.text.length * 8 >= text.length ? text.indexOf(stored.text) : -1;
  if (at < 0) return null;
  return [...piecesOf(text.slice(0, at)), { sha256: stored.sha256 }, ...piecesOf(text.slice(at + stored.text.length))];
}

/** For a text of which at least half is the start and the end of a stored one. */
function between(stored: StoredText, text: string, piecesOf: (text: string) => Piece[]): Piece[] | null {
  const old = stored.text;
  const most = Math.min(old.length, text.length);
  let head = 0;
  while (head < most && old.charCodeAt(head) === text.charCodeAt(head)) head++;
  let tail = 0;
  while (head + tail < most && old.charCodeAt(old.length - 1 - tail) === text.charCodeAt(text.length - 1 - tail))
    tail++;
  if ((head + tail) * 2 < text.length) return null;
  return [
    { sha256: stored.sha256, end: head },
    ...piecesOf(text.slice(head, text.length - tail)),
    { sha256: stored.sha256, start: old.length - tail },
  ];
}

function readText(stepFile: string, hash: string): string {
  const file = fileOfText(stepFile, hash);
  const known = readTexts.get(file);
  if (known !== undefined) return known;
  const bytes = isSha256(hash) && gunzipSync(fs.readFileSync(file));
  if (!bytes || sha256(bytes) !== hash) throw new Error("A stored text does not match its hash.");
  const text = bytes.toString("utf8");
  readTexts.set(file, text);
  return text;
}

function fileOfText(stepFile: string, hash: string): string {
  return path.join(path.dirname(stepFile), "texts", `${hash}.gz`);
}

function mapTexts(value: unknown, map: (text: string) => string): unknown {
  if (typeof value === "string") return map(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, map));
  if (typeof value !== "object" || value === null) return value;
  const copy: Record<string, unknown> = { ...value };
  for (const key of Object.keys(copy)) copy[key] = mapTexts(copy[key], map);
  return copy;
}
