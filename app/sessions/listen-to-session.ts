import type { PageNews } from "@/lib/session/view/follow-session";

const RECONNECT_MS = 700;

/**
 * Passes on a session's news, and returns the function that stops it. A browser allows six connections to a server,
 * so only the window that was used last keeps its stream open. Others in view take its first message and ask again,
 * and hidden tabs wait.
 */
export function listenToSession(id: string, onNews: (news: PageNews) => void): () => void {
  const claims = new BroadcastChannel("papayu:session-stream");
  let keepsStream = false;
  let source: EventSource | null = null;
  let retry: number | undefined;
  let heard = "";

  function disconnect(): void {
    source?.close();
    clearTimeout(retry);
  }

  function connectLater(): void {
    disconnect();
    retry = window.setTimeout(connect, RECONNECT_MS);
  }

  function connect(): void {
    disconnect();
    if (document.hidden) return;
    source = new EventSource(`/api/sessions/${id}/events`);
    source.onmessage = ({ data }: MessageEvent<string>): void => {
      if (data !== heard) onNews(JSON.parse(data));
      heard = data;
      if (!keepsStream) connectLater();
    };
    // EventSource would give up for good on the error status of a server that is starting.
    source.onerror = (): void => {
      heard = "";
      connectLater();
    };
  }

  function claim(): void {
    keepsStream = !document.hidden;
    if (keepsStream) claims.postMessage(null);
    connect();
  }

  claims.onmessage = (): void => {
    if (keepsStream) connectLater();
    keepsStream = false;
  };
  claim();
  document.addEventListener("visibilitychange", claim);
  window.addEventListener("focus", claim);
  return () => {
    disconnect();
    claims.close();
    document.removeEventListener("visibilitychange", claim);
    window.removeEventListener("focus", claim);
  };
}
