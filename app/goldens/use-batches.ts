import { useCallback, useEffect, useState } from "react";
import { NO_ANSWER } from "@/app/components/ui/use-request";
import type { Problem } from "@/lib/protocol/result";

const MAX_BATCH = 250;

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

/** Hands the items to a server action, which does the first few, until none is left or the component is gone. */
export function useBatches<Value>(action: (items: string[]) => Promise<Value[]>, first: string[] = []): Batches<Value> {
  const [work, setWork] = useState<Work<Value>>({ items: first, results: [] });
  const { items, results } = work;
  const isRunning = results.length < items.length && !work.isStopped && !work.problem;
  useEffect(() => {
    if (!isRunning) return;
    const update = (more: Partial<Work<Value>>): void =>
      setWork((now) => (now.results === results ? { ...now, ...more } : now));
    action(items.slice(results.length, results.length + MAX_BATCH)).then(
      (batch) => update({ results: [...results, ...batch] }),
      () => update({ problem: NO_ANSWER }),
    );
  }, [action, items, results, isRunning]);
  const start = useCallback((next: string[]) => setWork({ items: next, results: [] }), []);
  return { ...work, isRunning, start, stop: () => setWork((now) => ({ ...now, isStopped: true })) };
}
