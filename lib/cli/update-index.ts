import type { Result } from "../protocol/result";
import type { Filter } from "../query/filter";
import { parseQuery } from "../query/parse-query";
import { type IndexCounts, syncIndex } from "../trace-index/indexer/sync-index";
import { type CommandContext, must } from "./command-context";
import { progressLine } from "./output";

/** Brings the index up to date, with progress on stderr once that has taken a second. */
export function updateIndex({ workspace }: CommandContext, rebuild = false): Promise<Result<IndexCounts>> {
  const progress = progressLine("Indexing traces");
  return syncIndex(workspace, { rebuild, onProgress: progress.show }).finally(progress.clear);
}

/** How every command that takes a query starts: it reads the query, and then brings the index up to date. */
export async function prepareQuery(
  context: CommandContext,
  words: string[],
): Promise<IndexCounts & { filter: Filter }> {
  const filter = must(parseQuery(words.join(" ")));
  return { ...must(await updateIndex(context)), filter };
}
