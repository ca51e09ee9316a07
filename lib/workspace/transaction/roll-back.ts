import fs from "node:fs";
import path from "node:path";
import { errnoOf } from "../../system/system-error";
import type { Workspace } from "../workspace";
import type { Disk } from "./disk";
import { exists, fileIdOf, findHeld, isHeldChanged, putInPlace, releaseHeld, replaceFile } from "./held-files";
import { type Journal, readBackup, statePath } from "./journal";
import { observe, observeAt, sameState } from "./path-state";
import {
  type Content,
  isRealFolder,
  type PlacedSwap,
  placeSwaps,
  removeStaged,
  stageState,
  syncParents,
  writeContent,
} from "./place-state";

export interface RollbackReport {
  restored: PlacedSwap[];
  /** Paths that someone else has changed since, and that were left so. */
  left: string[];
  /** Absolute paths of the versions that were set aside. */
  kept: string[];
}

export interface RollbackOptions {
  /**
   * What to do with a file that holds neither its old bytes nor the transaction's. After a crash that is the user's
   * work, and is left. After a failed check it is most likely a formatter's, and is displaced. Both versions survive.
   */
  foreign: "leave" | "displace";
  /** The paths that were touched, where that is known. */
  begun?: ReadonlySet<string>;
}

/**
 * Puts back what an uncommitted transaction changed, and closes its journal. It goes by what each path holds now, so
 * it can be cut short and run again. If it throws, the journal stays for the next start.
 */
export function rollBack(workspace: Workspace, disk: Disk, journal: Journal, options: RollbackOptions): RollbackReport {
  const report: RollbackReport = { restored: [], left: [], kept: [] };
  const swaps = placeSwaps(workspace, journal);
  const errors: unknown[] = [];
  const keptAt = (swap: PlacedSwap, version: string): string =>
    statePath(workspace, "kept", journal.key, version, swap.path);

  function restore(swap: PlacedSwap): void {
    const { before, after, absolute } = swap;
    const { state } = observe(workspace, swap.path);
    const isAbsent = state?.type === "absent";
    const held = findHeld(workspace, swap) ?? (isAbsent ? movedTo(swap) : undefined);
    if (!held && sameState(state, before)) return;
    const overwritten = held && overwrittenIn(swap, held);
    if (overwritten) report.kept.push(copyToKept(disk, overwritten, keptAt(swap, "before")));
    const isOurs =
      sameState(state, after) ||
      sameState(state, before) ||
      (isAbsent ? held !== undefined || exists(swap.aside) : state !== null && isMovedFile(swap, absolute));
    // A folder stays while it holds somebody else's files.
    if (isOurs && state?.type === "folder" && fs.readdirSync(absolute).length > 0) return;
    const mayDisplace = options.foreign === "displace" && (isAbsent || state?.type === "file");
    const parent = path.dirname(absolute);
    if (mayDisplace && isAbsent && after.type !== "absent") disk.makeFolder(parent, 0o777);
    // The file itself is gone if a check has cleaned the folder that held it, or an earlier release began the change.
    const backup = !held && before.type === "file" ? readBackup(workspace, journal.key, before.sha256) : null;
    const canRestore = (held || backup || before.type !== "file") && isRealFolder(workspace, parent);
    const mayGo = (isOurs || mayDisplace) && (isAbsent || !isLastCopy(swap));

    if (mayGo && canRestore && putBack(swap, held, backup, isAbsent)) report.restored.push(swap);
    // After an error its folder may be missing only for now, and the next try decides.
    else if (errors.length === 0) leave(swap, held, backup);
  }

  /** Where a moved file lies, for when no second name of it is held. It can only be renamed back on the same disk. */
  function movedTo(swap: PlacedSwap): string | undefined {
    const { destination } = swap;
    if (destination?.before.type !== "absent" || !isRealFolder(workspace, path.dirname(swap.absolute)))
      return undefined;
    if (observe(workspace, destination.path).state?.type !== "file") return undefined;
    if (options.foreign === "displace" && overwrittenIn(swap, destination.absolute)) return undefined;
    const isOnOneDisk = fs.lstatSync(destination.absolute).dev === fs.lstatSync(path.dirname(swap.absolute)).dev;
    return isOnOneDisk ? destination.absolute : undefined;
  }

  /** The old bytes of a moved file, if `name` no longer starts with them. What was only added at its end is no loss. */
  function overwrittenIn({ before, destination }: PlacedSwap, name: string): Buffer | null {
    const old = destination && before.type === "file" ? readBackup(workspace, journal.key, before.sha256) : null;
    return old && !observeAt(name).bytes?.subarray(0, old.length).equals(old) ? old : null;
  }

  /** A moved file that the check wrote over is displaced like any other, and its old path is filled from the backup. */
  function disownOverwritten(swap: PlacedSwap): void {
    const held = swap.destination && findHeld(workspace, swap);
    if (held && fileIdOf(held) === fileIdOf(swap.destination?.absolute) && overwrittenIn(swap, held)) {
      disk.removeFile(held);
    }
  }

  /** Whether `name` is only a second name of the file that moved here. All that was written to it goes back with it. */
  function isMovedFile(swap: PlacedSwap, name: string): boolean {
    const { source } = swap;
    return (
      source !== undefined && [source.absolute, findHeld(workspace, source)].map(fileIdOf).includes(fileIdOf(name))
    );
  }

  /** A moved file may have no backup, so it stays at its new path unless the old one has it, or will. */
  function isLastCopy(swap: PlacedSwap): boolean {
    const { source } = swap;
    if (swap.after.type !== "file" || !source || isMovedFile(swap, swap.absolute)) return false;
    if (sameState(observe(workspace, source.path).state, swap.after)) return false;
    return readBackup(workspace, journal.key, swap.after.sha256) === null;
  }

  function putBack(swap: PlacedSwap, held: string | undefined, backup: Buffer | null, isAbsent: boolean): boolean {
    if (!held) stageState(disk, swap.staged, swap.before, backup);
    const source = held ?? swap.staged;
    const found = isAbsent ? undefined : fs.lstatSync(swap.absolute);
    if (found?.isDirectory()) disk.removeFolder(swap.absolute);
    else if (found) {
      clearAside(swap);
      if (found.isFile() && swap.before.type === "file") return replaceFile(workspace, disk, swap, source);
      disk.rename(swap.absolute, swap.aside);
    }
    if (swap.before.type === "absent") return true;
    if (!putInPlace(disk, source, swap.absolute)) return false;
    disk.removeTree(source);
    return true;
  }

  function leave(swap: PlacedSwap, held: string | undefined, backup: Buffer | null): void {
    report.left.push(swap.path);
    const old = held && fs.lstatSync(held).isFile() ? { copyOf: held } : backup;
    if (old) report.kept.push(copyToKept(disk, old, keptAt(swap, "before")));
  }

  /** What was moved out of the way is judged only now, when nobody can save over it any more. */
  function clearAside(swap: PlacedSwap): void {
    if (!isRealFolder(workspace, path.dirname(swap.aside)) || !exists(swap.aside)) return;
    const { state } = observeAt(swap.aside);
    try {
      const isForeign = state?.type === "file" && !sameState(state, swap.after) && !sameState(state, swap.before);
      if (isForeign && !isMovedFile(swap, swap.aside))
        report.kept.push(copyToKept(disk, { copyOf: swap.aside }, keptAt(swap, "displaced")));
    } catch (error) {
      if (!["ENOSPC", "EDQUOT"].includes(errnoOf(error) ?? "")) throw error;
      // With no room for a copy, the file itself stays, under a name that nothing tidies.
      disk.removeTree(keptAt(swap, "displaced"));
      disk.rename(swap.aside, `${swap.aside}.kept`);
      report.kept.push(`${swap.aside}.kept`);
    }
    disk.removeTree(swap.aside);
  }

  /** A folder was empty when it was taken away, but a program that has it open can still save in it. */
  function keepHeldFolder(swap: PlacedSwap): void {
    const held = swap.before.type === "folder" && findHeld(workspace, swap);
    if (!held || !isHeldChanged(workspace, swap)) return;
    const place = held === swap.heldAt[0] ? keptAt(swap, `held-${swaps.indexOf(swap)}`) : `${held}.kept`;
    disk.makeFolder(path.dirname(place), 0o700);
    disk.rename(held, place);
    report.kept.push(place);
  }

  // First, because that frees space on a full disk.
  removeStaged(workspace, disk, swaps);
  // The next history is staged last: without it, no path had been touched.
  if (fs.existsSync(statePath(workspace, "nextHistory"))) {
    if (options.foreign === "displace") swaps.forEach(disownOverwritten);
    // One path that can't be put back must not keep the others new.
    for (const swap of swaps.toReversed()) {
      try {
        if (options.begun?.has(swap.path) ?? true) restore(swap);
        clearAside(swap);
        keepHeldFolder(swap);
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
    syncParents(workspace, disk, swaps);
    disk.removeFile(statePath(workspace, "nextHistory"));
    removeStaged(workspace, disk, swaps);
  }
  releaseHeld(workspace, disk, swaps);
  disk.removeTree(statePath(workspace, "undo", journal.key));
  disk.removeTree(statePath(workspace, "journalDraft"));
  disk.removeTree(statePath(workspace, "journal"));
  return report;
}

/** What the user must know of a rollback besides that it happened, as sentences. */
export function describeRollback({ left, kept }: RollbackReport): string[] {
  const remarks: string[] = [];
  if (left.length > 0) remarks.push(`Changed by something else since, and so left alone: ${left.join(", ")}.`);
  if (kept.length > 0) remarks.push(`The other versions are kept in ${kept.join(", ")}.`);
  return remarks;
}

export function copyToKept(disk: Disk, content: Content, file: string): string {
  disk.makeFolder(path.dirname(file), 0o700);
  // A copy that is there already was cut short: its source is still in place.
  disk.removeTree(file);
  writeContent(disk, file, content, 0o600);
  disk.syncFolder(path.dirname(file));
  return file;
}
