import fs from "node:fs";
import path from "node:path";
import type { Workspace } from "../workspace";
import type { Disk } from "./disk";
import { type Journal, readBackup, statePath } from "./journal";
import { observe, type PathState, sameState } from "./path-state";
import {
  isRealFolder,
  type PlacedSwap,
  placeSwaps,
  removeStaged,
  stageState,
  switchState,
  syncParents,
} from "./place-state";

export interface RollbackReport {
  restored: PlacedSwap[];
  /** Paths that someone else has changed since, and that were left so. */
  left: string[];
  /** Absolute paths of the versions that were set aside. */
  kept: string[];
}

/**
 * What to do with a file that holds neither its old bytes nor the transaction's. After a crash that is the user's
 * work, and is left. After a failed check it is most likely a formatter's, and is displaced. Both versions survive.
 */
export type ForeignBytes = "leave" | "displace";

/**
 * Puts back what an uncommitted transaction changed, and closes its journal. It goes by what each path holds now, so
 * it can be cut short and run again. If it throws, the journal stays for the next start.
 */
export function rollBack(workspace: Workspace, disk: Disk, journal: Journal, foreign: ForeignBytes): RollbackReport {
  const report: RollbackReport = { restored: [], left: [], kept: [] };
  const steps = placeSwaps(workspace, journal);
  const errors: unknown[] = [];
  const oldBytes = ({ before }: PlacedSwap): Buffer | null =>
    before.type === "file" ? readBackup(workspace, journal.key, before.sha256) : null;

  function keep(swap: PlacedSwap, version: "before" | "displaced", bytes: Buffer | null | undefined): void {
    if (bytes) report.kept.push(setAside(disk, statePath(workspace, "kept", journal.key, version, swap.path), bytes));
  }

  function restore(swap: PlacedSwap): void {
    const { state, bytes } = observe(workspace, swap.path);
    if (sameState(state, swap.before)) return;
    const ours = sameState(state, swap.after);
    // A folder that we made stays while it holds somebody else's files.
    if (ours && state?.type === "folder" && fs.readdirSync(swap.absolute).length > 0) return;
    const old = oldBytes(swap);
    const displacing = !ours && foreign === "displace" && canDisplace(state, swap.before);
    const parent = path.dirname(swap.absolute);
    if (displacing && state?.type === "absent") disk.makeFolder(parent, 0o777);
    if (!state || !(ours || displacing) || (swap.before.type === "file" && !old) || !isRealFolder(workspace, parent)) {
      // After an error its folder may be missing only for now, and the next try decides.
      if (errors.length > 0) return;
      report.left.push(swap.path);
      keep(swap, "before", old);
      return;
    }
    if (displacing) keep(swap, "displaced", bytes);
    stageState(disk, swap.staged, swap.before, old);
    switchState(disk, swap, state, swap.before);
    report.restored.push(swap);
  }

  // First, because that frees space on a full disk.
  removeStaged(workspace, disk, steps);
  // The next history is staged last: without it, no path had been touched.
  if (fs.existsSync(statePath(workspace, "nextHistory"))) {
    // One path that can't be put back must not keep the others new.
    for (const swap of steps.toReversed()) {
      try {
        restore(swap);
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
    syncParents(workspace, disk, steps);
    disk.removeFile(statePath(workspace, "nextHistory"));
  }
  disk.removeTree(statePath(workspace, "undo", journal.key));
  disk.removeTree(statePath(workspace, "journalDraft"));
  disk.removeTree(statePath(workspace, "journal"));
  return report;
}

/** What the user must know of a rollback besides that it happened, as sentences. */
export function remarksOn({ left, kept }: RollbackReport): string[] {
  const remarks: string[] = [];
  if (left.length > 0) remarks.push(`Changed by something else since, and so left alone: ${left.join(", ")}.`);
  if (kept.length > 0) remarks.push(`The other versions are kept in ${kept.join(", ")}.`);
  return remarks;
}

/** Only a file's bytes can be set aside, and a folder can't be renamed over one. */
function canDisplace(current: PathState | null, before: PathState): boolean {
  return current?.type === "absent" || (current?.type === "file" && before.type !== "folder");
}

function setAside(disk: Disk, file: string, bytes: Buffer): string {
  disk.makeFolder(path.dirname(file), 0o700);
  // A copy that is there already was cut short: its source is still in place.
  disk.removeTree(file);
  disk.writeFile(file, bytes, 0o600);
  disk.syncFolder(path.dirname(file));
  return file;
}
