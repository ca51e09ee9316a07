import * as z from "zod";
import { oneLine } from "../model/quote";
import { isRecord } from "../protocol/is-record";
import { projectMemorySchema } from "../protocol/project-memory";
import { type Result, refuse, succeed } from "../protocol/result";
import { shorten } from "../protocol/unicode";
import type { Workspace } from "../workspace/workspace";
import { changeSharedFile, readSharedFile } from "./shared-file";

const MAX_VALUE_CHARS = 1000;

const fileSchema = z.looseObject({ project: projectMemorySchema.loose().nullish() });
const MEMORY_FILE = { relative: "project.json", upgrades: [], schema: fileSchema, blank: fileSchema.parse({}) };
const MEMORY_KEYS = projectMemorySchema.keyof().options;

/** Facts about the project, for the model to read. The commands are only words in a prompt: nothing runs them. */
export type Memory = z.infer<typeof projectMemorySchema>;

/** A key that is absent stays as it is; one that is null or empty is forgotten. */
export interface MemoryPatch {
  project: Memory;
}

/** The known keys of `.papa-yu/project.json`; none if there is no such file. */
export function readMemory(workspace: Workspace): Result<Memory> {
  const file = readSharedFile(workspace, MEMORY_FILE);
  return file.ok ? succeed(projectMemorySchema.parse(file.value.project ?? {})) : file;
}

/** The memory for a prompt or an approval, a line for each key that is set; empty if none is. */
export function memoryText(memory: Memory): string {
  return MEMORY_KEYS.filter((key) => lineOf(memory[key]) !== "")
    .map((key) => `${key}: ${shorten(lineOf(memory[key]), MAX_VALUE_CHARS)}`)
    .join("\n");
}

/**
 * What may be stored of a reply's `memory_patch`: known keys with values of the right type and size, under `project`
 * or written as `project.key`. A strict schema makes a model fill in every key, so a blank means "no change".
 * Null if nothing is left.
 */
export function cleanMemoryPatch(raw: unknown): MemoryPatch | null {
  if (!isRecord(raw)) return null;
  const nested = isRecord(raw.project) ? raw.project : {};
  const entries = MEMORY_KEYS.flatMap((key) => {
    const value = projectMemorySchema.shape[key].safeParse(nested[key] ?? raw[`project.${key}`]).data;
    const line = lineOf(value);
    if (line === "" || line.length > MAX_VALUE_CHARS) return [];
    return [[key, Array.isArray(value) ? value.map(oneLine).filter(Boolean) : line]];
  });
  return entries.length > 0 ? { project: Object.fromEntries(entries) } : null;
}

/** Stores a patch. Whatever else the file holds is kept. */
export function applyMemoryPatch(workspace: Workspace, patch: MemoryPatch): Result<void> {
  const changes = projectMemorySchema.safeParse(patch.project).data;
  if (!changes) return refuse("ERR_BAD_INPUT", "Project memory holds texts, and lists of folders.");
  const tooLong = MEMORY_KEYS.find((key) => lineOf(changes[key]).length > MAX_VALUE_CHARS);
  if (tooLong) return refuse("ERR_BAD_INPUT", `${tooLong} is over ${MAX_VALUE_CHARS} characters. Shorten it.`);
  const given = Object.entries(changes).filter(([, value]) => value !== undefined);
  const values = Object.fromEntries(given.map(([key, value]) => [key, lineOf(value) === "" ? undefined : value]));
  return changeSharedFile(workspace, MEMORY_FILE, (file) =>
    succeed({ ...file, project: { ...file.project, ...values } }),
  );
}

function lineOf(value: Memory[keyof Memory]): string {
  return [value ?? ""].flat().map(oneLine).filter(Boolean).join(", ");
}
