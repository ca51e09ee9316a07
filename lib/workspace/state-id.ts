// Which folder under `<home>/workspaces` holds a workspace's private state. A path won't do: projects are renamed, and
// others take their place. Two signs are used, since each alone can be lost.
// - The inode and birth time outlast `mv`, `git clean` and a restart. A copy has others, but so may a remounted folder.
// - A random mark, in `.git` and `.papa-yu`, goes wherever the files go, and so into a copy too.

import { randomUUID } from "node:crypto";
import { chmodSync, cpSync, existsSync, statSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { sha256 } from "../protocol/sha256";
import { namesIn } from "../system/list-folder";
import { readIfRegular } from "../system/read-regular-file";
import { removeTree, rename } from "../system/rename-and-remove";
import { readStoredJson, storedFormat, writeStoredJson } from "../system/stored-json";
import { quietly, tryTo } from "../system/system-error";
import { adoptOwner, writeAtomically } from "../system/write-atomically";
import { statsAt } from "./read/stamp";

const ownerSchema = z.object({
  root: z.string(),
  inode: z.string(),
  mark: z.string(),
  /** The inode proves nothing without the mark: it has no birth time, or the mark lay where `git clean` leaves it. */
  needs_mark: z.boolean(),
  at: z.string(),
});

/** What a state folder's `folder.json` says of the workspace, as it was last seen. */
type Owner = z.infer<typeof ownerSchema>;

export const OWNER_FILE = "folder.json";
export const MARK_FILE = "papayu-id";
const MARKED_FOLDERS = [".git", ".papa-yu"];
const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

const OWNER_FORMAT = storedFormat({ upgrades: [], schema: () => ownerSchema });

/** The name of a workspace's folder among `states`. For a folder that has no state yet, nothing is written. */
export function findStateId(root: string, states: string): string {
  const [inode, marks] = [inodeOf(root), marksIn(root)];
  const isOurs = (id: string): boolean => {
    const owner = ownerOf(states, id);
    if (owner?.inode !== inode) return false;
    return marks.includes(owner.mark) || !(owner.needs_mark || wasRefilled(root, path.join(states, id)));
  };
  const claim = (id: string): string => {
    markFolder(root, path.join(states, id));
    return id;
  };
  // The first two are the usual names, and spare a look at all the others.
  const known = [idOf(inode), idOf(root)].find(isOurs) ?? namesIn(states).find(isOurs);
  if (known) return claim(known);

  let id = idOf(inode);
  while (existsSync(path.join(states, id, OWNER_FILE))) id = idOf(id);
  if (existsSync(path.join(states, id))) return id;
  const marked = markedAlike(states, marks);
  // The folder that it was copied from is still there, and keeps its state to itself.
  if (marked.some(stillExists)) return id;
  const earlier = marked.find((owner) => owner.root === root) ?? marked[0] ?? findUnmarked(root, states);
  if (!earlier) return id;
  if (earlier.root === root) return claim(earlier.id);
  // It came from another disk or mount, or is the copy of a folder that we can't find. So that one loses nothing.
  copyState(path.join(states, earlier.id), path.join(states, id));
  return claim(id);
}

/** Brings the marks and `folder.json` up to date. It makes no folder in the workspace, and never throws. */
export function markFolder(root: string, stateFolder: string): void {
  const [states, id] = [path.dirname(stateFolder), path.basename(stateFolder)];
  const stored = readStoredJson(path.join(stateFolder, OWNER_FILE), OWNER_FORMAT);
  if (!stored.ok && stored.code === "ERR_NEWER_FORMAT") return;
  const was = stored.ok ? stored.value : null;
  const found = marksIn(root);
  // A mark is kept where possible, since another home folder may know the workspace by it. A copy needs its own.
  const isCopy = !was && markedAlike(states, found).some((owner) => owner.id !== id && stillExists(owner));
  const mark = (isCopy ? undefined : (found[0] ?? was?.mark)) ?? randomUUID();
  const [isInGit = false] = MARKED_FOLDERS.map((name) => writeMark(root, path.join(root, name), mark));
  // If this fails, the next write tries again.
  quietly(() => {
    const inode = inodeOf(root);
    const now = { root, inode, mark, needs_mark: isInGit || inode.endsWith(" 0") };
    if (was && Object.entries(now).every(([key, value]) => was[key as keyof Owner] === value)) return;
    writeStoredJson(path.join(stateFolder, OWNER_FILE), OWNER_FORMAT, { ...now, at: new Date().toISOString() });
    chmodSync(stateFolder, 0o700);
  });
}

function writeMark(root: string, folder: string, mark: string): boolean {
  if (!statsAt(folder)?.isDirectory()) return false;
  if (markIn(folder) === mark) return true;
  const written = tryTo("mark", () => writeAtomically(path.join(folder, MARK_FILE), `${mark}\n`));
  adoptOwner(root, path.join(folder, MARK_FILE));
  return written.ok;
}

function marksIn(root: string): string[] {
  return MARKED_FOLDERS.flatMap((name) => markIn(path.join(root, name)) ?? []);
}

function markIn(folder: string): string | undefined {
  if (!statsAt(folder)?.isDirectory()) return undefined;
  return readIfRegular(path.join(folder, MARK_FILE), 100)?.toString().match(UUID)?.[0];
}

/** The states of folders that had one of these marks, the latest first. */
function markedAlike(states: string, marks: string[]): (Owner & { id: string })[] {
  return (marks.length > 0 ? namesIn(states) : [])
    .flatMap((id) => {
      const owner = ownerOf(states, id);
      return owner && marks.includes(owner.mark) ? { ...owner, id } : [];
    })
    .sort((a, b) => b.at.localeCompare(a.at));
}

/** Whether all in a folder was made after its state was last written. One file alone may just have been saved anew. */
function wasRefilled(root: string, stateFolder: string): boolean {
  const written = statsAt(stateFolder)?.mtimeMs ?? 0;
  const names = namesIn(root);
  return names.length > 1 && names.every((name) => (statsAt(path.join(root, name))?.birthtimeMs ?? 0) > written);
}

/** Whether a folder lies where it was last seen, or was only renamed since. */
function stillExists({ root, inode, mark }: Owner): boolean {
  const isIt = (folder: string): boolean =>
    statsAt(folder)?.isDirectory() === true &&
    inodeOf(folder) === inode &&
    (!inode.endsWith(" 0") || marksIn(folder).includes(mark));
  return isIt(root) || siblingsOf(root).some(isIt);
}

/**
 * State with no `folder.json` was stored before version 0.2, under the digest of its workspace's path. What tells whose
 * it is are the traces of its runs, which lie in that workspace.
 */
function findUnmarked(root: string, states: string): { id: string; root?: string } | undefined {
  const isUnmarked = (id: string): boolean => !existsSync(path.join(states, id, OWNER_FILE));
  const runsOf = (id: string): string[] => {
    const state = path.join(states, id);
    const texts = ["history.json", "journal.json"].map((name) => readIfRegular(path.join(state, name), Infinity));
    const steps = namesIn(path.join(state, "sessions")).flatMap((session) =>
      namesIn(path.join(state, "sessions", session)),
    );
    return [...texts, ...steps].join(" ").match(UUID) ?? [];
  };
  const tracesIn = (folder: string): string => path.join(folder, ".papa-yu", "traces");
  const ranIn = (folder: string, id: string): boolean =>
    runsOf(id).some((run) => existsSync(path.join(tracesIn(folder), `${run}.json`)));

  const own = idOf(root);
  const state = isUnmarked(own) ? statsAt(path.join(states, own)) : undefined;
  if (state) {
    // After `git clean` there are no traces. Then the folder must have been here all along: a rename sets its ctime alone.
    const { birthtimeMs, ctimeMs, mtimeMs } = statSync(root);
    const wasHere = (ctimeMs > mtimeMs ? ctimeMs : birthtimeMs) <= state.mtimeMs;
    if (wasHere || ranIn(root, own) || runsOf(own).length === 0) return { id: own, root };
  }
  const id = existsSync(tracesIn(root))
    ? namesIn(states).find((each) => isUnmarked(each) && ranIn(root, each))
    : undefined;
  if (id === undefined || siblingsOf(root).some((folder) => idOf(folder) === id && ranIn(folder, id))) return undefined;
  return { id };
}

function copyState(from: string, to: string): void {
  const partial = `${to}.${randomUUID()}`;
  // An index is rebuilt, and may be in use.
  const filter = (name: string): boolean => !/^(index|lock$|folder\.json$)/.test(path.relative(from, name));
  try {
    cpSync(from, partial, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true, filter });
    rename(partial, to);
  } catch (error) {
    removeTree(partial);
    // Another process may have been quicker.
    if (!existsSync(to)) throw error;
  }
}

function ownerOf(states: string, id: string): Owner | null {
  const file = path.join(states, id, OWNER_FILE);
  const stored = existsSync(file) ? readStoredJson(file, OWNER_FORMAT) : null;
  return stored?.ok ? stored.value : null;
}

/** The device's number is left out, as a restart or a remount may change it. A deleted folder's inode is soon reused. */
function inodeOf(folder: string): string {
  const { ino, birthtimeNs } = statSync(folder, { bigint: true });
  return `${ino} ${birthtimeNs}`;
}

function idOf(text: string): string {
  return sha256(text).slice(0, 24);
}

function siblingsOf(folder: string): string[] {
  return namesIn(path.dirname(folder)).map((name) => path.join(path.dirname(folder), name));
}
