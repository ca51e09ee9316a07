"use client";

import { type ReactNode, useSyncExternalStore } from "react";
import { formatAge } from "./format";

const TICK_MS = 15_000;

function subscribe(onTick: () => void): () => void {
  const timer = setInterval(onTick, TICK_MS);
  return () => clearInterval(timer);
}

const currentTick = (): number => Math.floor(Date.now() / TICK_MS);
const noTick = (): null => null;

/** "5m ago", kept fresh, with the local date and time on hover. `at` is an ISO time, or Unix milliseconds. */
export function RelativeTime({ at }: { at: string | number }): ReactNode {
  // Null on the server and during hydration, since the server's time zone need not be the browser's.
  const tick = useSyncExternalStore(subscribe, currentTick, noTick);
  const date = new Date(at);
  if (Number.isNaN(date.getTime())) return <span>{at}</span>;
  return (
    <time
      // A fresh element replaces text that the server rendered by its own clock.
      key={tick === null ? "server" : "browser"}
      dateTime={date.toISOString()}
      title={tick === null ? undefined : date.toLocaleString()}
      className="whitespace-nowrap tabular-nums"
      suppressHydrationWarning
    >
      {formatAge(date, Date.now())}
    </time>
  );
}
