import { type ReactNode, useEffect, useState } from "react";
import { type Result, refuse, succeed } from "@/lib/protocol/result";
import { Button } from "./button";
import { Callout, Sentence, Spinner } from "./notices";
import { NO_ANSWER } from "./use-request";

/** A route's JSON, or its text where it sends no JSON. */
export async function fetchResult<Value>(url: string, init?: RequestInit): Promise<Result<Value>> {
  try {
    const response = await fetch(url, { cache: "no-store", ...init });
    const isJson = response.headers.get("content-type")?.includes("json");
    const body = isJson ? await response.json() : await response.text();
    if (response.ok) return succeed(body);
    return refuse(body.error_code ?? "ERR_IO", body.error_message ?? `The server answered ${response.status}.`);
  } catch {
    return NO_ANSWER;
  }
}

/** What a route gives, null until it has come, and a function that asks again. A null `url` asks nothing. */
export function useFetched<Value>(url: string | null): [Result<Value> | null, () => void] {
  const [held, setHeld] = useState<{ url: string; result: Result<Value> } | null>(null);
  const result = held?.url === url ? held.result : null;

  useEffect(() => {
    if (url === null || result) return;
    const leaving = new AbortController();
    const { signal } = leaving;
    fetchResult<Value>(url, { signal }).then((fetched) => signal.aborted || setHeld({ url, result: fetched }));
    return () => leaving.abort();
  }, [url, result]);

  return [result, () => setHeld(null)];
}

interface FetchedProps<Value> {
  url: string;
  /** "the diff", for the sentences that show in its place. */
  what: string;
  children: (value: Value) => ReactNode;
}

/** Fetches a heavy part of a page, and draws it once it has come. */
export function Fetched<Value>({ url, what, children }: FetchedProps<Value>): ReactNode {
  const [result, retry] = useFetched<Value>(url);
  if (!result) return <Loading what={what} />;
  if (result.ok) return children(result.value);
  const again = (
    <Button size="sm" onClick={retry}>
      Load again
    </Button>
  );
  const title = <Sentence text={`Can't show ${what}. ${result.message}`} />;
  const tone = result.code === "ERR_NOT_FOUND" ? "warning" : "danger";
  return <Callout tone={tone} title={title} actions={again} className="m-3" />;
}

export function Loading({ what }: { what: string }): ReactNode {
  return (
    <div className="p-3">
      <Spinner label={`Loading ${what}…`} />
    </div>
  );
}
