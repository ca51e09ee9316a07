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

/** A question to the saved model server, which may take minutes. Leaving the page cancels it. */
export function useModelServer<T>(question: "test" | "list"): ServerQuestion<T> {
  const [state, setState] = useState<Result<T> | "asking" | null>(null);
  const busy = state === "asking";
  useEffect(() => {
    if (!busy) return;
    const controller = new AbortController();
    fetch(`/api/model/${question}`, { method: "POST", signal: controller.signal })
      .then((response): Promise<Result<T>> | Result<T> => (response.ok ? response.json() : NO_ANSWER))
      .catch(() => NO_ANSWER)
      .then((result) => controller.signal.aborted || setState(result));
    return () => controller.abort();
  }, [busy, question]);
  const drop = useCallback(() => setState(null), []);
  return { busy, result: busy ? null : state, ask: () => setState("asking"), drop };
}
