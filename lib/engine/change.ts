import type { Action } from "../protocol/reply";
import { type Entry, type FolderItem, type Snapshots, snapshotAt, type Target } from "./snapshot";

export interface ChangeBase {
  /** The normalised path, as the reply named it: the key of its snapshot. */
  path: string;
  kind: Action["kind"];
  /** For the preview: "match 2 of 3", converted line endings. */
  notes: string[];
  /** For the preview, more loudly: a generated file, an overruled suspicion. */
  warnings: string[];
}

export interface NewText {
  /** The whole new file, with its BOM and line endings. */
  text: string;
  /** Normalising gave the file its final newline, which a diff therefore leaves unpainted. */
  final_newline_added?: boolean;
}

/**
 * One thing to do on disk. A write goes to the snapshot's `real_path`; deleting a link removes the link alone.
 * A move renames a file, a link or an empty folder, and keeps the bytes unless `text` is given. A folder's move is one
 * change for each of these in it. Every `path` names the disk as it is, so a new file can share its path with a move.
 */
export type Change =
  | (ChangeBase & NewText & { op: "write" })
  | (ChangeBase & Partial<NewText> & { op: "move"; to: string })
  | (ChangeBase & { op: "delete_file" | "make_folder" | "delete_folder" });

/** A change as people and traces see it. Hashes and sizes are null on the side where no file is. */
export interface FileChange extends ChangeBase {
  /** Where a moved file goes. The figures "after" are then those of this path. */
  to?: string;
  sha256_before: string | null;
  sha256_after: string | null;
  bytes_before: number | null;
  bytes_after: number | null;
  /** A unified diff. */
  diff: string;
}

/** The text that a change writes, if it writes one. */
export function newTextOf(change: Change): string | undefined {
  return "text" in change ? change.text : undefined;
}

/** Where the file lies once the change is made. */
export function finalPathOf(change: Change): string {
  return change.op === "move" ? change.to : change.path;
}

/** The keys of all the snapshots that a change rests on. */
export function pathsOfChange(change: Change): string[] {
  return change.op === "move" ? [change.path, change.to] : [change.path];
}

/** A changed file's name in one line: its path, and where it moves. */
export function labelOf({ path, to }: { path: string; to?: string }): string {
  return to === undefined ? path : `${path} → ${to}`;
}

/** What must be looked at again before a change is written. */
export function targetsOfChange(change: Change): Target[] {
  return pathsOfChange(change).map((path) => ({
    path,
    list_folder: change.op === "delete_folder",
    is_moved: change.op === "move" && path === change.path,
  }));
}

/** What a change starts from. A file that is made at a path which another change frees starts from nothing. */
export function oldEntryOf(change: Change, changes: readonly Change[], snapshots: Snapshots): Entry | undefined {
  const isFreed = change.op === "write" && changes.some(({ op, path }) => op !== "write" && path === change.path);
  return isFreed ? undefined : snapshotAt(snapshots, change.path)?.entry;
}

/** The moves that make up a folder's: one for each file, link and empty folder. `folder` is its real path. */
export function movesOfFolder(folder: string, items: FolderItem[], to: string): { path: string; to: string }[] {
  const parents = new Set(items.map(({ path }) => path.slice(0, path.lastIndexOf("/"))));
  return items.flatMap(({ path }) => (parents.has(path) ? [] : { path, to: to + path.slice(folder.length) }));
}

/** What must be looked at, besides the folder itself, before its move can be judged. */
export function movedTargets(folder: string, items: FolderItem[], to: string): Target[] {
  return movesOfFolder(folder, items, to).flatMap((move) => [
    { path: move.path, list_folder: false, is_moved: true },
    { path: move.to, list_folder: false },
  ]);
}

/** Whether a path lies in a folder, at any depth. */
export function isBelow(path: string, folder: string): boolean {
  return path[folder.length] === "/" && path.startsWith(folder);
}
