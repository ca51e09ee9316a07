import type * as z from "zod";
import { type FileOrigin, ORIGINS } from "./context-report";
import type { contextSchema, lookupSchema } from "./context-schema";
import { ALL_LINES, covers } from "./line-ranges";

export type { FileOrigin, SecretLines } from "./context-report";
export type Context = z.infer<typeof contextSchema>;
export type ContextFile = Context["files"][number];
export type Search = Context["searches"][number];
export type Excerpt = NonNullable<Search["excerpts"]>[number];
export type Ask = NonNullable<Context["asked"]>[number];
export type Lookup = z.infer<typeof lookupSchema>;

export interface ContextBudget {
  max_files: number;
  max_file_chars: number;
  max_total_chars: number;
  max_research_chars: number;
}

export function emptyContext(): Context {
  return {
    map: null,
    files: [],
    withheld: [],
    searches: [],
    logs: null,
    environment: null,
    memory: "",
    notes: [],
    research: null,
  };
}

export function isNamed({ origin }: ContextFile): boolean {
  return origin === "named" || origin === "failed";
}

export function isWantedWhole({ ranges }: ContextFile): boolean {
  return ranges.length === 0 || covers(ranges, [ALL_LINES]);
}

export function byUrgency(first: { origin: FileOrigin }, second: { origin: FileOrigin }): number {
  return ORIGINS.indexOf(first.origin) - ORIGINS.indexOf(second.origin);
}

/** Adds a file as the latest, or renews one that is held: it keeps the more pressing origin, and the ranges of both. */
export function withFile(context: Context, file: ContextFile): Context {
  const held = context.files.find(({ path }) => path === file.path);
  if (!held) return { ...context, files: [...context.files, file] };
  const origin = byUrgency(held, file) < 0 ? held.origin : file.origin;
  const older = held.ranges.filter(
    (range) => !file.ranges.some(({ start, end }) => start === range.start && end === range.end),
  );
  const renewed = { ...file, origin, ranges: [...file.ranges, ...older] };
  // The user's choice to send a file outlasts any later read of it.
  if (held.secrets === "sent" && held.sha256 === file.sha256) renewed.text = held.text;
  if (held.secrets === "sent" && (held.sha256 === file.sha256 || !file.secrets)) renewed.secrets = "sent";
  return { ...context, files: [...context.files.filter((other) => other !== held), renewed] };
}

export function withAsk(context: Context, ask: Ask): Context {
  return { ...context, asked: [...(context.asked ?? []), ask] };
}

/** By path, the hash of each file as the context last saw it, whole or in a search. */
export function currentHashes({ files, searches }: Context): Map<string, string> {
  const seen = [...searches.flatMap(({ excerpts = [] }) => excerpts), ...files];
  return new Map(seen.map(({ path, sha256 }) => [path, sha256]));
}
