"use client";

import { useRouter } from "next/navigation";
import { useEffect, useTransition } from "react";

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
