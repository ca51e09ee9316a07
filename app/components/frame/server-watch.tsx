"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useState } from "react";
import { Callout } from "../ui/notices";

const POLL_MS = 2500;

/** Says so while the server is stopped, and draws afresh a page that Back or Forward has taken from a cache. */
export function ServerWatch(): ReactNode {
  const router = useRouter();
  const [isDown, setDown] = useState(false);

  useEffect(() => {
    let isOutdated = false;
    // A refresh with no server would leave the app for the browser's error page, so it waits for an answer.
    const ask = async (): Promise<void> => {
      if (document.hidden) return;
      const answer = await fetch("/api/health", { cache: "no-store" }).catch(() => null);
      setDown(!answer);
      if (answer && isOutdated) router.refresh();
      isOutdated = !answer;
    };
    const comeBack = (event: Event): void => {
      if (event instanceof PageTransitionEvent && !event.persisted) return;
      isOutdated = true;
      ask();
    };
    const listening = new AbortController();
    const { signal } = listening;
    for (const name of ["popstate", "pageshow"]) window.addEventListener(name, comeBack, { signal });
    // A terminal or another tab may have changed what the first page lists, and what its Undo names.
    window.addEventListener("focus", (event) => location.pathname === "/" && comeBack(event), { signal });
    const timer = setInterval(ask, POLL_MS);
    return () => {
      listening.abort();
      clearInterval(timer);
    };
  }, [router]);

  if (!isDown) return null;
  return (
    <Callout
      tone="warning"
      title="The server does not answer"
      className="fixed top-13 left-1/2 z-50 -translate-x-1/2 shadow-lg"
    >
      Start it again, and this page will go on by itself.
    </Callout>
  );
}
