import fs from "node:fs";
import path from "node:path";
import { type Result, refuse, succeed } from "../protocol/result";
import { isSha256, sha256 } from "../protocol/sha256";
import { tryTo } from "../system/system-error";
import { createDataFile, readDataFile, writeDataFile } from "../workspace/data-files";
import type { Workspace } from "../workspace/workspace";

/** Room for the diff of two files of the largest size that can be edited. */
const MAX_OBJECT_BYTES = 64 * 1024 * 1024;

/** The text stored under a hash. The folder may have come with a clone, so the content is checked against its name. */
export function readObject(workspace: Workspace, hash: string): Result<string> {
  if (!isSha256(hash)) return refuse("ERR_UNREADABLE", "The trace names an object with something that is not a hash.");
  const bytes = readDataFile(workspace, `objects/${hash}`, MAX_OBJECT_BYTES);
  if (!bytes.ok) return bytes;
  if (sha256(bytes.value) !== hash) return refuse("ERR_UNREADABLE", `The object ${hash} does not match its hash.`);
  return succeed(bytes.value.toString("utf8"));
}

/** Undefined where the text was not kept, or is lost. */
export function objectText(workspace: Workspace, hash: string | null | undefined): string | undefined {
  const text = hash ? readObject(workspace, hash) : null;
  return text?.ok ? text.value : undefined;
}

/** Stores a text under its SHA-256, which it returns. Writing it again renews its time, which pruning respects. */
export function writeObject(workspace: Workspace, text: string): Result<string> {
  const hash = sha256(text);
  if (createDataFile(workspace, `objects/${hash}`, text) || renewed(workspace, hash, Buffer.from(text)))
    return succeed(hash);
  const written = writeDataFile(workspace, `objects/${hash}`, text);
  return written.ok ? succeed(hash) : written;
}

/** Renews an object that is there and whole. Replacing a file makes some file systems flush it, which is far slower. */
function renewed(workspace: Workspace, hash: string, bytes: Buffer): boolean {
  const file = path.join(workspace.dataFolder, "objects", hash);
  const stored = readDataFile(workspace, `objects/${hash}`, bytes.length);
  if (!stored.ok || !stored.value.equals(bytes)) return false;
  return tryTo("renew", () => fs.lutimesSync(file, new Date(), new Date())).ok;
}
