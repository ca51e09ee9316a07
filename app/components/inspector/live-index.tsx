"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useTransition } from "react";
import type { IndexStatus } from "@/lib/search/query/index-status";
import { Callout } from "../ui/callout";
import { formatCount } from "../ui/format";
import { ProgressBar } from "../ui/progress";

const POLL_MS = 1000;

/**
 * Draws the page again when the index has changed, and shows how far indexing is. It polls: a browser allows a host
 * only six open streams, and people keep many lists open.
 */
export function LiveIndex({ status }: { status: IndexStatus }): ReactNode {
  const router = useRouter();
  const [isRefreshing, startTransition] = useTransition();
  const drawn = JSON.stringify(status);

  useEffect(() => {
    if (isRefreshing) return;
    let isCurrent = true;
    const timer = setInterval(async () => {
      const response = document.hidden ? null : await fetch("/api/traces/status").catch(() => null);
      const latest = response?.ok ? await response.text() : drawn;
      if (isCurrent && latest !== drawn) startTransition(() => router.refresh());
    }, POLL_MS);
    return () => {
      isCurrent = false;
      clearInterval(timer);
    };
  }, [drawn, isRefreshing, router]);

  if (status.problem) return <Callout tone="danger" title={status.problem} />;
  if (!status.indexing) return null;
  const { done, total } = status.indexing;
  return (
    <div role="status" className="flex items-center gap-3 text-xs whitespace-nowrap text-muted">
      {total === 0 ? "Looking for traces…" : `Indexing, newest first: ${formatCount(done)} of ${formatCount(total)}`}
      <ProgressBar label="Indexing" value={done} max={total} />
    </div>
  );
}
