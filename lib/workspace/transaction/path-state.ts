import { lstatSync, readlinkSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { MAX_TOUCHED_BYTES } from "../../protocol/limits";
import { isSha256, sha256 } from "../../protocol/sha256";
import { readAttributes } from "../../system/attributes";
import { hashLargeFile, readRegularFile } from "../../system/read-regular-file";
import { errnoOf, isMissing } from "../../system/system-error";
import type { Workspace } from "../workspace";

/** Permissions and owner. A new file has none, and gets the system's defaults. */
const access = z
  .object({
    mode: z.number(),
    uid: z.number(),
    gid: z.number(),
    /** Extended attributes and the ACL, where there are any. */
    attributes: z.record(z.string(), z.string()).optional(),
  })
  .optional();

// A journal is our own, but its hashes and paths become file names, so a damaged one must not get that far.
const stateSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("absent") }),
  z.object({ type: z.literal("file"), sha256: z.string().refine(isSha256), access }),
  z.object({ type: z.literal("link"), target: z.string(), access }),
  z.object({ type: z.literal("folder"), access }),
]);

const insidePath = z.string().refine((name) => name.split("/").every((part) => !/^\.{0,2}$/.test(part)));

export const swapSchema = z.object({
  /** Relative, with no link in it. */
  path: insidePath,
  before: stateSchema,
  after: stateSchema,
  /** For a file that moves here, with or without an edit: the path of the swap that takes it away. */
  from: insidePath.optional(),
  /** In a record: the file was written again during the check, and undo would take some of that back. */
  overlaps: z.literal(true).optional(),
});

export type Access = NonNullable<z.infer<typeof access>>;

/** What a transaction can put at a path, and take away again. */
export type PathState = z.infer<typeof stateSchema>;

/** One path's part in a transaction: what was there goes, and something else comes. */
export type Swap = z.infer<typeof swapSchema>;

interface Observation {
  /** Null for what could not be put back: a special file, or anything behind a link. */
  state: PathState | null;
  /** A huge file has none. */
  bytes?: Buffer;
  hardLinks?: number;
}

export const ABSENT: PathState = { type: "absent" };

/** What lies at a path now. No link is followed, so a folder that was swapped for one can't lead a write astray. */
export function observe(workspace: Workspace, relative: string): Observation {
  return absentIfMissing(() => {
    // Below a file, the next look fails with ENOTDIR, and so finds nothing there.
    const isReal = (parent: string): boolean => !lstatSync(path.join(workspace.root, parent)).isSymbolicLink();
    return parentsOf(relative).every(isReal) ? observeAt(path.join(workspace.root, relative)) : { state: null };
  });
}

/** The same, for a path whose folders are known to be real. */
export function observeAt(absolute: string): Observation {
  return absentIfMissing(() => {
    const read = readRegularFile(absolute, MAX_TOUCHED_BYTES);
    const { stats } = read;
    if (read.type !== "other") {
      const bytes = read.type === "file" ? read.bytes : undefined;
      const state: PathState = { type: "file", sha256: bytes ? sha256(bytes) : hashLargeFile(absolute) };
      return { state, bytes, hardLinks: stats.nlink };
    }
    if (stats.isSymbolicLink()) return { state: { type: "link", target: readlinkSync(absolute) } };
    return { state: stats.isDirectory() ? { type: "folder" } : null };
  });
}

function absentIfMissing(look: () => Observation): Observation {
  try {
    return look();
  } catch (error) {
    if (isMissing(error) || errnoOf(error) === "ENAMETOOLONG") return { state: ABSENT };
    throw error;
  }
}

/** The mode, owner and attributes that a path has now: to put back on undo, and to hand on to a rewritten file. */
export function accessOf(workspace: Workspace, relative: string): Access | undefined {
  const absolute = path.join(workspace.root, relative);
  const stats = lstatSync(absolute, { throwIfNoEntry: false });
  if (!stats) return undefined;
  const attributes = stats.isSymbolicLink() ? {} : readAttributes(absolute);
  return {
    mode: stats.mode & 0o7777,
    uid: stats.uid,
    gid: stats.gid,
    ...(Object.keys(attributes).length > 0 && { attributes }),
  };
}

/** Whether two states hold the same. Permissions don't count: a `chmod` is no reason to refuse. */
export function sameState(a: PathState | null, b: PathState): boolean {
  if (a?.type === "file" && b.type === "file") return a.sha256 === b.sha256;
  if (a?.type === "link" && b.type === "link") return a.target === b.target;
  return a?.type === b.type;
}

/** For each swap whose file moves there with its bytes unchanged: the swap that takes that file from its old path. */
export function sourcesOf<Each extends Swap>(steps: readonly Each[]): Map<Each, Each> {
  const byPath = new Map<string | undefined, Each>(steps.map((swap) => [swap.path, swap]));
  return new Map(
    steps.flatMap((swap) => {
      const source = byPath.get(swap.from);
      return source && sameState(source.before, swap.after) ? [[swap, source]] : [];
    }),
  );
}

/** One rename will do, unless the new path must be cleared or the old one filled, which would leave a gap. */
export function isPlainMove(source: Swap, destination: Swap | undefined): boolean {
  return destination?.before.type === "absent" && source.after.type === "absent";
}

/** The folders above a relative path, the outermost first. */
export function parentsOf(relative: string): string[] {
  const segments = relative.split("/");
  return segments.slice(1).map((_, index) => segments.slice(0, index + 1).join("/"));
}

/** The paths of some swaps, for people: the files, or the folders where there are none. */
export function pathsOf(steps: readonly Swap[]): string[] {
  const files = steps.filter(({ before, after }) =>
    [before, after].some(({ type }) => type === "file" || type === "link"),
  );
  return (files.length > 0 ? files : steps).map((swap) => swap.path).sort();
}
