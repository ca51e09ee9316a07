import { constants, existsSync, lstatSync, statSync } from "node:fs";
import path from "node:path";
import { namesIn } from "../../system/list-folder";
import { hashLargeFile } from "../../system/read-regular-file";
import { errnoFrom, quietly } from "../../system/system-error";
import { statsAt } from "../read/stamp";
import type { Content, Disk } from "./disk";
import { readBackup, statePath } from "./journal";
import { observe, observeAt, sameState } from "./path-state";
import {
  build,
  exists,
  fileIdOf,
  findHeld,
  isFilledFolder,
  isInRealFolder,
  moveToFirst,
  type PlacedSwap,
  putInPlace,
  releaseHeld,
  replaceFile,
  syncParents,
  type Transaction,
} from "./placed-swaps";

interface RollbackReport {
  restored: PlacedSwap[];
  /** Paths that someone else has changed since, and that were left so. */
  left: string[];
  /** Absolute paths of the versions that were set aside. */
  kept: string[];
  /** Those two as sentences. */
  remarks: string[];
}

const NO_ROOM = ["ENOSPC", "EDQUOT"];

/**
 * Puts back what an uncommitted transaction changed, and closes its journal. It goes by what each path holds now, so
 * it can be cut short and run again. If it throws, the journal stays for the next start.
 */
export function rollBack(transaction: Transaction): RollbackReport {
  const { workspace, disk, journal, swaps, begun, wasChecked } = transaction;
  const [restored, left, kept] = [new Set<PlacedSwap>(), new Set<string>(), new Set<string>()];
  const overwritten = new Set<PlacedSwap>();
  const errors: unknown[] = [];
  const keptAt = (swap: PlacedSwap, version: string): string =>
    statePath(workspace, "kept", journal.key, version, swap.path);
  const keep = (swap: PlacedSwap, version: string, content: Content): void =>
    void kept.add(copyToKept(disk, content, keptAt(swap, version)));
  const backupOf = ({ before }: PlacedSwap): Content | null =>
    before.type === "file" ? readBackup(transaction.folder, before.sha256) : null;

  function restore(swap: PlacedSwap): void {
    const { before, after, absolute } = swap;
    if (wasChecked && isInTheWay(swap)) keepFolder(swap, absolute);
    const { state } = observe(workspace, swap.path);
    const isAbsent = state?.type === "absent";
    const moved = isAbsent && isInRealFolder(workspace, absolute) && movedTo(swap);
    const canRename = moved && lstatSync(moved).dev === lstatSync(path.dirname(absolute)).dev;
    const held = findHeld(transaction, swap) ?? (canRename ? moved : undefined);
    if (!held && sameState(state, before)) return;
    const isFilled = state?.type === "folder" && isFilledFolder(absolute);
    // A folder stays while it holds somebody else's files.
    if (isFilled && (before.type === "folder" || (before.type === "absent" && after.type === "folder"))) return;
    // The file itself is gone if a check has cleaned the folder that held it, or an earlier release began the change.
    const backup = !held || (swap.destination && !wasChecked) ? backupOf(swap) : null;
    // After a crash, a moved file goes back with whatever was written over it.
    if (held && backup && !startsWith(held, swap, backup)) keep(swap, "before", backup);
    const isOurs =
      sameState(state, after) ||
      sameState(state, before) ||
      (isAbsent ? held !== undefined || exists(swap.aside) : state !== null && isMovedFile(swap, absolute));
    const mayDisplace = wasChecked && (isAbsent || state?.type === "file");
    if (mayDisplace && isAbsent && after.type !== "absent") disk.makeFolder(path.dirname(absolute), 0o777);
    const canRestore = (held || backup || before.type !== "file") && isInRealFolder(workspace, absolute);
    const mayGo = (isOurs || mayDisplace) && !isFilled && (isAbsent || !isLastCopy(swap));

    if (mayGo && canRestore && putBack(swap, held, backup, isAbsent)) restored.add(swap);
    // After an error its folder may be missing only for now, and the next try decides.
    else if (errors.length === 0) {
      left.add(swap.path);
      const old = held && lstatSync(held).isFile() ? { copyOf: held } : backup;
      if (old) keep(swap, "before", old);
    }
  }

  function putBack(swap: PlacedSwap, held: string | undefined, backup: Content | null, isAbsent: boolean): boolean {
    if (!held) build(disk, swap.staged, swap.before, backup);
    const source = held ?? swap.staged;
    const found = isAbsent ? undefined : lstatSync(swap.absolute);
    if (found?.isDirectory()) disk.removeFolder(swap.absolute);
    else if (found) {
      clearAside(swap);
      if (found.isFile() && swap.before.type === "file") return replaceFile(transaction, swap, source);
      disk.rename(swap.absolute, swap.aside);
    }
    if (swap.before.type === "absent") return true;
    if (!putInPlace(disk, source, swap.absolute)) return false;
    disk.removeTree(source);
    return true;
  }

  /** What was moved out of the way is judged only now, when nobody can save over it any more. */
  function clearAside(swap: PlacedSwap): void {
    const { aside } = swap;
    if (!exists(aside) || !isInRealFolder(workspace, aside)) return;
    const { state } = observeAt(aside);
    const isOurs = sameState(state, swap.after) || sameState(state, swap.before) || isMovedFile(swap, aside);
    const isForeign = state?.type === "file" && !isOurs;
    if (isForeign && !keepIfRoom(swap, "displaced", aside)) {
      // With no room for a copy, the file itself stays, under a name that nothing tidies.
      disk.rename(aside, `${aside}.kept`);
      kept.add(`${aside}.kept`);
    }
    disk.removeTree(aside);
  }

  /** Where a moved file lies, for when no second name of it is held. */
  function movedTo(swap: PlacedSwap): string | undefined {
    const { destination } = swap;
    if (destination?.before.type !== "absent" || overwritten.has(swap)) return undefined;
    const isThere = isInRealFolder(workspace, destination.absolute) && statsAt(destination.absolute)?.isFile();
    return isThere ? destination.absolute : undefined;
  }

  /** A moved file is the old file itself, so what the check wrote to it would go back with it. */
  function takeBackWrites(swap: PlacedSwap): void {
    const held = findHeld(transaction, swap);
    const file = held ?? movedTo(swap);
    const backup = swap.destination && file && backupOf(swap);
    if (!swap.destination || !file || !backup) return;
    if (startsWith(file, swap, backup)) {
      // A program that still has it open, such as a server with its log, keeps its lines and its place.
      if (lstatSync(file).size === sizeOf(backup) || isOpenForWriting(file)) return;
      if (keepIfRoom(swap.destination, "appended", file)) disk.truncate(file, sizeOf(backup));
      return;
    }
    // It is then displaced like any other file, and its old path is filled from the backup.
    overwritten.add(swap);
    if (held && fileIdOf(held) !== fileIdOf(swap.destination.absolute)) keep(swap, "overwritten", { copyOf: held });
    if (held) disk.removeFile(held);
  }

  /** Whether `name` is only a second name of the file that moved here. */
  function isMovedFile({ source }: PlacedSwap, name: string): boolean {
    return (
      source !== undefined && [source.absolute, findHeld(transaction, source)].map(fileIdOf).includes(fileIdOf(name))
    );
  }

  /** A moved file may have no backup, so it stays at its new path unless the old one has it, or will. */
  function isLastCopy(swap: PlacedSwap): boolean {
    const { source } = swap;
    if (!source || isMovedFile(swap, swap.absolute)) return false;
    return !sameState(observe(workspace, source.path).state, swap.after) && backupOf(source) === null;
  }

  /**
   * Whether a new folder must go with what the check left in it, such as `__pycache__`. It must if it has taken a file's
   * place, or if files were moved into it: the same move would be refused while it is there.
   */
  function isInTheWay({ path: folder, before, after, absolute, staged }: PlacedSwap): boolean {
    const isNew = after.type === "folder" && before.type !== "folder";
    if (!isNew || errors.length > 0 || !isInRealFolder(workspace, absolute) || !isFilledFolder(absolute)) return false;
    const below = swaps.filter((swap) => swap.path.startsWith(`${folder}/`));
    if (below.some((swap) => left.has(swap.path))) return false;
    const isOutermost = path.dirname(staged) === path.dirname(absolute);
    return before.type !== "absent" || (isOutermost && below.some((swap) => swap.from !== undefined));
  }

  function keepFolder(swap: PlacedSwap, folder: string): void {
    const inHome = keptAt(swap, `folder-${swaps.indexOf(swap)}`);
    errnoFrom(() => disk.makeFolder(path.dirname(inHome), 0o700), NO_ROOM);
    const place = moveToFirst(transaction, folder, [inHome, ...swap.heldAt.slice(1).map((name) => `${name}.kept`)]);
    if (place) kept.add(place);
  }

  function keepIfRoom(swap: PlacedSwap, version: string, file: string): boolean {
    const isFull = errnoFrom(() => keep(swap, version, { copyOf: file }), NO_ROOM);
    if (isFull) disk.removeTree(keptAt(swap, version));
    return !isFull;
  }

  /** One path that can't be put back must not keep the others new. */
  function forEachSwap(work: (swap: PlacedSwap) => void): void {
    for (const swap of swaps.toReversed()) {
      try {
        work(swap);
      } catch (error) {
        errors.push(error);
      }
    }
  }

  function removeStaged(): void {
    for (const { staged } of swaps) if (exists(staged) && isInRealFolder(workspace, staged)) disk.removeTree(staged);
  }

  function attempt(): void {
    // First, because that frees space on a full disk.
    removeStaged();
    // The next history is staged last: without it, no path had been touched.
    if (existsSync(statePath(workspace, "nextHistory"))) {
      if (wasChecked) forEachSwap(takeBackWrites);
      forEachSwap((swap) => {
        if (begun?.has(swap.path) ?? true) restore(swap);
        clearAside(swap);
        // A folder was empty when it was taken away, but a program that has it open can still save in it.
        const held = swap.before.type === "folder" && findHeld(transaction, swap);
        if (held && isFilledFolder(held)) keepFolder(swap, held);
      });
      if (errors.length > 0) throw errors.splice(0)[0];
      syncParents(transaction);
      disk.removeFile(statePath(workspace, "nextHistory"));
      removeStaged();
    }
    releaseHeld(transaction);
    for (const name of [transaction.folder, statePath(workspace, "journalDraft"), statePath(workspace, "journal")]) {
      disk.removeTree(name);
    }
  }

  try {
    attempt();
  } catch {
    // The first try may have freed the space that was missing.
    attempt();
  }
  const remarks: string[] = [];
  if (left.size > 0) remarks.push(`Changed by something else since, and so left alone: ${[...left].join(", ")}.`);
  if (kept.size > 0) remarks.push(`The other versions are kept in ${[...kept].join(", ")}.`);
  return { restored: [...restored], left: [...left], kept: [...kept], remarks };
}

export function copyToKept(disk: Disk, content: Content, file: string): string {
  disk.makeFolder(path.dirname(file), 0o700);
  // A copy that is there already was cut short: its source is still in place.
  disk.removeTree(file);
  disk.writeFile(file, content, 0o600);
  disk.syncFolder(path.dirname(file));
  return file;
}

/** Whether a file holds a swap's old bytes, with or without more after them. */
function startsWith(file: string, { before }: PlacedSwap, backup: Content): boolean {
  return sameState({ type: "file", sha256: hashLargeFile(file, sizeOf(backup)) }, before);
}

function sizeOf(content: Content): number {
  return content instanceof Uint8Array ? content.length : lstatSync(content.copyOf).size;
}

/** Only Linux tells, and only of the programs that this user may look at. */
function isOpenForWriting(file: string): boolean {
  const descriptors = namesIn("/proc").flatMap((pid) =>
    namesIn(`/proc/${pid}/fd`).map((fd) => `/proc/${pid}/fd/${fd}`),
  );
  const { dev, ino } = lstatSync(file);
  return descriptors.some((link) => {
    const opened = quietly(() => (lstatSync(link).mode & constants.S_IWUSR ? statSync(link) : null));
    return opened?.dev === dev && opened.ino === ino;
  });
}
