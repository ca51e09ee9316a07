import { plural } from "@/lib/engine/text/lines";
import { type ActionKind, isAboutFolder } from "@/lib/protocol/action-kinds";

export { formatRate } from "@/lib/statistics/rates";
export { plural };

// One fixed locale, so that the server and the browser write the same text.
const COUNT = new Intl.NumberFormat("en-US");

/** 12,345 */
export function formatCount(count: number): string {
  return COUNT.format(count);
}

/** "2 files", "1 file and 1 folder" */
export function countChanged(changes: readonly { kind: ActionKind }[]): string {
  const folders = changes.filter(({ kind }) => isAboutFolder(kind)).length;
  const files = plural(changes.length - folders, "file");
  if (folders === 0) return files;
  return folders === changes.length ? plural(folders, "folder") : `${files} and ${plural(folders, "folder")}`;
}

/** "512 B", "1.5 KiB", "3.0 MiB" */
export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  const power = Math.min(3, Math.floor(Math.log2(bytes) / 10));
  return `${(bytes / 1024 ** power).toFixed(1)} ${"KMG"[power - 1]}iB`;
}

/** "340 ms", "2.4 s", "3 min 5 s" */
export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  const seconds = Math.round(milliseconds / 1000);
  return seconds < 60 ? `${(milliseconds / 1000).toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** "just now", "5m ago", "3h ago", "12d ago"; the date itself when it is over a month old, or yet to come. */
export function formatAge(date: Date, now: number): string {
  const minutes = Math.trunc((now - date.getTime()) / 60_000);
  const days = Math.floor(minutes / (24 * 60));
  if (minutes < 0 || days > 30) return date.toISOString().slice(0, 10);
  if (minutes === 0) return "just now";
  if (minutes < 60) return `${minutes}m ago`;
  return days === 0 ? `${Math.floor(minutes / 60)}h ago` : `${days}d ago`;
}
