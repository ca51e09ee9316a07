import { type Result, succeed } from "../../protocol/result";
import type { Filter } from "../../query/filter";
import { matchingTraceIds } from "../../trace-index/query/search-traces";
import { isRunOpen, readTrace } from "../../traces/read-trace";
import type { Trace } from "../../traces/trace-format";
import { traceGates } from "../../traces/trace-gate";
import type { Workspace } from "../../workspace/workspace";
import type { SpanSender } from "./span-sender";
import { type PlainSpan, spansOfTrace } from "./spans-of-trace";

export interface SendOptions {
  includeText: boolean;
  /** While following, an agent's fresh preview is held back too, as it is about to be applied. */
  isFollowing: boolean;
  /** The traces that have been sent. It is added to, so that a later pass sends only what is new. */
  sent: Set<string>;
  onProgress?: (traces: number) => void;
}

export interface SendCounts {
  traces: number;
  spans: number;
  /** Runs that have not ended. A receiver may ignore a span that it has seen, so they wait until they have. */
  open: number;
}

const BATCH_SPANS = 256;
const BATCH_CHARS = 1_000_000;
const FRESH_PREVIEW_MS = 5 * 60_000;

/** Sends the traces that match and have not been sent yet, in batches. */
export async function sendTraces(
  workspace: Workspace,
  filter: Filter,
  sender: SpanSender,
  { includeText, isFollowing, sent, onProgress }: SendOptions,
): Promise<Result<SendCounts>> {
  const counts: SendCounts = { traces: 0, spans: 0, open: 0 };
  const gateOf = traceGates(workspace);
  let batch = { ids: [] as string[], spans: [] as PlainSpan[], chars: 0 };
  const flush = async (): Promise<Result<void>> => {
    const taken = batch.spans.length > 0 ? await sender.send(batch.spans) : succeed(undefined);
    if (!taken.ok) return taken;
    for (const id of batch.ids) sent.add(id);
    counts.traces += batch.ids.length;
    counts.spans += batch.spans.length;
    batch = { ids: [], spans: [], chars: 0 };
    onProgress?.(counts.traces);
    return taken;
  };

  const ids = await matchingTraceIds(workspace, filter);
  if (!ids.ok) return ids;
  for (const id of ids.value) {
    const stored = sent.has(id) ? null : readTrace(workspace, id);
    if (!stored?.ok) continue;
    if (isRunOpen(stored.value.trace) || (isFollowing && isFreshPreview(stored.value.trace))) {
      counts.open += 1;
      continue;
    }
    const gated = includeText ? gateOf(stored.value.trace) : null;
    const spans = spansOfTrace(gated?.trace ?? stored.value.trace, gated?.readText ?? null);
    batch.ids.push(id);
    batch.spans.push(...spans);
    batch.chars += JSON.stringify(spans).length;
    const flushed = batch.spans.length >= BATCH_SPANS || batch.chars >= BATCH_CHARS ? await flush() : null;
    if (flushed && !flushed.ok) return flushed;
  }
  const flushed = await flush();
  return flushed.ok ? succeed(counts) : flushed;
}

function isFreshPreview({ outcome, source, created_at }: Trace): boolean {
  return outcome === "previewed" && source === "mcp" && Date.now() - Date.parse(created_at) < FRESH_PREVIEW_MS;
}
