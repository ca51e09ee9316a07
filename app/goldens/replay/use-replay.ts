import { useEffect, useRef, useState } from "react";
import { NO_ANSWER } from "@/app/components/ui/use-request";
import type { Replayed } from "@/lib/goldens/replay/replay-verdicts";
import type { Problem } from "@/lib/protocol/result";
import type { ReplayEvent } from "./replay-event";

export interface Replay {
  /** The latest word on its progress; null before the first. */
  progress: Exclude<ReplayEvent, { type: "problem" }> | null;
  listed: Replayed[];
  problem: Problem | null;
  isRunning: boolean;
}

const STARTING: Replay = { progress: null, listed: [], problem: null, isRunning: true };

/** Replays the traces of a query on the server, for as long as the component is shown or until it is stopped. */
export function useReplay(query: string): Replay & { stop: () => void } {
  const [replay, setReplay] = useState(STARTING);
  const source = useRef<EventSource | null>(null);

  useEffect(() => {
    const events = new EventSource(`/goldens/replay/progress?${new URLSearchParams({ q: query })}`);
    const take = (event: ReplayEvent): void => {
      const isLast = event.type === "problem" || (event.type === "replaying" && event.done === event.total);
      // Left open, it would connect again and start over.
      if (isLast) events.close();
      setReplay((known) => ({ ...withEvent(known, event), isRunning: !isLast }));
    };
    events.onmessage = ({ data }) => take(JSON.parse(data));
    events.onerror = () => take({ type: "problem", ...NO_ANSWER });
    source.current = events;
    setReplay(STARTING);
    return () => events.close();
  }, [query]);

  function stop(): void {
    source.current?.close();
    setReplay((known) => ({ ...known, isRunning: false }));
  }
  return { ...replay, stop };
}

function withEvent(known: Replay, event: ReplayEvent): Replay {
  if (event.type === "problem") return { ...known, problem: event };
  return { ...known, progress: event, listed: event.type === "replaying" ? [...known.listed, ...event.replayed] : [] };
}
