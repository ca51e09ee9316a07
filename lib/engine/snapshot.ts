import type * as z from "zod";
import { MAX_FILE_BYTES } from "../protocol/limits";
import { sha256 } from "../protocol/sha256";
import type { snapshotSchema } from "./snapshot-schema";

/** A path as it was at one moment. Plain JSON, so that it can be stored and replayed. */
export type Snapshot = z.infer<typeof snapshotSchema>;

/** What lies at a path, once links are followed. */
export type Entry = Snapshot["entry"];

/** One thing below a folder, at any depth. `path` is relative to the workspace. */
export type FolderItem = Extract<Entry, { type: "folder" }>["items"][number];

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
  try {
    const text = strictUtf8.decode(bytes);
    return text.includes("\0") ? { type: "binary", ...file } : { type: "text", ...file, text };
  } catch {
    return { type: "binary", ...file };
  }
}

/** `entryOfBytes` for a file that holds this text as UTF-8. Pass the whole text, with its BOM and line endings. */
export function entryOfText(text: string): Entry {
  return entryOfBytes(new TextEncoder().encode(text));
}

/** A path that nobody looked at has no snapshot, even if it is called `constructor`. */
export function snapshotAt(snapshots: Snapshots, path: string): Snapshot | undefined {
  return Object.hasOwn(snapshots, path) ? snapshots[path] : undefined;
}

/** The same path, once what lies there is gone. */
export function asAbsent({ real_path, link, generated }: Snapshot): Snapshot {
  return { real_path: link?.path ?? real_path, generated, entry: { type: "absent" } };
}
