// Where a transaction's files lie on their way in and out, and the steps that move them. Applying and rolling back share them.
//
// A transaction never drops the file that it replaces. It holds that file until the commit, so that a save which came
// at the last moment is still there to be found, and a rollback needs no space and loses no attribute.
import { closeSync, existsSync, fstatSync, lstatSync, openSync, readdirSync, readFileSync, type Stats } from "node:fs";
import path from "node:path";
import { UNSUPPORTED } from "../../system/libc";
import { errnoFrom, errnoOf, isMissing } from "../../system/system-error";
import { statsAt } from "../read/stamp";
import type { Workspace } from "../workspace";
import type { Content, Disk } from "./disk";
import { type Journal, statePath } from "./journal";
import { type Access, accessOf, observe, type PathState, parentsOf, type Swap, sourcesOf } from "./path-state";

export interface Transaction {
  workspace: Workspace;
  disk: Disk;
  journal: Journal;
  /** Its own folder in the home folder, for its backups and its record. */
  folder: string;
  swaps: PlacedSwap[];
  /** The paths that were touched, if not all were. */
  begun?: ReadonlySet<string>;
  /**
   * Its check has run. A file that holds neither its old bytes nor ours is then most likely a formatter's, and is
   * displaced. Otherwise, as after a crash, it is the user's work, and is left. Both versions survive.
   */
  wasChecked?: boolean;
}

/** A swap with its absolute paths. */
export interface PlacedSwap extends Swap {
  absolute: string;
  /** Where its new state is built: in the nearest folder that existed before, so that one call puts it in place. */
  staged: string;
  /** Where a file lies just before it is swapped in, and just after it is swapped out. Only what is known is removed from there. */
  aside: string;
  /** Where its old state may be held: out of a check's sight if the disks allow, else in the nearest folder that stays. */
  heldAt: [inHome: string, ...inWorkspace: string[]];
  /** The other end of a move that keeps the bytes: where its new file comes from, and where its old file goes. */
  source?: PlacedSwap;
  destination?: PlacedSwap;
}

/** What a file system answers that has no hard links, or allows none to this file. */
const CANNOT_LINK = ["EPERM", "ENOTSUP", "EOPNOTSUPP", "ENOSYS", "EXDEV", "EMLINK", "EISDIR"];

/** All names follow from the journal alone, so recovery finds them without searching the tree. */
export function transactionOf(workspace: Workspace, disk: Disk, journal: Journal): Transaction {
  const { key, steps } = journal;
  const folder = statePath(workspace, "undo", key);
  const made = new Set(steps.filter((swap) => swap.before.type !== "folder").map((swap) => swap.path));
  const removed = new Set(steps.filter((swap) => swap.after.type !== "folder").map((swap) => swap.path));
  const data = path.basename(workspace.dataFolder);
  const swaps = steps.map((swap, index): PlacedSwap => {
    const parents = parentsOf(swap.path).filter((parent) => !made.has(parent));
    const staying = parents.findLast((parent) => !removed.has(parent));
    const named = (parent: string | undefined, ending: string): string =>
      path.join(workspace.root, parent ?? "", `.papayu-${key}-${index}.${ending}`);
    return {
      ...swap,
      absolute: path.join(workspace.root, swap.path),
      staged: named(parents.at(-1), "tmp"),
      aside: named(parents.at(-1), "new"),
      heldAt: [path.join(folder, `held-${index}`), ...[`${data}/objects`, data, staying].map((at) => named(at, "old"))],
    };
  });
  for (const [swap, source] of sourcesOf(swaps)) [swap.source, source.destination] = [source, swap];
  return { workspace, disk, journal, folder, swaps };
}

/** Builds a file, link or folder whole, with its owner, attributes and mode. False if this user may not give it its owner. */
export function build(disk: Disk, name: string, state: PathState, content?: Content | null): boolean {
  if (state.type === "absent") return true;
  const { access } = state;
  if (state.type === "link") disk.makeLink(state.target, name);
  else if (state.type === "folder") disk.makeFolder(name, access ? 0o700 : 0o777);
  else if (content) disk.writeFile(name, content, access ? 0o600 : 0o666);
  else throw new Error("its bytes are gone");
  if (!access) return true;
  const isOwned = giveOwner(disk, name, access);
  if (state.type === "link") return isOwned;
  disk.setAttributes(name, access.attributes ?? {});
  // After the owner, because a change of owner clears the set-id bits.
  if ((lstatSync(name).mode & 0o7777) !== access.mode) disk.setMode(name, access.mode);
  return isOwned;
}

function giveOwner(disk: Disk, name: string, { uid, gid }: Access): boolean {
  const stats = lstatSync(name);
  if (stats.uid === uid && stats.gid === gid) return true;
  // EINVAL: the owner has no number inside this container.
  return !errnoFrom(() => disk.setOwner(name, uid, gid), ["EPERM", "EINVAL"]);
}

/**
 * Puts `incoming` at a swap's path, and the file that was there at `swap.aside`. The path is never empty.
 * False if the path was found removed or saved again, and nothing has changed.
 */
export function replaceFile({ workspace, disk }: Transaction, swap: PlacedSwap, incoming: string): boolean {
  const { absolute, aside } = swap;
  // After a crash, `aside` is the one name whose file is looked at before it is removed.
  disk.rename(incoming, aside);
  try {
    disk.exchange(aside, absolute);
    return true;
  } catch (error) {
    disk.rename(aside, incoming);
    if (isMissing(error)) return false;
    if (!UNSUPPORTED.includes(errnoOf(error) ?? "")) throw error;
  }
  return renameOver(workspace, disk, swap, incoming);
}

/** With no exchange, the old file gets a second name, or a copy, and the new one is renamed over it. */
function renameOver(workspace: Workspace, disk: Disk, swap: PlacedSwap, incoming: string): boolean {
  const { absolute, aside } = swap;
  const versionOf = (stats: Stats | undefined): string => `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
  const seen = versionOf(statsAt(absolute));
  const state: PathState = { type: "file", sha256: "", access: accessOf(workspace, swap.path) };
  const isCopied = tryLink(disk, absolute, aside) !== "linked";
  if (isCopied) build(disk, aside, state, { copyOf: absolute });
  // A copy misses what is written at the last instant, but the open file has it. Windows can't rename over an open file.
  const old = isCopied && process.platform !== "win32" ? openSync(absolute, "r") : null;
  try {
    if (versionOf(statsAt(absolute)) !== seen) {
      disk.removeFile(aside);
      return false;
    }
    disk.rename(incoming, absolute);
    if (old !== null && versionOf(fstatSync(old)) !== seen) {
      disk.removeFile(aside);
      build(disk, aside, state, readFileSync(old));
    }
    return true;
  } finally {
    if (old !== null) closeSync(old);
  }
}

/** Gives a file a second name, or says why it can't have one. */
export function tryLink(disk: Disk, file: string, name: string): "linked" | "other disk" | "no links" {
  const failure = errnoFrom(() => disk.link(file, name), CANNOT_LINK);
  if (!failure) return "linked";
  return failure === "EXDEV" ? "other disk" : "no links";
}

/** Gives `source` a name that must be free, and says whether it was. `source` may keep its old name too. */
export function putInPlace(disk: Disk, source: string, target: string): boolean {
  const put = (): void => {
    // Where a rename can't refuse a taken name, as on NFS, a link still does.
    if (!lstatSync(source).isFile() || tryLink(disk, source, target) !== "linked") disk.renameIfFree(source, target);
  };
  return !errnoFrom(put, ["EEXIST"]);
}

/** Renames to the first of the places that is on the same disk, and gives it. */
export function moveToFirst({ workspace, disk }: Transaction, name: string, places: string[]): string | undefined {
  return places.find(
    (place) => isInRealFolder(workspace, place) && !errnoFrom(() => disk.rename(name, place), ["EXDEV"]),
  );
}

/** Moves a swap's old file or folder, from `name`, to where it is held. */
export function hold(transaction: Transaction, swap: PlacedSwap, name: string): void {
  if (moveToFirst(transaction, name, swap.heldAt)) return;
  // An overlay file system can't rename a folder of its lower layer at all.
  if (swap.before.type !== "folder") throw new Error("it is a mount of its own");
  transaction.disk.removeFolder(swap.absolute);
}

export function findHeld({ workspace }: Transaction, { heldAt }: PlacedSwap): string | undefined {
  return heldAt.find((place) => exists(place) && isInRealFolder(workspace, place));
}

export function releaseHeld(transaction: Transaction): void {
  for (const swap of transaction.swaps) {
    const held = findHeld(transaction, swap);
    if (held) transaction.disk.removeTree(held);
  }
}

/** Makes the swaps' renames durable. */
export function syncParents({ workspace, disk, swaps }: Transaction): void {
  for (const [folder, name] of new Map(swaps.map(({ absolute }) => [path.dirname(absolute), absolute]))) {
    if (isInRealFolder(workspace, name)) disk.syncFolder(folder);
  }
}

/** Whether a name's folder is there, and in the workspace has no link on the way to it. */
export function isInRealFolder(workspace: Workspace, name: string): boolean {
  if (name.startsWith(workspace.stateFolder)) return existsSync(path.dirname(name));
  const folder = path.relative(workspace.root, path.dirname(name)).replaceAll(path.sep, "/");
  return observe(workspace, folder).state?.type === "folder";
}

export function isFilledFolder(name: string): boolean {
  return statsAt(name)?.isDirectory() === true && readdirSync(name).length > 0;
}

export function exists(name: string): boolean {
  return fileIdOf(name) !== undefined;
}

/** The same for all names of one file, and undefined where nothing is. */
export function fileIdOf(name: string | undefined): string | undefined {
  try {
    const stats = name === undefined ? undefined : lstatSync(name, { throwIfNoEntry: false, bigint: true });
    return stats && `${stats.dev}:${stats.ino}`;
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}
