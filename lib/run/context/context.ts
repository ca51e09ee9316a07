import type * as z from "zod";
import type { LineRange } from "../../engine/failure";
import { type FileOrigin, ORIGINS } from "./context-report";
import type { contextSchema, lookupSchema } from "./context-schema";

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

/** Every line of a file, however long it is. */
export const ALL_LINES: LineRange = { start: 1, end: Number.MAX_SAFE_INTEGER };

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

/** The same lines of a file that has `total`, in order and with no overlap. */
export function mergeRanges(ranges: LineRange[], total: number): LineRange[] {
  const merged: LineRange[] = [];
  for (const range of ranges.toSorted((first, second) => first.start - second.start)) {
    const start = Math.max(1, range.start);
    const end = Math.min(total, range.end);
    if (start > end) continue;
    const last = merged.at(-1);
    if (last && start <= last.end + 1) last.end = Math.max(last.end, end);
    else merged.push({ start, end });
  }
  return merged;
}

/** Whether merged ranges hold all of some others. */
export function covers(merged: LineRange[], others: LineRange[]): boolean {
  return others.every(({ start, end }) => merged.some((range) => range.start <= start && end <= range.end));
}

export function countLines(merged: LineRange[]): number {
  return merged.reduce((sum, { start, end }) => sum + end - start + 1, 0);
}

/** The items from the start of a list that fit in `room` together. */
export function firstThatFit<Item>(items: Item[], room: number, sizeOf: (item: Item) => number): Item[] {
  let used = 0;
  return items.filter((item) => {
    used += sizeOf(item);
    return used <= room;
  });
}
