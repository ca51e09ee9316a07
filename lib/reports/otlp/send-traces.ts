import { type Result, succeed } from "../../protocol/result";
import type { Filter } from "../../query/filter";
import { matchingTraceIds } from "../../trace-index/query/search-traces";
import { isRunOpen, readTrace } from "../../traces/read-trace";
import type { Trace } from "../../traces/trace-format";
import { traceGates } from "../../traces/trace-gate";
import type { Workspace } from "../../workspace/workspace";
import { type Span, spansOfTrace } from "./spans-of-trace";

export interface SendOptions {
  includeText?: boolean;
  /** While following, an agent's fresh preview is held back too, as it is about to be applied. */
  follow?: boolean;
}

/** What has been sent so far. Each pass adds to it, and sends only what is new. */
export interface Sent {
  ids: Set<string>;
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
  { includeText, follow }: SendOptions,
  sent: Sent,
  send: (spans: Span[]) => Promise<Result<void>>,
): Promise<Result<void>> {
  const ids = await matchingTraceIds(workspace, filter);
  if (!ids.ok) return ids;
  const gateOf = traceGates(workspace);
  let batch = { ids: [] as string[], spans: [] as Span[], chars: 0 };
  const flush = async (): Promise<Result<void>> => {
    const taken = batch.spans.length > 0 ? await send(batch.spans) : succeed(undefined);
    if (!taken.ok) return taken;
    for (const id of batch.ids) sent.ids.add(id);
    sent.spans += batch.spans.length;
    batch = { ids: [], spans: [], chars: 0 };
    return taken;
  };

  sent.open = 0;
  for (const id of ids.value) {
    const stored = sent.ids.has(id) ? null : readTrace(workspace, id);
    if (!stored?.ok) continue;
    const { trace } = stored.value;
    if (isRunOpen(trace) || (follow && isFreshPreview(trace))) {
      sent.open += 1;
      continue;
    }
    const gated = includeText ? gateOf(trace) : null;
    const spans = spansOfTrace(gated?.trace ?? trace, gated?.readText ?? null);
    batch.ids.push(id);
    batch.spans.push(...spans);
    batch.chars += JSON.stringify(spans).length;
    const flushed = batch.spans.length >= BATCH_SPANS || batch.chars >= BATCH_CHARS ? await flush() : null;
    if (flushed && !flushed.ok) return flushed;
  }
  return flush();
}

function isFreshPreview({ outcome, source, created_at }: Trace): boolean {
  return outcome === "previewed" && source === "mcp" && Date.now() - Date.parse(created_at) < FRESH_PREVIEW_MS;
}
