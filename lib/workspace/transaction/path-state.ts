import fs from "node:fs";
import path from "node:path";
import { MAX_TOUCHED_BYTES } from "../../protocol/limits";
import { sha256 } from "../../protocol/sha256";
import { readRegularFile } from "../../system/read-regular-file";
import { errnoOf, isMissing } from "../../system/system-error";
import type { Workspace } from "../workspace";

/** Permissions and owner. A new file has none, and gets the system's defaults. */
export interface Access {
  mode: number;
  uid: number;
  gid: number;
}

/** What a transaction can put at a path, and take away again. */
export type PathState =
  | { type: "absent" }
  | { type: "file"; sha256: string; access?: Access }
  | { type: "link"; target: string; access?: Access }
  | { type: "folder"; access?: Access };

/** One path's part in a transaction: a single rename, unlink or rmdir. `path` is relative, and has no link in it. */
export interface Swap {
  path: string;
  before: PathState;
  after: PathState;
}

interface Observation {
  /** Null for what could not be put back: a special or huge file, or anything behind a link or a file. */
  state: PathState | null;
  bytes?: Buffer;
  hardLinks?: number;
}

export const ABSENT: PathState = { type: "absent" };

/** What lies at a path now. No link is followed, so a folder that was swapped for one can't lead a write astray. */
export function observe(workspace: Workspace, relative: string): Observation {
  const absolute = path.join(workspace.root, relative);
  try {
    for (const parent of parentsOf(relative)) {
      if (!fs.lstatSync(path.join(workspace.root, parent)).isDirectory()) return { state: null };
    }
    const read = readRegularFile(absolute, MAX_TOUCHED_BYTES);
    const { stats } = read;
    const access = { mode: stats.mode & 0o7777, uid: stats.uid, gid: stats.gid };
    if (read.type === "file") {
      return { state: { type: "file", sha256: sha256(read.bytes), access }, bytes: read.bytes, hardLinks: stats.nlink };
    }
    if (stats.isSymbolicLink()) return { state: { type: "link", target: fs.readlinkSync(absolute), access } };
    return { state: stats.isDirectory() ? { type: "folder", access } : null };
  } catch (error) {
    if (isMissing(error) || errnoOf(error) === "ENAMETOOLONG") return { state: ABSENT };
    throw error;
  }
}

/** Whether two states hold the same. Permissions don't count: a `chmod` is no reason to refuse. */
export function sameState(a: PathState | null, b: PathState): boolean {
  if (a?.type === "file" && b.type === "file") return a.sha256 === b.sha256;
  if (a?.type === "link" && b.type === "link") return a.target === b.target;
  return a?.type === b.type;
}

/** The folders above a relative path, the outermost first. */
export function parentsOf(relative: string): string[] {
  const segments = relative.split("/");
  return segments.slice(1).map((_, index) => segments.slice(0, index + 1).join("/"));
}

/** Swaps that make those folders above a path that neither exist nor are made by `earlier` swaps. */
export function missingParents(workspace: Workspace, relative: string, earlier: readonly Swap[]): Swap[] {
  return parentsOf(relative)
    .filter((parent) => observe(workspace, parent).state?.type === "absent")
    .filter((parent) => !earlier.some((swap) => swap.path === parent))
    .map((parent) => ({ path: parent, before: ABSENT, after: { type: "folder" } }));
}

/** The paths of some swaps, for people: the files, or the folders where there are none. */
export function pathsOf(steps: readonly Swap[]): string[] {
  const files = steps.filter(({ before, after }) => before.type !== "folder" && after.type !== "folder");
  return (files.length > 0 ? files : steps).map((swap) => swap.path).sort();
}
