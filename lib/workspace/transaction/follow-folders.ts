import { closeSync, existsSync, fstatSync, lstatSync, openSync, readlinkSync } from "node:fs";
import path from "node:path";
import { quietly } from "../../system/system-error";
import { type Transaction, transactionOf } from "./placed-swaps";

const REMOVED = Symbol("removed");

/**
 * Keeps hold of the folders that a transaction has written in while `work` runs, since a check takes long enough for one to
 * be renamed. Gives the transaction with the paths that it has then: null if a folder can't be found, or has left the workspace.
 */
export async function followFolders<T>(
  transaction: Transaction,
  work: () => Promise<T>,
): Promise<[T, Transaction | null]> {
  const { workspace, swaps } = transaction;
  const descriptors = new Map<string, number>();
  for (const folder of new Set([workspace.root, ...swaps.map((swap) => path.dirname(swap.absolute))])) {
    // On Windows an open folder could not be removed, and the check's own working folder can't be renamed.
    if (process.platform !== "win32") quietly(() => descriptors.set(folder, openSync(folder, "r")));
  }
  try {
    return [await work(), relocate(transaction, descriptors)];
  } finally {
    for (const descriptor of descriptors.values()) closeSync(descriptor);
  }
}

function relocate(
  { workspace, disk, journal, swaps }: Transaction,
  descriptors: Map<string, number>,
): Transaction | null {
  const root = descriptors.has(workspace.root) ? placeNow(workspace.root, descriptors) : workspace.root;
  if (root === null || root === REMOVED) return null;
  const renamed = new Map<string | undefined, string>();
  for (const swap of swaps) {
    const folder = placeNow(path.dirname(swap.absolute), descriptors);
    if (folder === null) return null;
    const relative = folder === REMOVED ? swap.path : path.relative(root, path.join(folder, path.basename(swap.path)));
    if (relative.startsWith("../")) return null;
    renamed.set(swap.path, relative);
  }
  const steps = journal.steps.map((swap) => ({
    ...swap,
    path: renamed.get(swap.path) ?? swap.path,
    from: renamed.get(swap.from),
  }));
  const dataFolder = path.join(root, path.basename(workspace.dataFolder));
  return transactionOf({ ...workspace, root, dataFolder }, disk, { ...journal, steps });
}

function placeNow(folder: string, descriptors: Map<string, number>): string | typeof REMOVED | null {
  const descriptor = descriptors.get(folder);
  if (descriptor === undefined) return REMOVED;
  const held = fstatSync(descriptor, { bigint: true });
  const isAt = (name: string): boolean => {
    const found = existsSync(name) ? lstatSync(name, { bigint: true }) : null;
    return found?.ino === held.ino && found.dev === held.dev;
  };
  if (isAt(folder)) return folder;
  // Only Linux says where an open folder has gone.
  if (process.platform !== "linux") return held.nlink === 0n ? REMOVED : null;
  const now = readlinkSync(`/proc/self/fd/${descriptor}`);
  return isAt(now) ? now : REMOVED;
}
