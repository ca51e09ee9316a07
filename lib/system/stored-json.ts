import fs from "node:fs";
import { type Result, refuse, succeed } from "../protocol/result";
import { isMissing, reasonOf } from "./system-error";
import { writeAtomically } from "./write-atomically";

/** The format of every JSON file that lib/settings and lib/workspace keep under the home folder. */
const STORED_FORMAT = 1;

/** Reads one of our own files under the home folder: null if there is none, and a refusal if it is malformed or newer. */
export function readStoredJson<T>(
  file: string,
  hasShape: (value: Record<string, unknown>) => boolean,
): Result<T | null> {
  let text: string;
  try {
    text = fs.readFileSync(file, "utf8");
  } catch (error) {
    return isMissing(error) ? succeed(null) : refuse("ERR_IO", `Could not read ${file}: ${reasonOf(error)}.`);
  }
  const value = parseOrNull(text.replace(/^\uFEFF/, ""));
  if (isRecord(value) && typeof value.format === "number" && value.format > STORED_FORMAT) {
    return refuse("ERR_NEWER_FORMAT", `${file} was written by a newer release (format ${value.format}).`);
  }
  if (isRecord(value) && value.format === STORED_FORMAT && hasShape(value)) return succeed(value as T);
  return refuse("ERR_UNREADABLE", `${file} is malformed. Mend or remove it.`);
}

/** Writes a file that `readStoredJson` reads, for this user's eyes alone. */
export function writeStoredJson(file: string, value: object): Result<void> {
  try {
    writeAtomically(file, storedJsonText(value), { mode: 0o600, sync: true });
    return succeed(undefined);
  } catch (error) {
    return refuse("ERR_IO", `Could not write ${file}: ${reasonOf(error)}.`);
  }
}

/** A stored file's text, with its format number first. */
export function storedJsonText(value: object): string {
  return `${JSON.stringify({ format: STORED_FORMAT, ...value }, null, 2)}\n`;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

// The parser's own message is dropped, because it quotes the text, which may hold a key.
function parseOrNull(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
