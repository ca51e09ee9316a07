import fs from "node:fs";
import path from "node:path";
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
import { isMissing, reasonOf } from "../../system/system-error";
import type { Workspace } from "../workspace";
import { generatedTest } from "./generated-files";
import { spellingHints } from "./near-names";
import { whyReadOnly } from "./read-only";
import { isProtected, resolvePath } from "./resolve-path";

/** What may still be read. It goes below zero by at most one file, so that the engine sees the limit broken. */
interface Budget {
  bytes: number;
  files: number;
}

/** The limit on files does not count folders, so a huge tree of empty ones needs a limit of its own. */
const MAX_LISTED_ITEMS = 5 * MAX_TOUCHED_FILES;

/** What lies at each normalised path now. It never throws, and never opens a protected, special or outside file. */
export function readSnapshots(workspace: Workspace, targets: readonly Target[]): Snapshots {
  const isGenerated = generatedTest(workspace);
  const budget: Budget = { bytes: MAX_TOUCHED_BYTES, files: MAX_TOUCHED_FILES };
  const listed = new Set(targets.filter((target) => target.list_folder).map((target) => target.path));
  const moved = new Set(targets.filter((target) => target.is_moved).map((target) => target.path));

  function snapshotOf(relative: string): Snapshot {
    const { entry: known, ...place } = resolvePath(workspace, relative);
    // Deleting a link to a folder removes the link alone, so what is behind it does not matter.
    const wanted = { list_folder: listed.has(relative) && !place.link, is_moved: moved.has(relative) };
    const entry = known ?? readEntry(workspace, { ...wanted, path: place.real_path }, budget);
    const reachable = known === null || known.type === "absent";
    const generated = reachable && isGenerated(place.real_path, entry.type === "folder");
    const read_only = reachable ? readOnlyReason(workspace, place.real_path, entry) : null;
    return {
      ...place,
      ...(generated && { generated }),
      ...(read_only && { read_only }),
      ...(entry.type === "absent" && !place.link && spellingHints(workspace, relative)),
      entry,
    };
  }

  const paths = new Set(targets.map((target) => target.path));
  const snapshots = new Map<string, Snapshot>();
  for (const relative of paths) {
    const snapshot = snapshotOf(relative);
    snapshots.set(relative, snapshot);
    if (snapshot.respelled === undefined) continue;
    // A safe fix may switch to the spelling on disk, so that path gets a snapshot too. The loop visits what is added.
    paths.add(snapshot.respelled);
    if (listed.has(relative)) listed.add(snapshot.respelled);
    if (moved.has(relative)) moved.add(snapshot.respelled);
  }
  return Object.fromEntries(snapshots);
}

/** A folder that is to be deleted is read-only if anything in it is. */
function readOnlyReason(workspace: Workspace, real: string, entry: Entry): string | null {
  try {
    const inner = entry.type === "folder" ? entry.items.find((item) => whyReadOnly(workspace, item.path)) : undefined;
    return whyReadOnly(workspace, real) ?? (inner ? `${inner.path} is read-only` : null);
  } catch {
    // It has just been removed. The write looks again.
    return null;
  }
}

function readEntry(workspace: Workspace, { path: real, list_folder, is_moved }: Target, budget: Budget): Entry {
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
    const complete = !list_folder || listInto(items, workspace, real, budget);
    return { type: "folder", items, over_limit: !complete };
  } catch (error) {
    return { type: "unreadable", reason: `something in it can't be read: ${reasonOf(error)}` };
  }
}

/** Adds all below a folder, each folder before its contents. False if it gave up at a limit. */
function listInto(items: FolderItem[], workspace: Workspace, folder: string, budget: Budget): boolean {
  for (const name of fs.readdirSync(path.join(workspace.root, folder)).sort()) {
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
  const read = readRegularFile(absolute, budget.bytes);
  if (read.type === "too_large") return null;
  if (read.type === "file") {
    budget.bytes -= read.bytes.length;
    return { type: "file", path: relative, size: read.bytes.length, sha256: sha256(read.bytes) };
  }
  const target = read.stats.isSymbolicLink() ? fs.readlinkSync(absolute) : null;
  // A target that is not UTF-8 could not be put back as it was.
  if (target !== null && !target.includes("\uFFFD")) return { type: "link", path: relative, target };
  return { type: read.stats.isDirectory() ? "folder" : "special", path: relative };
}
