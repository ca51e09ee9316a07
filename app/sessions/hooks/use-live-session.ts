import { useEffect, useState } from "react";
import type { Problem } from "@/lib/protocol/result";
import type { PageNews } from "@/lib/session/follow-session";
import type { Progress } from "@/lib/session/jobs";
import type { PageView } from "@/lib/session/page-view";

const RECONNECT_MS = 700;

interface LiveSession {
  view: PageView;
  progress: Progress | null;
  /** Why the view may be out of date. */
  trouble: Problem | "offline" | null;
}

/** A session, kept up to date by its event stream. */
export function useLiveSession(initial: PageView): LiveSession {
  const [live, setLive] = useState<LiveSession>({ view: initial, progress: initial.progress, trouble: null });

  useEffect(() => {
    let source: EventSource | null = null;
    let retry: number | undefined;
    const disconnect = (): void => {
      source?.close();
      clearTimeout(retry);
    };
    const connect = (): void => {
      disconnect();
      // A browser allows six connections to a server, so hidden tabs give theirs up.
      if (document.hidden) return;
      source = new EventSource(`/api/sessions/${initial.id}/events`);
      source.onmessage = ({ data }): void => setLive((held) => withNews(held, JSON.parse(data)));
      // EventSource would give up for good on the error status of a server that is starting.
      source.onerror = (): void => {
        disconnect();
        setLive((held) => ({ ...held, trouble: "offline" }));
        retry = window.setTimeout(connect, RECONNECT_MS);
      };
    };
    connect();
    document.addEventListener("visibilitychange", connect);
    return () => {
      disconnect();
      document.removeEventListener("visibilitychange", connect);
    };
  }, [initial.id]);

  return live;
}

function withNews(held: LiveSession, news: PageNews): LiveSession {
  if (news.type === "view") return { view: news.view, progress: news.view.progress, trouble: null };
  return news.type === "progress" ? { ...held, progress: news.progress } : { ...held, trouble: news.problem };
}
