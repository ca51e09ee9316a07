import { randomUUID } from "node:crypto";
import { lchownSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { removeTree, rename } from "./rename-and-remove";
import { quietly } from "./system-error";

interface WriteOptions {
  /** The file's permissions. With one that shuts others out, missing parents are made private too. */
  mode?: number;
  /** Wait for the disk, so that the new bytes also survive a power cut. */
  sync?: boolean;
}

/** Replaces a file in one step: a reader sees the old bytes or the new. Makes missing parents, and throws on failure. */
export function writeAtomically(file: string, data: string | Uint8Array, options: WriteOptions = {}): void {
  const { mode = 0o666, sync = false } = options;
  const folder = path.dirname(file);
  mkdirSync(folder, { recursive: true, mode: mode & 0o077 ? 0o777 : 0o700 });
  const temporary = path.join(folder, `.${randomUUID()}.tmp`);
  try {
    writeFileSync(temporary, data, { flag: "wx", mode, flush: sync });
    rename(temporary, file);
  } catch (error) {
    removeTree(temporary);
    throw error;
  }
}

/** As root, gives a file or folder to the owner of `folder`. In a container, that is the user outside it. */
export function adoptOwner(folder: string, name: string): void {
  const owner = process.getuid?.() === 0 && quietly(() => statSync(folder));
  // Some mounts have no owners, and in some containers this one has no number.
  if (owner) quietly(() => lchownSync(name, owner.uid, owner.gid));
}
