import { readdirSync, readlinkSync } from "node:fs";
import path from "node:path";
import { movedTargets } from "../../engine/change";
import {
  type Entry,
  entryOfBytes,
  type FolderItem,
  type Snapshot,
  type Snapshots,
  type Target,
} from "../../engine/snapshot";
import { MAX_FILE_BYTES, MAX_TOUCHED_BYTES, MAX_TOUCHED_FILES } from "../../protocol/limits";
import { sha256 } from "../../protocol/sha256";
import { hashLargeFile, readRegularFile } from "../../system/read-regular-file";
import { isMissing, quietly, reasonOf } from "../../system/system-error";
import type { Workspace } from "../workspace";
import { generatedTest } from "./generated-files";
import { spellingHints } from "./meant-path";
import { isProtected, resolvePath, whyReadOnly } from "./resolve-path";

/** What may still be read. It goes below zero by at most one file, so that the engine sees the limit broken. */
interface Budget {
  bytes: number;
  files: number;
  /** A file that is too large to change is hashed, and its bytes don't count: a move only renames it. */
  hashesLarge?: boolean;
}

type Wanted = Target & { isGenerated: (relative: string, isFolder: boolean) => boolean };

/** The limit on files does not count folders, so a huge tree of empty ones needs a limit of its own. */
const MAX_LISTED_ITEMS = 5 * MAX_TOUCHED_FILES;

/** What lies at each normalised path now. It never throws, and never opens a protected, special or outside file. */
export function readSnapshots(workspace: Workspace, targets: readonly Target[]): Snapshots {
  const isGenerated = generatedTest(workspace);
  const budget: Budget = { bytes: MAX_TOUCHED_BYTES, files: MAX_TOUCHED_FILES };
  const wanted = new Map<string, Wanted>();
  const snapshots = new Map<string, Snapshot>();
  const want = (target: Target, test = isGenerated): void => {
    const earlier = wanted.get(target.path);
    wanted.set(target.path, {
      path: target.path,
      list_folder: target.list_folder || (earlier?.list_folder ?? false),
      is_moved: target.is_moved || earlier?.is_moved,
      to: target.to ?? earlier?.to,
      isGenerated: test,
    });
  };
  for (const target of targets) want(target);

  // The loop also visits the targets that it adds.
  for (const target of wanted.values()) {
    const snapshot = snapshotOf(workspace, target, budget);
    const { entry, real_path, respelled } = snapshot;
    snapshots.set(target.path, snapshot);
    // A safe fix may switch to the spelling on disk.
    if (respelled !== undefined) want({ ...target, path: respelled });
    if (entry.type !== "folder" || entry.moves_to === undefined || entry.over_limit) continue;
    const to = resolvePath(workspace, entry.moves_to).real_path;
    const onceMoved = generatedTest(workspace, { from: real_path, to });
    for (const inner of movedTargets(real_path, entry.items, entry.moves_to)) {
      want(inner, inner.is_moved ? undefined : onceMoved);
    }
  }
  return Object.fromEntries(snapshots);
}

function snapshotOf(workspace: Workspace, target: Wanted, budget: Budget): Snapshot {
  const { entry: known, ...place } = resolvePath(workspace, target.path);
  // Deleting a link to a folder removes the link alone, so what is behind it does not matter.
  const behindLink = place.link && { list_folder: false, to: undefined };
  const entry = known ?? readEntry(workspace, { ...target, ...behindLink, path: place.real_path }, budget);
  const reachable = known === null || known.type === "absent" || known.type === "blocked";
  const generated = reachable && target.isGenerated(place.real_path, entry.type === "folder");
  const read_only = reachable ? readOnlyReason(workspace, place.real_path, entry) : null;
  return {
    ...place,
    ...(generated && { generated }),
    ...(read_only && { read_only }),
    ...(entry.type === "absent" && !place.link && spellingHints(workspace, target.path)),
    entry,
  };
}

/** A folder that is to be deleted or moved is read-only if anything in it is. */
function readOnlyReason(workspace: Workspace, real: string, entry: Entry): string | null {
  // What has just been removed is skipped, and the write looks again.
  const why = (name: string): string | null => quietly(() => whyReadOnly(workspace, name)) ?? null;
  const inner = entry.type === "folder" ? entry.items.find((item) => why(item.path)) : undefined;
  return why(real) ?? (inner ? `${inner.path} is read-only` : null);
}

function readEntry(workspace: Workspace, { path: real, list_folder, is_moved, to }: Target, budget: Budget): Entry {
  const absolute = path.join(workspace.root, real);
  try {
    const read = readRegularFile(absolute, budget.bytes < 0 ? 0 : MAX_FILE_BYTES);
    if (read.type === "too_large") {
      const { size, nlink } = read.stats;
      if (!is_moved || size <= MAX_FILE_BYTES) return { type: "too_large", size };
      return { type: "large", sha256: hashLargeFile(absolute), size, hard_links: nlink };
    }
    if (read.type === "file") {
      budget.bytes -= read.bytes.length;
      return entryOfBytes(read.bytes, read.stats.nlink);
    }
    if (!read.stats.isDirectory()) return { type: "special" };
  } catch (error) {
    return isMissing(error) ? { type: "absent" } : { type: "unreadable", reason: reasonOf(error) };
  }
  const items: FolderItem[] = [];
  try {
    // Each file of a moved folder is read again for its own snapshot, and is counted then.
    const allowed = to === undefined ? budget : { ...budget, hashesLarge: true };
    const complete = (!list_folder && to === undefined) || listInto(items, workspace, real, allowed);
    return { type: "folder", items, over_limit: !complete, ...(to !== undefined && { moves_to: to }) };
  } catch (error) {
    return { type: "unreadable", reason: `something in it can't be read: ${reasonOf(error)}` };
  }
}

/** Adds all below a folder, each folder before its contents. False if it gave up at a limit. */
function listInto(items: FolderItem[], workspace: Workspace, folder: string, budget: Budget): boolean {
  for (const name of readdirSync(path.join(workspace.root, folder)).sort()) {
    const item = readItem(workspace, `${folder}/${name}`, budget);
    if (!item || items.push(item) > MAX_LISTED_ITEMS) return false;
    if (item.type === "folder" ? !listInto(items, workspace, item.path, budget) : --budget.files < 0) return false;
  }
  return true;
}

/** Null for a file that is over what is left of the budget. */
function readItem(workspace: Workspace, relative: string, budget: Budget): FolderItem | null {
  if (isProtected(workspace, relative)) return { type: "protected", path: relative };
  const absolute = path.join(workspace.root, relative);
  const read = readRegularFile(absolute, budget.hashesLarge ? Math.min(budget.bytes, MAX_FILE_BYTES) : budget.bytes);
  if (read.type === "too_large") {
    const { size } = read.stats;
    if (!budget.hashesLarge || size <= MAX_FILE_BYTES) return null;
    return { type: "file", path: relative, size, sha256: hashLargeFile(absolute) };
  }
  if (read.type === "file") {
    budget.bytes -= read.bytes.length;
    return { type: "file", path: relative, size: read.bytes.length, sha256: sha256(read.bytes) };
  }
  const target = read.stats.isSymbolicLink() ? readlinkSync(absolute) : null;
  // A target that is not UTF-8 could not be put back as it was.
  if (target !== null && !target.includes("\uFFFD")) return { type: "link", path: relative, target };
  return { type: read.stats.isDirectory() ? "folder" : "special", path: relative };
}
