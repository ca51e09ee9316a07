import { readFileSync } from "node:fs";
import type * as z from "zod";
import { type Result, refuse, succeed } from "../protocol/result";
import { isMissing, reasonOf, tryTo } from "./system-error";
import { formatAfter, type Upgrade, upgradeFrom } from "./upgrades";
import { writeAtomically } from "./write-atomically";

/** How a file stores its content in less room. Both may throw. */
export interface Packing {
  pack: (content: unknown, file: string) => Record<string, unknown>;
  /** It comes before the upgrades, so it takes a file of any format. */
  unpack: (stored: Record<string, unknown>, file: string) => Record<string, unknown>;
}

/** One kind of file under the home folder. */
export interface StoredFormat<T> {
  /** The number that is written today. */
  number: number;
  /** The first leads from format 1 to format 2, and so on. */
  upgrades: readonly Upgrade[];
  /** It only checks: what was stored is returned whole, so a default or a transform has no effect. */
  schema: () => z.ZodType<T>;
  packing?: Packing;
}

/** Each upgrade raises the number by one. The schema is built at first use, which keeps `apply` quick to start. */
export function storedFormat<T>({ upgrades, schema, ...more }: Omit<StoredFormat<T>, "number">): StoredFormat<T> {
  let built: z.ZodType<T> | undefined;
  return { ...more, number: formatAfter(upgrades), upgrades, schema: () => (built ??= schema()) };
}

/** Reads and upgrades one of our own files: null if there is none, and a refusal if it is malformed or newer. */
export function readStoredJson<T>(file: string, kind: StoredFormat<T>): Result<T | null> {
  let text: string;
  try {
    text = readFileSync(file, "utf8");
  } catch (error) {
    return isMissing(error) ? succeed(null) : refuse("ERR_IO", `Could not read ${file}: ${reasonOf(error)}.`);
  }
  const malformed = refuse("ERR_UNREADABLE", `${file} is malformed. Mend or remove it.`);
  try {
    const { format, ...stored } = JSON.parse(text.replace(/^\uFEFF/, ""));
    if (!Number.isInteger(format) || format < 1) return malformed;
    if (format > kind.number) {
      return refuse("ERR_NEWER_FORMAT", `${file} was written by a newer release (format ${format}).`);
    }
    const whole = kind.packing?.unpack(stored, file) ?? stored;
    const content = upgradeFrom(format, whole, kind.upgrades);
    if (!content) return malformed;
    // Compiling a parser would take longer than checking one file without it.
    return kind.schema().safeParse(content, { jitless: true }).success ? succeed(content as T) : malformed;
  } catch {
    // The parser's own message is dropped, because it quotes the text, which may hold a key.
    return malformed;
  }
}

/** Writes a file that `readStoredJson` reads, for this user's eyes alone. */
export function writeStoredJson<T>(file: string, kind: StoredFormat<T>, content: NoInfer<T>): Result<void> {
  return tryTo(`write ${file}`, () => {
    const packed = kind.packing?.pack(content, file);
    const text = packed ? JSON.stringify({ format: kind.number, ...packed }) : storedJsonText(kind, content);
    writeAtomically(file, text, { mode: 0o600, sync: true });
  });
}

/** A stored file's text, with its format number first. */
export function storedJsonText<T>(kind: StoredFormat<T>, content: NoInfer<T>): string {
  return `${JSON.stringify({ format: kind.number, ...content }, null, 2)}\n`;
}
