import { useEffect, useState } from "react";
import { NO_ANSWER } from "@/app/components/ui/use-request";
import { type Result, refuse, succeed } from "@/lib/protocol/result";

/** A route's JSON, or its text where it sends no JSON. */
export async function fetchResult<Value>(url: string, signal?: AbortSignal): Promise<Result<Value>> {
  try {
    const response = await fetch(url, { signal, cache: "no-store" });
    const isJson = response.headers.get("content-type")?.includes("json");
    const body = isJson ? await response.json() : await response.text();
    if (response.ok) return succeed(body);
    return refuse(body.error_code ?? "ERR_IO", body.error_message ?? `The server answered ${response.status}.`);
  } catch {
    return NO_ANSWER;
  }
}

/** What a route gives, null until it has come, and a function that asks again. */
export function useFetched<Value>(url: string): [Result<Value> | null, () => void] {
  const [round, setRound] = useState(0);
  const [held, setHeld] = useState<{ url: string; round: number; result: Result<Value> } | null>(null);

  useEffect(() => {
    const leaving = new AbortController();
    fetchResult<Value>(url, leaving.signal).then((result) => leaving.signal.aborted || setHeld({ url, round, result }));
    return () => leaving.abort();
  }, [url, round]);

  return [held?.url === url && held.round === round ? held.result : null, () => setRound(round + 1)];
}
