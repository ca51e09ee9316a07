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
  /** Anything else that is small enough to change: binary data, or text in another encoding. */
  | { type: "binary"; sha256: string; size: number; hard_links: number }
  | { type: "too_large"; size: number }
  /** Too large to change, but hashed, because it is to be moved. */
  | { type: "large"; sha256: string; size: number; hard_links: number }
  /**
   * `items` is listed only for a folder that is to be deleted or moved; `over_limit` means that listing gave up.
   * With `moves_to`, all that would move has a snapshot too, at its old path and at its new one.
   */
  | { type: "folder"; items: FolderItem[]; over_limit: boolean; moves_to?: string }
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
  /** Where it moves. A folder here is listed, and its `movedTargets` are looked at too. */
  to?: string;
  /** No action changes it: it only settles a doubt, and the reply can be judged without it. */
  optional?: boolean;
}

/** A file that may be rewritten keeps its BOM, and is only ever UTF-8, so it does not go through `decodeDocument`. */
const strictUtf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/**
 * What a regular file with these bytes is to the engine: `text` if they are UTF-8 with no NUL, `too_large` over 16 MiB,
 * and otherwise `binary`, which no action may rewrite. Nothing is ever decoded lossily.
 * @param hardLinks How many names the file has. One with several is not rewritten, since that would part them.
 */
export function entryOfBytes(bytes: Uint8Array, hardLinks = 1): Entry {
  if (bytes.length > MAX_FILE_BYTES) return { type: "too_large", size: bytes.length };
  const file = { sha256: sha256(bytes), size: bytes.length, hard_links: hardLinks };
  const text = decodeText(bytes);
  return text === null ? { type: "binary", ...file } : { type: "text", ...file, text };
}

/** `entryOfBytes` for a file that holds this text as UTF-8. Pass the whole text, with its BOM and line endings. */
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
