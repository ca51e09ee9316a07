import { analyse } from "chardet";
import { utf16ByBom } from "../protocol/decode-document";
import { MAX_FILE_BYTES } from "../protocol/limits";
import { sha256 } from "../protocol/sha256";

/** One thing below a folder, at any depth. `path` is relative to the workspace. */
export type FolderItem =
  | { type: "file"; path: string; size: number; sha256: string }
  | { type: "link"; path: string; target: string }
  | { type: "folder" | "special" | "protected"; path: string };

/** What lies at a path, once links are followed. */
export type Entry =
  | { type: "absent" }
  /** A file stands at `by`, where the path needs a folder. */
  | { type: "blocked"; by: string }
  /** Valid UTF-8 with no NUL. `text` is the whole file, with its BOM and line endings. */
  | { type: "text"; sha256: string; size: number; hard_links: number; text: string }
  | { type: "binary"; sha256: string; size: number; hard_links: number; likely_encoding: string | null }
  | { type: "too_large"; size: number }
  /** Too large to change, but hashed, because it is to be moved. */
  | { type: "large"; sha256: string; size: number; hard_links: number }
  /** `items` is listed only for a folder that is to be deleted; `over_limit` means that listing gave up. */
  | { type: "folder"; items: FolderItem[]; over_limit: boolean }
  | { type: "special" }
  | { type: "outside" }
  | { type: "protected" }
  | { type: "unreadable"; reason: string };

/** A path as it was at one moment. Plain JSON, so that it can be stored and replayed. */
export interface Snapshot {
  /** The path with every link resolved, relative to the workspace. Two names for one file share it. */
  real_path: string;
  /** Set when the path's last segment is itself a link: where that link lies, and what it says. */
  link?: { path: string; target: string };
  /** Git-ignored or generated: never sent unless the user names it, and an edit carries a warning. */
  generated?: boolean;
  /** Why it may not be changed, as a clause: "the folder src is read-only". */
  read_only?: string;
  /** For a path where nothing is: its spelling on disk, where a part exists in another Unicode form. That path has a snapshot too. */
  respelled?: string;
  /** For a path where nothing is: its first folder, `a` or `b`, does not exist, but the next part does in the root. */
  has_diff_prefix?: boolean;
  entry: Entry;
}

/** Keyed by normalised path. Paths are untrusted, so read it with `Object.hasOwn`. */
export type Snapshots = Record<string, Snapshot>;

/** A path that must be looked at before a reply can be judged. */
export interface Target {
  path: string;
  list_folder: boolean;
  /** A file here is hashed whatever its size. */
  is_moved?: boolean;
  /** No action changes it: it only settles a doubt, and the reply can be judged without it. */
  optional?: boolean;
}

const SAMPLE_BYTES = 8192;
const strictUtf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** What a regular file with these bytes is to the engine. Nothing is ever decoded lossily. */
export function entryOfBytes(bytes: Uint8Array, hardLinks = 1): Entry {
  if (bytes.length > MAX_FILE_BYTES) return { type: "too_large", size: bytes.length };
  const file = { sha256: sha256(bytes), size: bytes.length, hard_links: hardLinks };
  const text = decodeText(bytes);
  if (text === null) return { type: "binary", ...file, likely_encoding: likelyEncoding(bytes) };
  return { type: "text", ...file, text };
}

/** The entry of a file that holds this text as UTF-8. */
export function entryOfText(text: string): Entry {
  return entryOfBytes(new TextEncoder().encode(text));
}

/** A path that nobody looked at has no snapshot, even if it is called `constructor`. */
export function snapshotAt(snapshots: Snapshots, path: string): Snapshot | undefined {
  return Object.hasOwn(snapshots, path) ? snapshots[path] : undefined;
}

function decodeText(bytes: Uint8Array): string | null {
  try {
    const text = strictUtf8.decode(bytes);
    return text.includes("\0") ? null : text;
  } catch {
    return null;
  }
}

/** A guess at the encoding of bytes that are not UTF-8 text, by a name that iconv knows; null for binary data. */
function likelyEncoding(bytes: Uint8Array): string | null {
  if (bytes[0] === 0xff && bytes[1] === 0xfe && bytes[2] === 0 && bytes[3] === 0) return "UTF-32";
  // Given the plain name, iconv reads the byte order from the BOM, and drops it.
  if (utf16ByBom(bytes)) return "UTF-16";
  if (bytes.includes(0)) return utf16ByZeros(bytes.subarray(0, SAMPLE_BYTES));
  const guesses = analyse(linesBeyondAscii(bytes));
  return guesses.find(({ name }) => !/^(UTF|ASCII|ISO-2022)/.test(name))?.name ?? "windows-1252";
}

/** Source code in UTF-16 is mostly ASCII, so every other byte is zero. */
function utf16ByZeros(sample: Uint8Array): string | null {
  const zerosAt = (parity: number): number => sample.filter((byte, at) => byte === 0 && at % 2 === parity).length;
  const [even, odd] = [zerosAt(0), zerosAt(1)];
  if (Math.max(even, odd) < sample.length / 4 || Math.min(even, odd) > sample.length / 50) return null;
  return odd > even ? "UTF-16LE" : "UTF-16BE";
}

/** The code around a few foreign words would make every file look like English in Latin-1. */
function linesBeyondAscii(bytes: Uint8Array): Uint8Array {
  const sample: number[] = [];
  for (let at = 0; at < bytes.length && sample.length < SAMPLE_BYTES; at += 1) {
    if ((bytes[at] ?? 0) < 0x80) continue;
    sample.push(0x20);
    for (; at < bytes.length && bytes[at] !== 0x0a && sample.length < SAMPLE_BYTES; at += 1) {
      sample.push(bytes[at] ?? 0);
    }
  }
  return Uint8Array.from(sample);
}
