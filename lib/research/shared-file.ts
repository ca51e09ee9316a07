import type * as z from "zod";
import { decodeDocument } from "../protocol/decode-document";
import { isRecord } from "../protocol/is-record";
import { MAX_JSON_DEPTH } from "../protocol/limits";
import { type Result, refuse, succeed } from "../protocol/result";
import { spanAt } from "../protocol/scan/json-spans";
import { formatAfter, type Upgrade, upgradeFrom } from "../system/upgrades";
import { readDataFile, writeDataFile } from "../workspace/data-files";
import type { Workspace } from "../workspace/workspace";

const MAX_BYTES = 4 * 1024 * 1024;

export interface SharedFile<T> {
  /** Its path below `.papa-yu`. */
  relative: string;
  /** Their count gives its `schema_version`. */
  upgrades: readonly Upgrade[];
  schema: z.ZodType<T>;
}

/**
 * Reads the notes or the memory: the files of `.papa-yu` that people commit and edit by hand. Null if there is none.
 * Every change starts with this read, so a file that it refuses is never overwritten.
 */
export function readSharedFile<T>(
  workspace: Workspace,
  { relative, upgrades, schema }: SharedFile<T>,
): Result<T | null> {
  const unreadable = (fault: string): Result<never> =>
    refuse("ERR_UNREADABLE", `.papa-yu/${relative} ${fault}. Mend or remove it; until then it is left as it is.`);
  const bytes = readDataFile(workspace, relative, MAX_BYTES);
  if (!bytes.ok) return bytes.code === "ERR_NOT_FOUND" ? succeed(null) : bytes;
  const text = decodeDocument(bytes.value);
  if (!text.ok) return unreadable("is not UTF-8 or UTF-16 text");
  if (spanAt(text.value, 0).depth > MAX_JSON_DEPTH) return unreadable("is nested too deeply");
  let json: unknown;
  try {
    json = JSON.parse(text.value);
  } catch {
    return unreadable("is not valid JSON");
  }
  // A file that was written by hand may lack its number, or have it in quotes.
  const format = Math.max(1, (isRecord(json) && Number(json.schema_version)) || 1);
  const current = formatAfter(upgrades);
  if (format > current) {
    return refuse("ERR_NEWER_FORMAT", `.papa-yu/${relative} was written by a newer release. Upgrade papayu-web.`);
  }
  if (isRecord(json) && format < current) {
    const upgraded = upgradeFrom(format, json, upgrades);
    if (!upgraded) return unreadable("is malformed");
    json = { ...upgraded, schema_version: current };
  }
  const parsed = schema.safeParse(json);
  if (parsed.success) return succeed(parsed.data);
  return unreadable(`has a missing or wrong value at ${parsed.error.issues[0]?.path.join(".") || "its top"}`);
}

/** Writes what `readSharedFile` can read again. */
export function writeSharedFile(
  workspace: Workspace,
  { relative, upgrades }: SharedFile<unknown>,
  content: object,
): Result<void> {
  const text = `${JSON.stringify({ schema_version: formatAfter(upgrades), ...content }, null, 2)}\n`;
  if (Buffer.byteLength(text) > MAX_BYTES) {
    return refuse(
      "ERR_BAD_INPUT",
      `.papa-yu/${relative} would pass ${MAX_BYTES / 2 ** 20} MiB. Delete something first.`,
    );
  }
  return writeDataFile(workspace, relative, text);
}
