import { randomBytes } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { type Refusal, type Result, refuse, succeed } from "../../protocol/result";
import { storedJsonText } from "../../system/stored-json";
import { errnoFrom, MISSING, reasonOf } from "../../system/system-error";
import { whyReadOnly } from "../read/resolve-path";
import type { Workspace } from "../workspace";
import type { Content, Disk } from "./disk";
import {
  HISTORY_FORMAT,
  type History,
  historyAfter,
  JOURNAL_FORMAT,
  type Journal,
  RECORD_FILE,
  removeUnreachable,
  statePath,
  writeBackup,
} from "./journal";
import { isPlainMove, observe, observeAt, type Swap, sameState, sourcesOf } from "./path-state";
import {
  build,
  exists,
  fileIdOf,
  findHeld,
  hold,
  isFilledFolder,
  isInRealFolder,
  type PlacedSwap,
  putInPlace,
  releaseHeld,
  replaceFile,
  syncParents,
  type Transaction,
  transactionOf,
  tryLink,
} from "./placed-swaps";
import { rollBack } from "./roll-back";

interface TransactionPlan extends Omit<Journal, "key"> {
  /** The new files' bytes, by hash. Those of a file that only moves may be left out. */
  contents: ReadonlyMap<string, Content>;
  /** As it is before this transaction. */
  history: History;
  /** A check will run before the commit, and may write over the files that move. */
  willBeChecked?: boolean;
}

/** A transaction whose files are in place. It must be committed or abandoned before the lock is let go. */
export interface OpenTransaction extends Transaction, Pick<TransactionPlan, "contents"> {
  /** The journal as it was written. */
  written: string;
  nextHistory: History;
  /** The ids of the files that were moved, and not copied. What is written to them arrives at their new paths. */
  moved: Set<string | undefined>;
}

/** `unfinished` says that files may still hold the change, and `kept` where the rollback put other versions of them. */
export type WriteRefusal = Refusal & { unfinished?: true; kept?: string[] };

/** Somebody else has written to a path. An editor does not know of the lock. */
class ConcurrentChange extends Error {}

/**
 * Writes the journal, the old bytes and the new files, and only then swaps them. The caller holds the lock. On a refusal
 * nothing has changed; ERR_PREVIEW_STALE means that a path stopped being as `before` says.
 */
export function beginTransaction(workspace: Workspace, disk: Disk, plan: TransactionPlan): Result<OpenTransaction> {
  const journal: Journal = { key: randomBytes(8).toString("hex"), id: plan.id, action: plan.action, steps: plan.steps };
  const nextHistory = historyAfter(plan.history, journal);
  const written = storedJsonText(JOURNAL_FORMAT, journal);
  const [moved, begun] = [new Set<string | undefined>(), new Set<string>()];
  const open = { ...transactionOf(workspace, disk, journal), contents: plan.contents, written, nextHistory, moved };
  // What a failure is blamed on.
  let subject = workspace.stateFolder;
  const forEachSwap = (work: (swap: PlacedSwap) => void): void => {
    for (const swap of open.swaps) {
      subject = swap.path;
      work(swap);
    }
    subject = workspace.stateFolder;
  };

  try {
    forEachSwap((swap) => {
      const reason = whyReadOnly(workspace, swap.path);
      if (reason) throw new Error(reason);
    });
    disk.writeFile(statePath(workspace, "journalDraft"), written, 0o600);
    disk.rename(statePath(workspace, "journalDraft"), statePath(workspace, "journal"));
    disk.makeFolder(open.folder, 0o700);
    forEachSwap((swap) => {
      const { before, after, source } = swap;
      const bytes = requireUnchanged(workspace, swap);
      if (before.type === "file" && !bytes && !swap.destination) throw new Error("it is too large to save for undo");
      // If this fails, it is the home folder's disk that is full.
      subject = workspace.stateFolder;
      if (before.type === "file" && (plan.willBeChecked || (bytes && needsBackup(disk, swap)))) {
        writeBackup(disk, open.folder, before.sha256, bytes ?? { copyOf: swap.absolute });
      }
      subject = swap.path;
      if (source) stageMove(open, swap, source);
      else stage(disk, swap, after.type === "file" ? plan.contents.get(after.sha256) : undefined);
    });
    // Staged now, so that the commit needs no more space.
    disk.writeFile(statePath(workspace, "nextHistory"), storedJsonText(HISTORY_FORMAT, nextHistory), 0o600);
    for (const folder of [open.folder, path.dirname(open.folder), workspace.stateFolder]) disk.syncFolder(folder);
    // A move deals with its source too.
    forEachSwap((swap) => begun.has(swap.path) || swapIn(open, swap, begun));
    syncParents(open);
    return succeed(open);
  } catch (error) {
    if (error instanceof ConcurrentChange) return abandon({ ...open, begun }, changedMeanwhile(subject), subject);
    return abandon({ ...open, begun }, `Could not write ${subject}: ${reasonOf(error)}.`);
  }
}

/** Commits, or rolls back and refuses. After a check, `steps` is what to record for undo. */
export function commitTransaction(open: OpenTransaction, steps?: Swap[]): Result<void> {
  const { workspace, disk, journal, folder } = open;
  try {
    const saved = open.swaps.find((swap) => wasSavedOver(open, swap));
    if (saved) return abandon(open, changedMeanwhile(saved.path), saved.path);
    const record = steps && storedJsonText(JOURNAL_FORMAT, { ...journal, steps });
    if (record && record !== open.written) {
      // The journal stays as it is: after a crash, the check's own writes must not be taken for ours.
      disk.writeFile(path.join(folder, RECORD_FILE), record, 0o600);
      disk.syncFolder(folder);
    }
    disk.rename(statePath(workspace, "nextHistory"), statePath(workspace, "history"));
  } catch (error) {
    return abandon(open, `Could not write ${workspace.stateFolder}: ${reasonOf(error)}.`);
  }
  try {
    closeCommitted(open, open.nextHistory);
    if (steps) removeBackupsOfMoves(open, steps);
  } catch {
    // The change stands. Its journal is still there, so the next writer finishes tidying.
  }
  return succeed(undefined);
}

/** Turns a committed transaction's journal into its record, and drops the records that nothing can reach any more. */
export function closeCommitted(transaction: Transaction, history: History): void {
  const { workspace, disk, folder } = transaction;
  disk.syncFolder(workspace.stateFolder);
  releaseHeld(transaction);
  removeUnreachable(workspace, disk, history);
  disk.makeFolder(folder, 0o700);
  const record = path.join(folder, RECORD_FILE);
  if (existsSync(record)) disk.removeFile(statePath(workspace, "journal"));
  else disk.rename(statePath(workspace, "journal"), record);
}

/** Rolls back, and says truthfully how things stand. With `stalePath`, it is because somebody else has written there. */
export function abandon(open: OpenTransaction, cause: string, stalePath?: string): WriteRefusal {
  try {
    const { left, kept, remarks } = rollBack(open);
    // A file that was saved on top of our version has the change in it.
    if (left.some((name) => name !== stalePath)) {
      const message = [cause, "The change was not wholly rolled back.", ...remarks].join(" ");
      return { ...refuse("ERR_IO", message), unfinished: true };
    }
    const verdict = remarks.length === 0 ? "No file was changed." : "The change was rolled back.";
    const code = stalePath === undefined ? "ERR_IO" : "ERR_PREVIEW_STALE";
    return { ...refuse(code, [cause, verdict, ...remarks].join(" ")), kept };
  } catch (error) {
    const advice = "The old bytes are saved: mend the cause, and the next write or start puts them back.";
    return { ...refuse("ERR_IO", `${cause} Rolling back failed too: ${reasonOf(error)}. ${advice}`), unfinished: true };
  }
}

const changedMeanwhile = (name: string): string => `${name} changed while it was being written.`;

/** A file that is only renamed needs none, if its second name can be held in the home folder. */
function needsBackup(disk: Disk, swap: PlacedSwap): boolean {
  if (!isPlainMove(swap, swap.destination) || tryLink(disk, swap.absolute, swap.heldAt[0]) !== "linked") return true;
  disk.removeFile(swap.heldAt[0]);
  return false;
}

/** They were only for the time of the check, and may be huge: undo renames such a file back. */
function removeBackupsOfMoves({ disk, folder }: Transaction, steps: Swap[]): void {
  const moves = [...sourcesOf(steps)].filter(([destination, source]) => isPlainMove(source, destination));
  const renamed = new Set(moves.map(([, source]) => source));
  const needed = new Set(steps.map((swap) => !renamed.has(swap) && swap.before.type === "file" && swap.before.sha256));
  for (const name of readdirSync(folder)) {
    if (name !== RECORD_FILE && !needed.has(path.basename(name, ".gz"))) disk.removeFile(path.join(folder, name));
  }
}

function stage(disk: Disk, { before, after, staged }: PlacedSwap, content: Content | undefined): void {
  if (!build(disk, staged, after, content) && before.type === "file") {
    throw new Error("it belongs to another user or group, and would lose its owner");
  }
}

/** A file that moves is staged as a second name of itself. It is copied only where neither that nor a rename can be had. */
function stageMove({ workspace, disk, moved }: OpenTransaction, swap: PlacedSwap, source: PlacedSwap): void {
  // A move's destination comes before its source, which nothing has looked at yet.
  requireUnchanged(workspace, source);
  const outcome = tryLink(disk, source.absolute, swap.staged);
  if (outcome === "linked") moved.add(fileIdOf(swap.staged));
  else if (outcome === "other disk" || !isPlainMove(source, swap)) {
    stage(disk, swap, { copyOf: source.absolute });
    if (!sameState(observeAt(swap.staged).state, swap.after)) throw new ConcurrentChange();
  }
}

/** Puts a path's staged state in its place, holds the old one, and adds each path that it has touched to `begun`. */
function swapIn(open: OpenTransaction, swap: PlacedSwap, begun: Set<string>): void {
  const { workspace, disk } = open;
  const { before, after, source, staged, absolute } = swap;
  if (!isInRealFolder(workspace, absolute)) throw new ConcurrentChange();
  if (before.type !== "absent") requireUnchanged(workspace, swap);

  if (source && isPlainMove(source, swap) && (!exists(staged) || open.moved.has(fileIdOf(staged)))) {
    requireUnchanged(workspace, source);
    // The second name is held, so that a rollback has the file even if a check removes it.
    if (exists(staged)) hold(open, source, staged);
    const failure = errnoFrom(() => disk.renameIfFree(source.absolute, absolute), ["EEXIST", "ENOENT"]);
    if (failure) throw failure === "EEXIST" ? nameTaken(open, swap) : new ConcurrentChange();
    begun.add(swap.path).add(source.path);
  } else if (before.type === "file" && after.type === "file") {
    begun.add(swap.path);
    if (!replaceFile(open, swap, staged)) {
      begun.delete(swap.path);
      throw new ConcurrentChange();
    }
    hold(open, swap, swap.aside);
  } else {
    if (before.type !== "absent") {
      if (errnoFrom(() => hold(open, swap, absolute), MISSING)) throw new ConcurrentChange();
      begun.add(swap.path);
    }
    if (after.type !== "absent") {
      if (!putInPlace(disk, staged, absolute)) throw nameTaken(open, swap);
      begun.add(swap.path);
      disk.removeTree(staged);
    }
  }
  if (wasSavedOver(open, swap)) throw new ConcurrentChange();
}

/** Whether what was taken away is not what the change was planned on. A program that has it open can still write. */
function wasSavedOver(open: OpenTransaction, swap: PlacedSwap): boolean {
  const held = findHeld(open, swap);
  if (!held || open.moved.has(fileIdOf(held))) return false;
  return !sameState(observeAt(held).state, swap.before) || isFilledFolder(held);
}

function requireUnchanged(workspace: Workspace, swap: Swap): Buffer | undefined {
  const { state, bytes } = observe(workspace, swap.path);
  if (!sameState(state, swap.before)) throw new ConcurrentChange();
  return bytes;
}

/** Where letter case is ignored, two new names can turn out to be one. Otherwise somebody else was quicker. */
function nameTaken({ swaps }: Transaction, swap: Swap): Error {
  const isTwin = swaps.some((other) => other !== swap && other.path.toLowerCase() === swap.path.toLowerCase());
  return isTwin ? new Error("something else now has that name") : new ConcurrentChange();
}
