import { useEffect, useState } from "react";
import type { Problem } from "@/lib/protocol/result";
import type { Progress } from "@/lib/session/moves/jobs";
import type { PageNews } from "@/lib/session/view/follow-session";
import type { PageView } from "@/lib/session/view/page-view";
import { listenToSession } from "./listen-to-session";

interface LiveSession {
  view: PageView;
  progress: Progress | null;
  /** Why the view may be out of date. */
  trouble: Problem | "offline" | null;
}

/** A session, kept up to date by its event stream. */
export function useLiveSession(initial: PageView): LiveSession {
  const [live, setLive] = useState<LiveSession>({ view: initial, progress: initial.progress, trouble: null });

  useEffect(() => listenToSession(initial.id, (news) => setLive((held) => withNews(held, news))), [initial.id]);

  return live;
}

function withNews(held: LiveSession, news: PageNews | "offline"): LiveSession {
  if (news === "offline") return { ...held, trouble: news };
  if (news.type === "view") return { view: news.view, progress: news.view.progress, trouble: null };
  return news.type === "progress" ? { ...held, progress: news.progress } : { ...held, trouble: news.problem };
}
