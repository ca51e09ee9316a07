import { useCallback, useEffect, useState } from "react";
import { NO_ANSWER } from "@/app/components/ui/use-request";
import type { Result } from "@/lib/protocol/result";

interface ServerQuestion<T> {
  busy: boolean;
  result: Result<T> | null;
  ask: () => void;
  /** Cancels the question if it is under way, and forgets its answer. */
  drop: () => void;
}

/** A question to the saved model server, or to a named model's. It may take minutes, and leaving the page cancels it. */
export function useModelServer<T>(question: "test" | "list", name?: string): ServerQuestion<T> {
  const route = `/api/model?${new URLSearchParams({ ask: question, ...(name && { name }) })}`;
  const [state, setState] = useState<Result<T> | "asking" | null>(null);
  const busy = state === "asking";
  useEffect(() => {
    if (!busy) return;
    const controller = new AbortController();
    fetch(route, { method: "POST", signal: controller.signal })
      .then((response): Promise<Result<T>> | Result<T> => (response.ok ? response.json() : NO_ANSWER))
      .catch(() => NO_ANSWER)
      .then((result) => controller.signal.aborted || setState(result));
    return () => controller.abort();
  }, [busy, route]);
  const drop = useCallback(() => setState(null), []);
  return { busy, result: busy ? null : state, ask: () => setState("asking"), drop };
}
