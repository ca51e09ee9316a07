"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useTransition } from "react";
import type { IndexStatus } from "@/lib/trace-index/query/index-status";
import { formatCount } from "../ui/format";
import { Callout, ProgressBar } from "../ui/notices";

const POLL_MS = 1000;

/**
 * Draws the page again when `route` no longer answers with the text that the page was drawn from. It polls: a browser
 * allows a host only six open streams, and people keep many pages open.
 */
export function KeepFresh({ route, drawn }: { route: string; drawn: string }): null {
  const router = useRouter();
  const [isRefreshing, startTransition] = useTransition();

  useEffect(() => {
    if (isRefreshing) return;
    let isCurrent = true;
    const timer = setInterval(async () => {
      const response = document.hidden ? null : await fetch(route).catch(() => null);
      const latest = response?.ok ? await response.text() : drawn;
      if (isCurrent && latest !== drawn) startTransition(() => router.refresh());
    }, POLL_MS);
    return () => {
      isCurrent = false;
      clearInterval(timer);
    };
  }, [route, drawn, isRefreshing, router]);
  return null;
}

/** Draws the page again when the index has changed, and shows how far indexing is. */
export function LiveIndex({ status }: { status: IndexStatus }): ReactNode {
  const { problem, indexing } = status;
  return (
    <>
      <KeepFresh route="/api/traces/status" drawn={JSON.stringify(status)} />
      {problem && <Callout tone="danger" title={problem} />}
      {!problem && indexing && (
        <div role="status" className="flex items-center gap-3 text-xs whitespace-nowrap text-muted">
          {indexing.total === 0
            ? "Looking for traces…"
            : `Indexing, newest first: ${formatCount(indexing.done)} of ${formatCount(indexing.total)}`}
          <ProgressBar label="Indexing" value={indexing.done} max={indexing.total} />
        </div>
      )}
    </>
  );
}
