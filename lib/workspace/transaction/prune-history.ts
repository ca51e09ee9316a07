import path from "node:path";
import { type Result, succeed } from "../../protocol/result";
import { namesIn } from "../../system/list-folder";
import { writeStoredJson } from "../../system/stored-json";
import { statsAt } from "../read/stamp";
import type { Workspace } from "../workspace";
import { realDisk } from "./disk";
import { HISTORY_FORMAT, type HistoryEntry, loadHistory, removeUnreachable, statePath } from "./journal";
import { withWriteLock } from "./recover";
import { readHistory } from "./undo";

/** How many changes can be undone or redone, and the bytes that this takes. It takes no lock. */
export function historyUsage(workspace: Workspace): { changes: number; bytes: number } {
  const { applied, undone } = readHistory(workspace);
  return { changes: applied.length + undone.length, bytes: sizeOf(statePath(workspace, "undo")) };
}

/** Forgets the changes that were last applied, undone or redone before a date. Gives what that removed. */
export function pruneHistory(workspace: Workspace, before: Date): Promise<Result<{ changes: number; bytes: number }>> {
  return withWriteLock(workspace, realDisk, ({ applied, undone }) => {
    const was = historyUsage(workspace);
    const history = { applied: newer(applied, before), undone: newer(undone, before) };
    const written = writeStoredJson(statePath(workspace, "history"), HISTORY_FORMAT, history);
    if (!written.ok) return written;
    removeUnreachable(workspace, realDisk, history);
    const now = historyUsage(workspace);
    return succeed({ changes: was.changes - now.changes, bytes: was.bytes - now.bytes });
  });
}

/** How many changes `pruneHistory` would forget. It takes no lock. */
export function countOldChanges(workspace: Workspace, before: Date): number {
  const history = loadHistory(workspace);
  const stacks = history.ok ? [history.value.applied, history.value.undone] : [];
  return stacks.reduce((count, stack) => count + stack.length - newer(stack, before).length, 0);
}

/** Each change builds on the one below it, so a stack is only ever cut from the bottom. */
function newer(stack: HistoryEntry[], before: Date): HistoryEntry[] {
  const first = stack.findIndex((entry) => !(new Date(entry.at) < before));
  return first < 0 ? [] : stack.slice(first);
}

function sizeOf(name: string): number {
  const stats = statsAt(name);
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  return namesIn(name).reduce((sum, child) => sum + sizeOf(path.join(name, child)), 0);
}
