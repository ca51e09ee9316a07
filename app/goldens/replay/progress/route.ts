import { setImmediate } from "node:timers/promises";
import { currentWorkspace } from "@/app/server/current";
import { eventStream } from "@/app/server/event-stream";
import { waitForIndex } from "@/app/server/indexed-workspace";
import { replayTrace } from "@/lib/goldens/replay/replay-trace";
import { perVerdict, type Replayed } from "@/lib/goldens/replay/replay-verdicts";
import { messageOf, type Result, refuse, succeed } from "@/lib/protocol/result";
import { parseQuery } from "@/lib/query/parse-query";
import { matchingTraceIds } from "@/lib/trace-index/query/search-traces";
import type { Workspace } from "@/lib/workspace/workspace";
import type { ReplayEvent } from "../replay-event";

const MAX_LISTED_PER_VERDICT = 500;
const REPORT_EVERY_MS = 100;

interface Listener {
  send(event: ReplayEvent): void;
  /** Aborted when the page has gone, which ends the work. */
  signal: AbortSignal;
}

/** Replays the traces that match `?q=`, and streams the findings. */
export function GET(request: Request): Response {
  const query = new URL(request.url).searchParams.get("q") ?? "";
  return eventStream<ReplayEvent>(request, ({ send, close }) => {
    const gone = new AbortController();
    replayMatching(currentWorkspace(), query, { send, signal: gone.signal })
      .catch((error: unknown) => refuse("ERR_IO", messageOf(error)))
      .then((ended) => {
        if (!ended.ok) send({ type: "problem", code: ended.code, message: ended.message });
        close();
      });
    return () => gone.abort();
  });
}

async function replayMatching(workspace: Workspace, query: string, listener: Listener): Promise<Result<void>> {
  const filter = parseQuery(query);
  if (!filter.ok) return filter;
  const indexed = await waitForIndex(workspace, listener.signal, (progress) =>
    listener.send({ type: "indexing", ...progress }),
  );
  const ids = indexed.ok ? await matchingTraceIds(workspace, filter.value) : indexed;
  if (!ids.ok) return ids;

  const total = ids.value.length;
  const counts = perVerdict(() => 0);
  const replayed: Replayed[] = [];
  const report = (done: number): void =>
    listener.send({ type: "replaying", done, total, counts, replayed: replayed.splice(0) });
  let reportedAt = 0;
  for (const [done, id] of ids.value.entries()) {
    if (performance.now() - reportedAt > REPORT_EVERY_MS) {
      report(done);
      reportedAt = performance.now();
    }
    await setImmediate();
    if (listener.signal.aborted) return succeed(undefined);
    const one = replayTrace(workspace, id);
    counts[one.verdict] += 1;
    if (counts[one.verdict] <= MAX_LISTED_PER_VERDICT) replayed.push(one);
  }
  report(total);
  return succeed(undefined);
}
