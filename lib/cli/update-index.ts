import { type Result, succeed } from "../protocol/result";
import { shorten } from "../protocol/unicode";
import type { Filter } from "../query/filter";
import { parseQuery } from "../query/parse-query";
import { type IndexCounts, syncIndex } from "../trace-index/indexer/sync-index";
import { type CommandContext, printable } from "./command-context";
import { progressLine } from "./progress-line";

/** Brings the index up to date, with progress on stderr once that has taken a second. */
export async function updateIndex({ workspace }: CommandContext, rebuild = false): Promise<Result<IndexCounts>> {
  const progress = progressLine("Indexing traces");
  const synced = await syncIndex(workspace, { rebuild, onProgress: progress.show });
  progress.clear();
  return synced;
}

/** How every command that takes a query starts: it reads the query, and then brings the index up to date. */
export async function prepareQuery(
  context: CommandContext,
  words: string[],
): Promise<Result<IndexCounts & { filter: Filter }>> {
  const filter = parseQuery(words.join(" "));
  if (!filter.ok) return filter;
  const counts = await updateIndex(context);
  return counts.ok ? succeed({ ...counts.value, filter: filter.value }) : counts;
}

/** A text from a trace, as one cell of a list. */
export function oneLine(text: string): string {
  return shorten(printable(text.replace(/[\r\n\t]+/g, " ")), 160);
}
