"use client";

import { createContext, type ReactNode, use, useEffect, useState } from "react";
import { Spinner } from "@/app/components/ui/progress";
import { type Result, refuse, succeed } from "@/lib/protocol/result";
import { traceHref } from "./links";

interface TextStore {
  traceId: string;
  known: Map<string, Result<string>>;
}

const StoreContext = createContext<TextStore | null>(null);

interface StoredTextsProps {
  traceId: string;
  preloaded: Record<string, Result<string>>;
  children: ReactNode;
}

/** Keeps the texts that the page has fetched. They are named by their hash, so they never go stale. */
export function StoredTexts({ traceId, preloaded, children }: StoredTextsProps): ReactNode {
  const [store] = useState(() => ({ traceId, known: new Map(Object.entries(preloaded)) }));
  return <StoreContext value={store}>{children}</StoreContext>;
}

/** The text under a hash, fetched on first use: null while it is on its way, and empty for no hash. */
export function useStoredText(hash: string | null): Result<string> | null {
  const store = use(StoreContext);
  const [fetched, setFetched] = useState<{ hash: string; text: Result<string> } | null>(null);

  useEffect(() => {
    if (!store || hash === null || store.known.has(hash)) return;
    let isWanted = true;
    fetchText(store.traceId, hash).then((text) => {
      // A failure is not kept, so that looking again tries again.
      if (text.ok) store.known.set(hash, text);
      if (isWanted) setFetched({ hash, text });
    });
    return () => {
      isWanted = false;
    };
  }, [store, hash]);

  if (hash === null) return succeed("");
  return fetched?.hash === hash ? fetched.text : (store?.known.get(hash) ?? null);
}

async function fetchText(traceId: string, hash: string): Promise<Result<string>> {
  try {
    const response = await fetch(`${traceHref(traceId)}/objects/${hash}`);
    const body = await response.json();
    return response.ok ? succeed(body) : refuse(body.error_code, body.error_message);
  } catch {
    return refuse("ERR_IO", "The server did not answer. Check that it is running, then reload the page.");
  }
}

export function LoadingText(): ReactNode {
  return (
    <div className="grid h-32 place-items-center text-xs">
      <Spinner label="Loading…" />
    </div>
  );
}
