import { readdirSync } from "node:fs";
import path from "node:path";
import { type Refusal, type Result, refuse, succeed } from "../../protocol/result";
import { readStoredJson } from "../../system/stored-json";
import type { Workspace } from "../workspace";
import { type Content, type Disk, realDisk } from "./disk";
import { type HistoryEntry, JOURNAL_FORMAT, loadHistory, RECORD_FILE, readBackup, statePath } from "./journal";
import { ABSENT, accessOf, observe, parentsOf, pathsOf, type Swap, sameState, sourcesOf } from "./path-state";
import { withWriteLock } from "./recover";
import { copyToKept } from "./roll-back";
import { beginTransaction, commitTransaction } from "./transaction";

export type Direction = "undo" | "redo";

/** The run whose change was undone or redone, and the paths that this changed. */
export interface Reversal {
  id: string;
  files: string[];
  /** Where edits from the time of the check overlapped the change: the absolute paths of those versions of the files. */
  kept: string[];
}

/**
 * Undo and redo are one thing: a new transaction that reverses the record of the last one, and takes its place.
 * With an `id`, only if that change is the next in line, so an old page writes nothing.
 */
export function reverseLast(
  workspace: Workspace,
  action: Direction,
  id?: string,
  disk: Disk = realDisk,
): Promise<Result<Reversal>> {
  return withWriteLock(workspace, disk, (history) => {
    const next = nextEntry(action === "undo" ? history.applied : history.undone, action, id);
    if (!next.ok) return next;
    const { key, id: runId } = next.value;
    const folder = statePath(workspace, "undo", key);
    const record = readStoredJson(path.join(folder, RECORD_FILE), JOURNAL_FORMAT);
    if (!record.ok && record.code !== "ERR_UNREADABLE") return record;
    if (!record.ok || !record.value) return noBackup(action, "that change");
    const reversed = reverseSwaps(workspace, record.value.steps, action);
    if (!reversed.ok) return reversed;
    const steps = reversed.value;

    const sources = sourcesOf(steps);
    const contents = new Map<string, Content>();
    for (const swap of steps) {
      if (swap.after.type !== "file" || sources.has(swap)) continue;
      const bytes = readBackup(folder, swap.after.sha256);
      if (!bytes) return noBackup(action, swap.path);
      contents.set(swap.after.sha256, bytes);
    }
    const kept = record.value.steps
      .filter((swap) => swap.overlaps && steps.some((step) => step.path === swap.path))
      .map((swap) => {
        const copy = statePath(workspace, "kept", key, "displaced", swap.path);
        return copyToKept(disk, { copyOf: path.join(workspace.root, swap.path) }, copy);
      });
    const begun = beginTransaction(workspace, disk, { id: runId, action, steps, contents, history });
    const done = begun.ok ? commitTransaction(begun.value) : begun;
    if (done.ok) return succeed({ id: runId, files: pathsOf(steps), kept });
    return done.code === "ERR_PREVIEW_STALE" ? refuse("ERR_UNDO_CONFLICT", done.message) : done;
  });
}

/** The ids of the changes that can be undone and redone, the next one last. It takes no lock. */
export function readHistory(workspace: Workspace): { applied: string[]; undone: string[] } {
  const history = loadHistory(workspace);
  const { applied = [], undone = [] } = history.ok ? history.value : {};
  return { applied: applied.map((entry) => entry.id), undone: undone.map((entry) => entry.id) };
}

function nextEntry(stack: HistoryEntry[], action: Direction, id: string | undefined): Result<HistoryEntry> {
  const top = stack.at(-1);
  if (top && (id === undefined || id === top.id)) return succeed(top);
  if (stack.some((entry) => entry.id === id)) {
    return refuse("ERR_UNDO_CONFLICT", `Another change is next in line, so ${action} that one first.`);
  }
  const code = action === "undo" ? "ERR_NOTHING_TO_UNDO" : "ERR_NOTHING_TO_REDO";
  return refuse(code, id === undefined ? `There is nothing to ${action}.` : `That change is not there to ${action}.`);
}

/** The swaps that lead back from what the paths hold now, or a refusal that names each one that has changed since. */
function reverseSwaps(workspace: Workspace, recorded: readonly Swap[], action: Direction): Result<Swap[]> {
  const steps: Swap[] = [];
  const conflicts: string[] = [];
  const movedTo = new Map(recorded.map((swap) => [swap.from, swap.path]));
  for (const { path: relative, before: wanted, after: leftAs, from: cameFrom } of recorded.toReversed()) {
    // The check put this path back as it had been.
    if (sameState(leftAs, wanted)) continue;
    const { state, hardLinks = 1 } = observe(workspace, relative);
    // A folder has no bytes to lose, so one that is already as wanted is no conflict.
    if ((wanted.type === "folder" || leftAs.type === "folder") && sameState(state, wanted)) continue;
    const from = movedTo.get(relative);
    const rewrite = state?.type === "file" && wanted.type === "file" && from === undefined && cameFrom === undefined;
    if (!state || !sameState(state, leftAs) || (rewrite && hardLinks > 1)) {
      conflicts.push(state?.type === "absent" ? `${relative} (deleted)` : relative);
      continue;
    }
    const otherFiles = state.type === "folder" ? otherContents(workspace, relative, steps) : [];
    if (otherFiles.length > 0) {
      // A folder that the change made stays for the user's files. One that it deleted can't be deleted with them.
      if (action === "redo" || wanted.type !== "absent") conflicts.push(...otherFiles);
      continue;
    }
    if (state.type === "absent") steps.push(...missingParents(workspace, relative, steps));
    const access = state.type === "absent" ? undefined : accessOf(workspace, relative);
    const before = state.type === "absent" ? state : { ...state, access };
    steps.push({ path: relative, before, after: rewrite ? { ...wanted, access } : wanted, from });
  }
  if (conflicts.length === 0) return succeed(steps);
  const named = [...new Set(conflicts)].sort();
  const list = named.slice(0, 10).join(", ") + (named.length > 10 ? ` and ${named.length - 10} more` : "");
  return refuse(
    "ERR_UNDO_CONFLICT",
    `Can't ${action}: these are no longer as that change left them: ${list}. No file was changed.`,
  );
}

/** Swaps that make those folders above a path that neither exist nor are made by `earlier` swaps. */
function missingParents(workspace: Workspace, relative: string, earlier: readonly Swap[]): Swap[] {
  return parentsOf(relative)
    .filter((parent) => observe(workspace, parent).state?.type === "absent")
    .filter((parent) => !earlier.some((swap) => swap.path === parent))
    .map((parent) => ({ path: parent, before: ABSENT, after: { type: "folder" } }));
}

/** What a folder would still hold after the swaps so far. */
function otherContents(workspace: Workspace, folder: string, steps: readonly Swap[]): string[] {
  const removed = new Set(steps.filter((swap) => swap.after.type === "absent").map((swap) => swap.path));
  const contents = readdirSync(path.join(workspace.root, folder)).map((name) => `${folder}/${name}`);
  return contents.filter((child) => !removed.has(child));
}

function noBackup(action: Direction, what: string): Refusal {
  return refuse("ERR_UNDO_NO_BACKUP", `Can't ${action}: the saved bytes of ${what} are gone. No file was changed.`);
}
