import { useCallback, useEffect, useState } from "react";
import { fetchResult } from "@/app/components/ui/fetched";
import type { Problem } from "@/lib/protocol/result";
import type { WorkResults } from "./batch/route";

const MAX_BATCH = 5000;

interface Work<Value> {
  items: string[];
  /** One for each of the first items. */
  results: Value[];
  problem?: Problem;
  /** The batch that is under way still counts. */
  isStopped?: boolean;
}

/** Long work on a list: running goldens, saving them, or replaying traces. `start` ends any earlier work. */
export type Batches<Value> = Work<Value> & { isRunning: boolean; start: (items: string[]) => void; stop: () => void };

/** Hands the items to the server, which does the first few, until none is left or the component is gone. */
export function useBatches<Name extends keyof WorkResults>(
  name: Name,
  first: string[] = [],
): Batches<WorkResults[Name]> {
  type Value = WorkResults[Name];
  const [work, setWork] = useState<Work<Value>>({ items: first, results: [] });
  const { items, results } = work;
  const isRunning = results.length < items.length && !work.isStopped && !work.problem;
  useEffect(() => {
    if (!isRunning) return;
    const body = JSON.stringify({ work: name, items: items.slice(results.length, results.length + MAX_BATCH) });
    fetchResult<Value[]>("/goldens/batch", { method: "POST", body }).then((batch) => {
      const more = batch.ok ? { results: [...results, ...batch.value] } : { problem: batch };
      setWork((now) => (now.results === results ? { ...now, ...more } : now));
    });
  }, [name, items, results, isRunning]);
  const start = useCallback((next: string[]) => setWork({ items: next, results: [] }), []);
  return { ...work, isRunning, start, stop: () => setWork((now) => ({ ...now, isStopped: true })) };
}
