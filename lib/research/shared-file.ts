import type * as z from "zod";
import { decodeDocument } from "../protocol/decode-document";
import { isRecord } from "../protocol/is-record";
import { MAX_JSON_DEPTH } from "../protocol/limits";
import { type Result, refuse, succeed } from "../protocol/result";
import { spanAt } from "../protocol/scan/json-spans";
import { quietly } from "../system/system-error";
import { formatAfter, type Upgrade, upgradeFrom } from "../system/upgrades";
import { readDataFile, writeDataFile } from "../workspace/data-files";
import type { Workspace } from "../workspace/workspace";

const MAX_MIB = 4;
const MAX_BYTES = MAX_MIB * 2 ** 20;

interface SharedFile<T> {
  /** Its path below `.papa-yu`. */
  relative: string;
  /** Their count gives its `schema_version`. */
  upgrades: readonly Upgrade[];
  schema: z.ZodType<T>;
  /** What it holds while there is no such file. */
  blank: T;
}

/**
 * Reads the notes or the memory: the files of `.papa-yu` that people commit and edit by hand.
 * Every change starts with this read, so a file that it refuses is never overwritten.
 */
export function readSharedFile<T>(workspace: Workspace, file: SharedFile<T>): Result<T> {
  const { relative, upgrades, schema, blank } = file;
  const unreadable = (fault: string): Result<never> =>
    refuse("ERR_UNREADABLE", `.papa-yu/${relative} ${fault}. Mend or remove it; until then it is left as it is.`);
  const bytes = readDataFile(workspace, relative, MAX_BYTES);
  if (!bytes.ok) return bytes.code === "ERR_NOT_FOUND" ? succeed(blank) : bytes;
  const text = decodeDocument(bytes.value);
  if (!text.ok) return unreadable("is not UTF-8 or UTF-16 text");
  if (spanAt(text.value, 0).depth > MAX_JSON_DEPTH) return unreadable("is nested too deeply");
  let json: unknown = quietly(() => JSON.parse(text.value));
  if (json === undefined) return unreadable("is not valid JSON");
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

/** Reads the file, and writes what `change` makes of it. */
export function changeSharedFile<T>(
  workspace: Workspace,
  file: SharedFile<T>,
  change: (now: T) => Result<T>,
): Result<void> {
  const read = readSharedFile(workspace, file);
  const changed = read.ok ? change(read.value) : read;
  if (!changed.ok) return changed;
  const text = `${JSON.stringify({ schema_version: formatAfter(file.upgrades), ...changed.value }, null, 2)}\n`;
  if (Buffer.byteLength(text) > MAX_BYTES) {
    return refuse("ERR_BAD_INPUT", `.papa-yu/${file.relative} would pass ${MAX_MIB} MiB. Delete something first.`);
  }
  return writeDataFile(workspace, file.relative, text);
}
