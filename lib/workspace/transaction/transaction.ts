import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { type Refusal, type Result, refuse, succeed } from "../../protocol/result";
import { storedJsonText } from "../../system/stored-json";
import { reasonOf } from "../../system/system-error";
import { whyReadOnly } from "../read/read-only";
import type { Workspace } from "../workspace";
import type { Disk } from "./disk";
import { isHeldChanged, putInPlace, releaseHeld, takeAway } from "./held-files";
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
import { observe, observeAt, type Swap, sameState, sourceOf } from "./path-state";
import { isRealFolder, type PlacedSwap, placeSwaps, stageState, syncParents } from "./place-state";
import { describeRollback, type RollbackOptions, rollBack } from "./roll-back";

export interface TransactionPlan extends Omit<Journal, "key"> {
  /** The new files' bytes, by hash. Those of a file that the transaction takes away elsewhere may be left out. */
  contents: ReadonlyMap<string, Uint8Array>;
  /** The history once this transaction, whose entry it is given, is committed. */
  nextHistory(entry: HistoryEntry): History;
}

/** A transaction whose files are in place. It must be committed or rolled back before the lock is let go. */
export interface OpenTransaction {
  journal: Journal;
  history: History;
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
  let begun = 0;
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
      const isCarriedOn = (): boolean => steps.some(({ after }) => sameState(after, swap.before));
      if (swap.before.type === "file" && !old && !isCarriedOn()) throw new Error("it is too large to save for undo");
      // If this fails, it is the home folder's disk that is full.
      subject = workspace.stateFolder;
      if (old && swap.before.type === "file") writeBackup(workspace, disk, journal.key, swap.before.sha256, old);
      subject = swap.path;
      stageSwap(workspace, disk, swap, steps, contents);
    });
    // Staged now, so that the commit needs no more space.
    disk.writeFile(statePath(workspace, "nextHistory"), storedJsonText(HISTORY_FORMAT, history), 0o600);
    for (const folder of [backups, path.dirname(backups), workspace.stateFolder]) disk.syncFolder(folder);
    forEachSwap((swap) => {
      if (!isRealFolder(workspace, path.dirname(swap.absolute))) throw new ConcurrentChange();
      if (swap.before.type !== "absent") {
        requireUnchanged(workspace, swap);
        if (!takeAway(workspace, disk, swap)) throw new ConcurrentChange();
        begun += 1;
      }
      // The path is empty just now, so nothing else is done until it is filled.
      if (swap.after.type !== "absent") {
        if (!putInPlace(disk, swap.staged, swap.absolute)) throw nameTaken(steps, swap);
        if (swap.before.type === "absent") begun += 1;
        disk.removeTree(swap.staged);
      }
      // An editor does not know of the lock, so each path is judged by what was really taken from it.
      if (isHeldChanged(workspace, swap)) throw new ConcurrentChange();
    });
    syncParents(workspace, disk, steps);
    return succeed({ journal, history });
  } catch (error) {
    const options = { foreign: "leave", begun } as const;
    if (error instanceof ConcurrentChange) return abandonAsStale(workspace, disk, journal, options, subject);
    return abandon(workspace, disk, journal, options, `Could not write ${subject}: ${reasonOf(error)}.`);
  }
}

/** Commits, or rolls back and refuses. `steps` is what to record for undo, where files were written again in a check. */
export function commitTransaction(
  workspace: Workspace,
  disk: Disk,
  { journal, history }: OpenTransaction,
  steps?: Swap[],
): Result<void> {
  const options: RollbackOptions = { foreign: steps ? "displace" : "leave" };
  try {
    const saved = placeSwaps(workspace, journal).find((swap) => isHeldChanged(workspace, swap));
    if (saved) return abandonAsStale(workspace, disk, journal, options, saved.path);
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

function abandonAsStale(
  workspace: Workspace,
  disk: Disk,
  journal: Journal,
  options: RollbackOptions,
  changed: string,
): WriteRefusal {
  return abandon(workspace, disk, journal, options, `${changed} changed while it was being written.`, changed);
}

class ConcurrentChange extends Error {}

function stageSwap(
  workspace: Workspace,
  disk: Disk,
  { before, after, staged }: PlacedSwap,
  steps: readonly PlacedSwap[],
  contents: TransactionPlan["contents"],
): void {
  const bytes = after.type === "file" ? contents.get(after.sha256) : undefined;
  const source = bytes ? undefined : sourceOf(steps, after);
  // A move's destination comes before its source, which nothing has looked at yet.
  if (source) requireUnchanged(workspace, source);
  const content = source ? { copyOf: source.absolute } : (bytes ?? null);
  if (!stageState(disk, staged, after, content) && before.type === "file") {
    throw new Error("it belongs to another user or group, and would lose its owner");
  }
  if (source && !sameState(observeAt(staged).state, after)) throw new ConcurrentChange();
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
