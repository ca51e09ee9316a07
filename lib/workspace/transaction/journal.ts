import fs from "node:fs";
import path from "node:path";
import * as z from "zod";
import { type Result, succeed } from "../../protocol/result";
import { isSha256, sha256 } from "../../protocol/sha256";
import { readIfRegular } from "../../system/read-regular-file";
import { readStoredJson, storedFormat, storedJsonText } from "../../system/stored-json";
import type { Workspace } from "../workspace";
import type { Disk } from "./disk";
import { type Swap, sameState } from "./path-state";

/** A transaction, written down before it touches anything. Once committed, it is the record that undo reverses. */
export interface Journal {
  /** Random. It names the transaction's folder and its staged files. */
  key: string;
  /** The id of the run whose change this applies, undoes or redoes. */
  id: string;
  action: "apply" | "undo" | "redo";
  /** One for each path, in the order in which they are written. */
  steps: Swap[];
}

export interface HistoryEntry {
  id: string;
  key: string;
  /** ISO time. */
  at: string;
}

/** Two stacks, the next to undo or redo last. A transaction is committed exactly when its key is in here. */
export interface History {
  applied: HistoryEntry[];
  undone: HistoryEntry[];
}

/** The open journal is renamed to become its transaction's record, so the two share a format. */
const JOURNAL_FORMAT = storedFormat({ upgrades: [nameMoves], schema: journalSchema });

export const HISTORY_FORMAT = storedFormat({ upgrades: [], schema: historySchema });

const COMPRESSED_BACKUP_BYTES = 16_384;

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

export function recordPath(workspace: Workspace, key: string): string {
  return statePath(workspace, "undo", key, "steps.json");
}

/** Reads the open journal, or a committed transaction's record. */
export function readJournal(file: string): Result<Journal | null> {
  return readStoredJson(file, JOURNAL_FORMAT);
}

export function writeJournal(workspace: Workspace, disk: Disk, journal: Journal): void {
  const draft = statePath(workspace, "journalDraft");
  disk.writeFile(draft, storedJsonText(JOURNAL_FORMAT, journal), 0o600);
  disk.rename(draft, statePath(workspace, "journal"));
}

/** Writes a record that differs from its journal. It counts only once the transaction is committed. */
export function writeRecord(workspace: Workspace, disk: Disk, record: Journal): void {
  disk.writeFile(recordPath(workspace, record.key), storedJsonText(JOURNAL_FORMAT, record), 0o600);
  disk.syncFolder(statePath(workspace, "undo", record.key));
}

export function loadHistory(workspace: Workspace): Result<History> {
  const stored = readStoredJson(statePath(workspace, "history"), HISTORY_FORMAT);
  if (!stored.ok) return stored;
  return succeed({ applied: stored.value?.applied ?? [], undone: stored.value?.undone ?? [] });
}

export function keysOf({ applied, undone }: History): Set<string> {
  return new Set([...applied, ...undone].map((entry) => entry.key));
}

/** Saves the bytes that a transaction replaces, under their hash. */
export function writeBackup(workspace: Workspace, disk: Disk, key: string, hash: string, bytes: Buffer): void {
  const isLarge = bytes.length >= COMPRESSED_BACKUP_BYTES;
  const file = statePath(workspace, "undo", key, isLarge ? `${hash}.gz` : hash);
  if (!fs.existsSync(file)) disk.writeFile(file, isLarge ? zlib().gzipSync(bytes, { level: 1 }) : bytes, 0o600);
}

/** The bytes that a transaction saved under a hash; null if they are gone or damaged. */
export function readBackup(workspace: Workspace, key: string, hash: string): Buffer | null {
  const read = (name: string): Buffer | null =>
    readIfRegular(statePath(workspace, "undo", key, name), Number.POSITIVE_INFINITY);
  const bytes = read(hash) ?? decompressed(read(`${hash}.gz`));
  return bytes && sha256(bytes) === hash ? bytes : null;
}

function decompressed(bytes: Buffer | null): Buffer | null {
  try {
    return bytes && zlib().gunzipSync(bytes);
  } catch {
    return null;
  }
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

// These files are our own, but keys, hashes and paths become file names, so a damaged one must not get that far.
function keySchema(): z.ZodString {
  return z.string().regex(/^[0-9a-f]{16}$/);
}

function historySchema(): z.ZodType<History> {
  const stack = z.array(z.object({ id: z.string(), key: keySchema(), at: z.string() }));
  return z.object({ applied: stack, undone: stack });
}

function journalSchema(): z.ZodType<Journal> {
  const access = z
    .object({
      mode: z.number(),
      uid: z.number(),
      gid: z.number(),
      attributes: z.record(z.string(), z.string()).optional(),
    })
    .optional();
  const state = z.discriminatedUnion("type", [
    z.object({ type: z.literal("absent") }),
    z.object({ type: z.literal("file"), sha256: z.string().refine(isSha256), access }),
    z.object({ type: z.literal("link"), target: z.string(), access }),
    z.object({ type: z.literal("folder"), access }),
  ]);
  const inside = z.string().refine((name) => name.split("/").every((part) => !/^\.{0,2}$/.test(part)));
  const swap = {
    path: inside,
    before: state,
    after: state,
    from: inside.optional(),
    overlaps: z.literal(true).optional(),
  };
  const steps = z.array(z.object(swap));
  return z.object({ key: keySchema(), id: z.string(), action: z.enum(["apply", "undo", "redo"]), steps });
}
