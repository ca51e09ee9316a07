import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { type Refusal, type Result, refuse, succeed } from "../../protocol/result";
import { storedJsonText } from "../../system/stored-json";
import { errnoOf, isMissing, reasonOf } from "../../system/system-error";
import { whyReadOnly } from "../read/read-only";
import type { Workspace } from "../workspace";
import type { Disk } from "./disk";
import {
  exists,
  fileIdOf,
  findHeld,
  hold,
  isHeldChanged,
  putInPlace,
  releaseHeld,
  replaceFile,
  tryLink,
} from "./held-files";
import {
  HISTORY_FORMAT,
  type History,
  type HistoryEntry,
  type Journal,
  keysOf,
  recordPath,
  statePath,
  writeBackup,
  writeJournal,
  writeRecord,
} from "./journal";
import { observe, observeAt, type Swap, sameState } from "./path-state";
import { type Content, isRealFolder, type PlacedSwap, placeSwaps, stageState, syncParents } from "./place-state";
import { describeRollback, type RollbackOptions, rollBack } from "./roll-back";

export interface TransactionPlan extends Omit<Journal, "key"> {
  /** The new files' bytes, by hash. Those of a file that only moves may be left out. */
  contents: ReadonlyMap<string, Uint8Array>;
  /** A check will run before the commit, and may write over the files that move. */
  isChecked?: boolean;
  /** The history once this transaction, whose entry it is given, is committed. */
  nextHistory(entry: HistoryEntry): History;
}

/** A transaction whose files are in place. It must be committed or rolled back before the lock is let go. */
export interface OpenTransaction {
  journal: Journal;
  history: History;
  /** The ids of the files that were moved, and not copied. What is written to them arrives at their new paths. */
  moved: Set<string | undefined>;
}

/** `unfinished` says that files may still hold the change, and `kept` where the rollback put other versions of them. */
export type WriteRefusal = Refusal & { unfinished?: true; kept?: string[] };

/**
 * Writes the journal, the old bytes and the new files, and only then swaps them. The caller holds the lock. On a refusal
 * nothing has changed; ERR_PREVIEW_STALE means that a path stopped being as `before` says.
 */
export function beginTransaction(workspace: Workspace, disk: Disk, plan: TransactionPlan): Result<OpenTransaction> {
  const { id, action, contents } = plan;
  const journal: Journal = { key: randomBytes(8).toString("hex"), id, action, steps: plan.steps };
  const history = plan.nextHistory({ id, key: journal.key, at: new Date().toISOString() });
  const steps = placeSwaps(workspace, journal);
  const backups = statePath(workspace, "undo", journal.key);
  let subject = workspace.stateFolder;
  const begun = new Set<string>();
  const open: OpenTransaction = { journal, history, moved: new Set() };
  const forEachSwap = (work: (swap: PlacedSwap) => void): void => {
    for (const swap of steps) {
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
    writeJournal(workspace, disk, journal);
    disk.makeFolder(backups, 0o700);
    forEachSwap((swap) => {
      const old = requireUnchanged(workspace, swap);
      if (swap.before.type === "file" && !old && !swap.destination) {
        throw new Error("it is too large to save for undo");
      }
      // If this fails, it is the home folder's disk that is full.
      subject = workspace.stateFolder;
      if (old && swap.before.type === "file" && (plan.isChecked || needsBackup(disk, swap))) {
        writeBackup(workspace, disk, journal.key, swap.before.sha256, old);
      }
      subject = swap.path;
      const { source } = swap;
      if (source) stageMove(workspace, disk, open, swap, source);
      else stage(disk, swap, swap.after.type === "file" ? (contents.get(swap.after.sha256) ?? null) : null);
    });
    // Staged now, so that the commit needs no more space.
    disk.writeFile(statePath(workspace, "nextHistory"), storedJsonText(HISTORY_FORMAT, history), 0o600);
    for (const folder of [backups, path.dirname(backups), workspace.stateFolder]) disk.syncFolder(folder);
    forEachSwap((swap) => {
      // A move has dealt with its source too.
      if (begun.has(swap.path)) return;
      if (!isRealFolder(workspace, path.dirname(swap.absolute))) throw new ConcurrentChange();
      const { source } = swap;
      const isRenamed =
        source && isPlainMove(swap, source) && (!exists(swap.staged) || open.moved.has(fileIdOf(swap.staged)));
      const isDone = isRenamed
        ? renameFile(workspace, disk, swap, source, begun)
        : swapIn(workspace, disk, swap, begun);
      if (!isDone) throw nameTaken(steps, swap);
      // An editor does not know of the lock, so each path is judged by what was really taken from it.
      if (wasSavedOver(workspace, open, swap)) throw new ConcurrentChange();
    });
    syncParents(workspace, disk, steps);
    return succeed(open);
  } catch (error) {
    const options = { foreign: "leave", begun } as const;
    if (error instanceof ConcurrentChange)
      return abandon(workspace, disk, journal, options, changedMeanwhile(subject), subject);
    return abandon(workspace, disk, journal, options, `Could not write ${subject}: ${reasonOf(error)}.`);
  }
}

/** Commits, or rolls back and refuses. `steps` is what to record for undo, where files were written again in a check. */
export function commitTransaction(
  workspace: Workspace,
  disk: Disk,
  open: OpenTransaction,
  steps?: Swap[],
): Result<void> {
  const { journal, history } = open;
  const options: RollbackOptions = { foreign: steps ? "displace" : "leave" };
  try {
    const saved = placeSwaps(workspace, journal).find((swap) => wasSavedOver(workspace, open, swap));
    if (saved) return abandon(workspace, disk, journal, options, changedMeanwhile(saved.path), saved.path);
    // The journal stays as it is: after a crash, those later writes must not be taken for our own.
    if (steps) writeRecord(workspace, disk, { ...journal, steps });
    disk.rename(statePath(workspace, "nextHistory"), statePath(workspace, "history"));
  } catch (error) {
    const cause = `Could not write ${workspace.stateFolder}: ${reasonOf(error)}.`;
    return abandon(workspace, disk, journal, options, cause);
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
  releaseHeld(workspace, disk, placeSwaps(workspace, journal));
  removeUnreachable(workspace, disk, history);
  disk.makeFolder(statePath(workspace, "undo", journal.key), 0o700);
  const record = recordPath(workspace, journal.key);
  if (fs.existsSync(record)) disk.removeFile(statePath(workspace, "journal"));
  else disk.rename(statePath(workspace, "journal"), record);
}

export function removeUnreachable(workspace: Workspace, disk: Disk, history: History): void {
  const reachable = keysOf(history);
  const folder = statePath(workspace, "undo");
  for (const key of fs.existsSync(folder) ? fs.readdirSync(folder) : []) {
    if (!reachable.has(key)) disk.removeTree(path.join(folder, key));
  }
}

/** Rolls back, and says truthfully how things stand. With `stalePath`, it is because somebody else has written there. */
export function abandon(
  workspace: Workspace,
  disk: Disk,
  journal: Journal,
  options: RollbackOptions,
  cause: string,
  stalePath?: string,
): WriteRefusal {
  try {
    const report = rollBack(workspace, disk, journal, options);
    const remarks = describeRollback(report);
    // A file that was saved on top of our version has the change in it.
    if (report.left.some((left) => left !== stalePath)) {
      const message = [cause, "The change was not wholly rolled back.", ...remarks].join(" ");
      return { ...refuse("ERR_IO", message), unfinished: true };
    }
    const verdict = remarks.length === 0 ? "No file was changed." : "The change was rolled back.";
    const message = [cause, verdict, ...remarks].join(" ");
    if (stalePath === undefined) return refuse("ERR_IO", message);
    return { ...refuse("ERR_PREVIEW_STALE", message), kept: report.kept };
  } catch (error) {
    const advice = "The old bytes are saved: mend the cause, and the next write or start puts them back.";
    return { ...refuse("ERR_IO", `${cause} Rolling back failed too: ${reasonOf(error)}. ${advice}`), unfinished: true };
  }
}

const changedMeanwhile = (name: string): string => `${name} changed while it was being written.`;

class ConcurrentChange extends Error {}

/** A file that is only renamed needs none, if its second name can be held in the home folder. */
function needsBackup(disk: Disk, swap: PlacedSwap): boolean {
  if (!swap.destination || !isPlainMove(swap.destination, swap)) return true;
  if (tryLink(disk, swap.absolute, swap.heldAt[0]) !== "linked") return true;
  disk.removeFile(swap.heldAt[0]);
  return false;
}

function stage(disk: Disk, { before, after, staged }: PlacedSwap, content: Content | null): void {
  if (!stageState(disk, staged, after, content) && before.type === "file") {
    throw new Error("it belongs to another user or group, and would lose its owner");
  }
}

/** A file that moves is staged as a second name of itself. It is copied only where neither that nor a rename can be had. */
function stageMove(
  workspace: Workspace,
  disk: Disk,
  open: OpenTransaction,
  swap: PlacedSwap,
  source: PlacedSwap,
): void {
  // A move's destination comes before its source, which nothing has looked at yet.
  requireUnchanged(workspace, source);
  const outcome = tryLink(disk, source.absolute, swap.staged);
  if (outcome === "linked") open.moved.add(fileIdOf(swap.staged));
  else if (outcome === "other disk" || !isPlainMove(swap, source)) {
    stage(disk, swap, { copyOf: source.absolute });
    if (!sameState(observeAt(swap.staged).state, swap.after)) throw new ConcurrentChange();
  }
}

/** One rename will do, unless the new path must be cleared or the old one filled, which would leave a gap. */
function isPlainMove(destination: Swap, source: Swap): boolean {
  return destination.before.type === "absent" && source.after.type === "absent";
}

/** False if the new name is taken. */
function renameFile(
  workspace: Workspace,
  disk: Disk,
  swap: PlacedSwap,
  source: PlacedSwap,
  begun: Set<string>,
): boolean {
  requireUnchanged(workspace, source);
  // The second name is held, so that a rollback has the file even if a check removes it.
  if (exists(swap.staged)) hold(workspace, disk, source, swap.staged);
  try {
    disk.renameIfFree(source.absolute, swap.absolute);
  } catch (error) {
    if (errnoOf(error) === "EEXIST") return false;
    throw isMissing(error) ? new ConcurrentChange() : error;
  }
  begun.add(swap.path).add(source.path);
  return true;
}

/** Puts a path's staged state in its place, and holds the old one. False if the name is taken. */
function swapIn(workspace: Workspace, disk: Disk, swap: PlacedSwap, begun: Set<string>): boolean {
  const isRewrite = swap.before.type === "file" && swap.after.type === "file";
  if (swap.before.type !== "absent") {
    requireUnchanged(workspace, swap);
    const isTaken = isRewrite
      ? replaceFile(workspace, disk, swap, swap.staged)
      : hold(workspace, disk, swap, swap.absolute);
    if (!isTaken) throw new ConcurrentChange();
    begun.add(swap.path);
  }
  if (isRewrite) hold(workspace, disk, swap, swap.aside);
  else if (swap.after.type !== "absent") {
    if (!putInPlace(disk, swap.staged, swap.absolute)) return false;
    begun.add(swap.path);
    disk.removeTree(swap.staged);
  }
  return true;
}

function wasSavedOver(workspace: Workspace, { moved }: OpenTransaction, swap: PlacedSwap): boolean {
  return !moved.has(fileIdOf(findHeld(workspace, swap))) && isHeldChanged(workspace, swap);
}

function requireUnchanged(workspace: Workspace, swap: Swap): Buffer | undefined {
  const { state, bytes } = observe(workspace, swap.path);
  if (!sameState(state, swap.before)) throw new ConcurrentChange();
  return bytes;
}

/** Where letter case is ignored, two new names can turn out to be one. Otherwise somebody else was quicker. */
function nameTaken(swaps: readonly Swap[], swap: Swap): Error {
  const isTwin = swaps.some(
    (other) => other.path !== swap.path && other.path.toLowerCase() === swap.path.toLowerCase(),
  );
  return isTwin ? new Error("something else now has that name") : new ConcurrentChange();
}
