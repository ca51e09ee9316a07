import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { type Refusal, type Result, refuse, succeed } from "../../protocol/result";
import { storedJsonText } from "../../system/stored-json";
import { reasonOf } from "../../system/system-error";
import type { Workspace } from "../workspace";
import type { Disk } from "./disk";
import {
  HISTORY_FORMAT,
  type History,
  type HistoryEntry,
  type Journal,
  keysOf,
  recordPath,
  statePath,
  writeJournal,
} from "./journal";
import { observe, type Swap, sameState } from "./path-state";
import { type PlacedSwap, placeSwaps, stageState, switchState, syncParents } from "./place-state";
import { type ForeignBytes, remarksOn, rollBack } from "./roll-back";

export interface TransactionPlan extends Omit<Journal, "key"> {
  /** The new files' bytes, by hash. */
  contents: ReadonlyMap<string, Uint8Array>;
  /** The history once this transaction, whose entry it is given, is committed. */
  nextHistory(entry: HistoryEntry): History;
}

/** A transaction whose files are in place. It must be committed or rolled back before the lock is let go. */
export interface OpenTransaction {
  journal: Journal;
  history: History;
}

/**
 * Writes the journal, the old bytes and the new files, and only then renames. The caller holds the lock. On a refusal
 * nothing has changed; ERR_PREVIEW_STALE means that a path stopped being as `before` says.
 */
export function beginTransaction(workspace: Workspace, disk: Disk, plan: TransactionPlan): Result<OpenTransaction> {
  const { id, action, contents } = plan;
  const journal: Journal = { key: randomBytes(8).toString("hex"), id, action, steps: plan.steps };
  const history = plan.nextHistory({ id, key: journal.key, at: new Date().toISOString() });
  const steps = placeSwaps(workspace, journal);
  const backups = statePath(workspace, "undo", journal.key);
  let subject = workspace.stateFolder;
  const forEachSwap = (work: (swap: PlacedSwap) => void): void => {
    for (const swap of steps) {
      subject = swap.path;
      work(swap);
    }
    subject = workspace.stateFolder;
  };

  try {
    forEachSwap((swap) => requireWritable(workspace, swap));
    writeJournal(workspace, disk, journal);
    disk.makeFolder(backups, 0o700);
    forEachSwap((swap) => {
      saveOldBytes(workspace, disk, swap, backups);
      const bytes = swap.after.type === "file" ? (contents.get(swap.after.sha256) ?? null) : null;
      if (!stageState(disk, swap.staged, swap.after, bytes) && swap.before.type === "file") {
        throw new Error("it belongs to another user or group, and would lose its owner");
      }
    });
    // Staging can take seconds, and an editor does not know of the lock.
    forEachSwap((swap) => requireUnchanged(workspace, swap));
    // Staged now, so that the commit needs no more space.
    disk.writeFile(statePath(workspace, "nextHistory"), storedJsonText(HISTORY_FORMAT, history), 0o600);
    for (const folder of [backups, path.dirname(backups), workspace.stateFolder]) disk.syncFolder(folder);
    forEachSwap((swap) => {
      // Where letter case is ignored, two new names can turn out to be one.
      if (swap.before.type === "absent" && fs.lstatSync(swap.absolute, { throwIfNoEntry: false })) {
        throw new Error("something else now has that name");
      }
      switchState(disk, swap, swap.before, swap.after);
    });
    syncParents(workspace, disk, steps);
    return succeed({ journal, history });
  } catch (error) {
    const refusal = abandon(workspace, disk, journal, "leave", `Could not write ${subject}: ${reasonOf(error)}.`);
    return error instanceof ChangedMeanwhile ? refuse("ERR_PREVIEW_STALE", `${subject} changed meanwhile.`) : refusal;
  }
}

/** Commits, or rolls back and refuses. `steps` replaces the journal's, where a check has rewritten files. */
export function commitTransaction(
  workspace: Workspace,
  disk: Disk,
  { journal, history }: OpenTransaction,
  steps?: Swap[],
): Result<void> {
  try {
    if (steps) writeJournal(workspace, disk, { ...journal, steps });
    disk.rename(statePath(workspace, "nextHistory"), statePath(workspace, "history"));
  } catch (error) {
    const cause = `Could not write ${workspace.stateFolder}: ${reasonOf(error)}.`;
    return abandon(workspace, disk, journal, steps ? "displace" : "leave", cause);
  }
  try {
    closeCommitted(workspace, disk, journal, history);
  } catch {
    // The change stands. Its journal is still there, so the next writer finishes tidying.
  }
  return succeed(undefined);
}

/** Turns a committed transaction's journal into its record, and drops the records that nothing can reach any more. */
export function closeCommitted(workspace: Workspace, disk: Disk, journal: Journal, history: History): void {
  disk.syncFolder(workspace.stateFolder);
  removeUnreachable(workspace, disk, history);
  disk.makeFolder(statePath(workspace, "undo", journal.key), 0o700);
  disk.rename(statePath(workspace, "journal"), recordPath(workspace, journal.key));
}

export function removeUnreachable(workspace: Workspace, disk: Disk, history: History): void {
  const reachable = keysOf(history);
  const folder = statePath(workspace, "undo");
  for (const key of fs.existsSync(folder) ? fs.readdirSync(folder) : []) {
    if (!reachable.has(key)) disk.removeTree(path.join(folder, key));
  }
}

/** Rolls back after an I/O error, and says truthfully how things stand. */
export function abandon(
  workspace: Workspace,
  disk: Disk,
  journal: Journal,
  foreign: ForeignBytes,
  cause: string,
): Refusal {
  try {
    const remarks = remarksOn(rollBack(workspace, disk, journal, foreign));
    const verdict = remarks.length === 0 ? "No file was changed." : "The change was rolled back.";
    return refuse("ERR_IO", [cause, verdict, ...remarks].join(" "));
  } catch (error) {
    const advice = "The old bytes are saved: mend the cause, and the next write or start puts them back.";
    return refuse("ERR_IO", `${cause} Rolling back failed too: ${reasonOf(error)}. ${advice}`);
  }
}

class ChangedMeanwhile extends Error {}

function requireUnchanged(workspace: Workspace, swap: Swap): Buffer | undefined {
  const { state, bytes } = observe(workspace, swap.path);
  if (!sameState(state, swap.before)) throw new ChangedMeanwhile();
  return bytes;
}

function saveOldBytes(workspace: Workspace, disk: Disk, swap: Swap, backups: string): void {
  if (swap.before.type !== "file") return;
  const backup = path.join(backups, swap.before.sha256);
  const bytes = requireUnchanged(workspace, swap);
  if (bytes && !fs.existsSync(backup)) disk.writeFile(backup, bytes, 0o600);
}

/** A rename would replace a read-only file without complaint, and root may write anywhere. The mark is respected. */
function requireWritable(workspace: Workspace, swap: PlacedSwap): void {
  const folder = path.dirname(swap.staged);
  if (isReadOnly(folder)) throw new Error(`the folder ${path.relative(workspace.root, folder) || "."} is read-only`);
  const exists = swap.before.type === "file" || swap.before.type === "folder";
  if (exists && isReadOnly(swap.absolute)) throw new Error("it is read-only");
}

function isReadOnly(absolute: string): boolean {
  if ((fs.statSync(absolute).mode & 0o222) === 0) return true;
  try {
    fs.accessSync(absolute, fs.constants.W_OK);
    return false;
  } catch {
    return true;
  }
}
