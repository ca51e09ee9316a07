import { useState, useTransition } from "react";
import { type Refusal, type Result, refuse } from "@/lib/protocol/result";

export interface Request<T> {
  busy: boolean;
  /** Of the last call, until the next or until `clear`. */
  result: Result<T> | null;
  /** That result, if it is a refusal. */
  problem: Refusal | null;
  send: (call: () => Promise<Result<T>>, onSuccess?: (value: T) => void) => void;
  clear: () => void;
}

/** What to show when a request never came back. */
export const NO_ANSWER = refuse(
  "ERR_IO",
  "The app's server did not answer. Check that it is still running, then try again.",
);

/** Calls a server action. Its result, and what `onSuccess` sets, appear together with the page that it refreshed. */
export function useRequest<T>(): Request<T> {
  const [busy, startTransition] = useTransition();
  const [result, setResult] = useState<Result<T> | null>(null);
  const send: Request<T>["send"] = (call, onSuccess) => {
    setResult(null);
    startTransition(async () => {
      const outcome = await call().catch(() => NO_ANSWER);
      startTransition(() => {
        setResult(outcome);
        if (outcome.ok) onSuccess?.(outcome.value);
      });
    });
  };
  return { busy, result, problem: result?.ok === false ? result : null, send, clear: () => setResult(null) };
}
