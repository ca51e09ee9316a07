import { type Result, succeed } from "../protocol/result";
import type { Filter } from "../query/filter";
import { parseQuery } from "../query/parse-query";
import { type IndexCounts, syncIndex } from "../search/sync-index";
import { type CommandContext, printAside } from "./command-context";

const QUIET_FOR_MS = 1000;
/** A log gets a line now and then, where a terminal gets one line that changes. */
const LOG_EVERY_MS = 5000;

/** Brings the index up to date, with progress on stderr once that has taken a second. */
export async function updateIndex({ workspace }: CommandContext, rebuild = false): Promise<Result<IndexCounts>> {
  const isTerminal = process.stderr.isTTY === true;
  let nextAt = performance.now() + QUIET_FOR_MS;
  let isLineOpen = false;
  const synced = await syncIndex(workspace, {
    rebuild,
    onProgress({ done, total }) {
      if (performance.now() < nextAt || done === total) return;
      const line = `Indexing traces: ${done.toLocaleString("en-US")} of ${total.toLocaleString("en-US")}`;
      if (isTerminal) process.stderr.write(`\r${line}\x1b[K`);
      else printAside(line);
      isLineOpen = isTerminal;
      nextAt = performance.now() + (isTerminal ? 0 : LOG_EVERY_MS);
    },
  });
  if (isLineOpen) process.stderr.write("\r\x1b[K");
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
