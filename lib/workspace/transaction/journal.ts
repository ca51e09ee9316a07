// What transactions keep in the state folder: the journal, the history, and the bytes that each one replaced.

import { existsSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { type Result, succeed } from "../../protocol/result";
import { sha256 } from "../../protocol/sha256";
import { namesIn } from "../../system/list-folder";
import { readIfRegular } from "../../system/read-regular-file";
import { readStoredJson, storedFormat } from "../../system/stored-json";
import { quietly } from "../../system/system-error";
import type { Workspace } from "../workspace";
import type { Content, Disk } from "./disk";
import { observeAt, type Swap, sameState, swapSchema } from "./path-state";

/** Random. It names a transaction's folder and its staged files. */
const keySchema = z.string().regex(/^[0-9a-f]{16}$/);

const journalSchema = z.object({
  key: keySchema,
  /** The id of the run whose change this applies, undoes or redoes. */
  id: z.string(),
  action: z.enum(["apply", "undo", "redo"]),
  /** One for each path, in the order in which they are written. */
  steps: z.array(swapSchema),
});

const entrySchema = z.object({ id: z.string(), key: keySchema, at: z.string() });

export type HistoryEntry = z.infer<typeof entrySchema>;

/** A transaction, written down before it touches anything. Once committed, it is the record that undo reverses. */
export type Journal = z.infer<typeof journalSchema>;

/** Two stacks, the next to undo or redo last. A transaction is committed exactly when its key is in here. */
export type History = Record<"applied" | "undone", HistoryEntry[]>;

/** The open journal is renamed to become its transaction's record, so the two share a format. */
export const JOURNAL_FORMAT = storedFormat({ upgrades: [nameMoves], schema: () => journalSchema });

export const HISTORY_FORMAT = storedFormat<History>({
  upgrades: [],
  schema: () => z.object({ applied: z.array(entrySchema), undone: z.array(entrySchema) }),
});

const COMPRESSED_BACKUP_BYTES = 16_384;

/** In a transaction's folder. */
export const RECORD_FILE = "steps.json";

const STATE_FILES = {
  journal: "journal.json",
  journalDraft: "journal.tmp",
  history: "history.json",
  /** The history as it will be. It is staged last, and renaming it is the commit. */
  nextHistory: "history.next",
  /** A folder for each transaction: its record, and the bytes that it replaced, by hash. */
  undo: "undo",
  /** Bytes that a rollback displaced or could not put back. Nothing ever removes them. */
  kept: "kept",
  /** Recoveries that the user has not been told of yet. */
  notices: "notices.json",
};

export function statePath(workspace: Workspace, name: keyof typeof STATE_FILES, ...below: string[]): string {
  return path.join(workspace.stateFolder, STATE_FILES[name], ...below);
}

export function loadHistory(workspace: Workspace): Result<History> {
  const stored = readStoredJson(statePath(workspace, "history"), HISTORY_FORMAT);
  return stored.ok ? succeed(stored.value ?? { applied: [], undone: [] }) : stored;
}

/** The history once a transaction is committed. An undo or a redo takes the place of the one that it reverses. */
export function historyAfter({ applied, undone }: History, { id, key, action }: Journal): History {
  const entry = { id, key, at: new Date().toISOString() };
  if (action === "undo") return { applied: applied.slice(0, -1), undone: [...undone, entry] };
  return { applied: [...applied, entry], undone: action === "redo" ? undone.slice(0, -1) : [] };
}

export function keysOf({ applied, undone }: History): Set<string> {
  return new Set([...applied, ...undone].map((entry) => entry.key));
}

/** Removes the folders of the transactions that can no longer be undone or redone. */
export function removeUnreachable(workspace: Workspace, disk: Disk, history: History): void {
  const reachable = keysOf(history);
  for (const key of namesIn(statePath(workspace, "undo"))) {
    if (!reachable.has(key)) disk.removeTree(statePath(workspace, "undo", key));
  }
}

/** Saves the bytes that a transaction replaces in its folder, under their hash. */
export function writeBackup(disk: Disk, folder: string, hash: string, content: Content): void {
  const isCompressed = content instanceof Uint8Array && content.length >= COMPRESSED_BACKUP_BYTES;
  const file = path.join(folder, isCompressed ? `${hash}.gz` : hash);
  if (!existsSync(file)) disk.writeFile(file, isCompressed ? zlib().gzipSync(content, { level: 1 }) : content, 0o600);
}

/** What a transaction's folder holds under a hash; null if it is gone or damaged. */
export function readBackup(folder: string, hash: string): Content | null {
  const file = path.join(folder, hash);
  const plain = quietly(() => observeAt(file));
  if (plain && sameState(plain.state, { type: "file", sha256: hash })) return plain.bytes ?? { copyOf: file };
  const compressed = readIfRegular(`${file}.gz`, Number.POSITIVE_INFINITY);
  const bytes = compressed && quietly(() => zlib().gunzipSync(compressed));
  return bytes && sha256(bytes) === hash ? bytes : null;
}

/** Loaded on demand: most backups are small, and `apply` starts sooner without it. */
function zlib(): typeof import("node:zlib") {
  return process.getBuiltinModule("node:zlib");
}

/** Format 1 wrote a move as a new file, directly followed by the deletion of the same bytes. */
function nameMoves(journal: Record<string, unknown>): Record<string, unknown> {
  const steps = (journal.steps as Swap[]).map((swap, index, all) => {
    const next = all[index + 1];
    const isMove = swap.before.type === "absent" && swap.after.type === "file" && next?.after.type === "absent";
    return isMove && sameState(next.before, swap.after) ? { ...swap, from: next.path } : swap;
  });
  return { ...journal, steps };
}
