import path from "node:path";
import { type Result, succeed } from "../../protocol/result";
import { namesIn } from "../../system/list-folder";
import { writeStoredJson } from "../../system/stored-json";
import { statsAt } from "../read/stamp";
import type { Workspace } from "../workspace";
import { realDisk } from "./disk";
import { HISTORY_FORMAT, type HistoryEntry, loadHistory, removeUnreachable, statePath } from "./journal";
import { withWriteLock } from "./recover";

/** How many changes can be undone or redone, and their bytes; or those that `pruneHistory` would forget. It takes no lock. */
export function historyUsage(workspace: Workspace, before?: Date): { changes: number; bytes: number } {
  const history = loadHistory(workspace);
  const stacks = history.ok ? [history.value.applied, history.value.undone] : [];
  const entries = stacks.flatMap((stack) => (before ? stack.slice(0, countOlder(stack, before)) : stack));
  const bytes = entries.reduce((sum, { key }) => sum + sizeOf(statePath(workspace, "undo", key)), 0);
  return { changes: entries.length, bytes };
}

/** Forgets the changes that were last applied, undone or redone before a date. Gives what that removed. */
export function pruneHistory(workspace: Workspace, before: Date): Promise<Result<{ changes: number; bytes: number }>> {
  return withWriteLock(workspace, realDisk, (history) => {
    const removed = historyUsage(workspace, before);
    for (const stack of [history.applied, history.undone]) stack.splice(0, countOlder(stack, before));
    const written = writeStoredJson(statePath(workspace, "history"), HISTORY_FORMAT, history);
    if (!written.ok) return written;
    removeUnreachable(workspace, realDisk, history);
    return succeed(removed);
  });
}

/** How many changes `pruneHistory` would forget. */
export function countOldChanges(workspace: Workspace, before: Date): number {
  return historyUsage(workspace, before).changes;
}

/** Each change builds on the one below it, so a stack is only ever cut from the bottom. */
function countOlder(stack: HistoryEntry[], before: Date): number {
  const first = stack.findIndex((entry) => !(new Date(entry.at) < before));
  return first < 0 ? stack.length : first;
}

function sizeOf(name: string): number {
  const stats = statsAt(name);
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  return namesIn(name).reduce((sum, child) => sum + sizeOf(path.join(name, child)), 0);
}
