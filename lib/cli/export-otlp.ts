import { setTimeout as sleep } from "node:timers/promises";
import type { Result } from "../protocol/result";
import type { Filter } from "../query/filter";
import { type SendOptions, type Sent, sendTraces } from "../reports/otlp/send-traces";
import { createSpanSender } from "../reports/otlp/span-sender";
import { followIndex } from "../trace-index/indexer/follow-index";
import { indexStatus } from "../trace-index/query/index-status";
import { type CommandContext, cancellable, type ExitCode, must } from "./command-context";
import { printAside, printable, printJson, printLine, progressLine } from "./output";

const POLL_MS = 500;
/** With no change in the index, a failed pass and held-back runs are tried again this often. */
const RETRY_MS = 10_000;

/** `export --format otlp`, once the index is up to date. */
export async function exportOtlp(context: CommandContext, filter: Filter, options: SendOptions): Promise<ExitCode> {
  const sender = must(createSpanSender((warning) => printAside(printable(warning))));
  const progress = progressLine("Traces sent");
  const sent: Sent = { ids: new Set(), spans: 0, open: 0 };
  const pass = (): Promise<Result<void>> =>
    sendTraces(context.workspace, filter, options, sent, (spans) => {
      progress.show({ done: sent.ids.size });
      return sender.send(spans);
    }).finally(progress.clear);

  const ended = await (options.follow ? cancellable((signal) => follow(context, sent, pass, signal)) : pass());
  await sender.close();
  if (ended) must(ended, { traces: sent.ids.size });
  if (context.json) printJson({ traces: sent.ids.size, spans: sent.spans, open: sent.open });
  else printLine(describe(sent));
  return 0;
}

/** Sends each run as it ends, until a signal comes. A receiver that is down is tried again. */
async function follow(
  { workspace }: CommandContext,
  sent: Sent,
  pass: () => Promise<Result<void>>,
  signal: AbortSignal,
): Promise<void> {
  let sentAtRevision: number | null = null;
  let retryAt = Number.POSITIVE_INFINITY;
  printAside("Following this workspace's traces. Press Ctrl+C to stop.");

  while (!signal.aborted) {
    followIndex(workspace);
    const status = await indexStatus(workspace);
    const revision = status.ok ? status.value.revision : null;
    if (revision !== sentAtRevision || Date.now() >= retryAt) {
      const before = sent.ids.size;
      const passed = await pass();
      sentAtRevision = revision;
      retryAt = passed.ok && sent.open === 0 ? Number.POSITIVE_INFINITY : Date.now() + RETRY_MS;
      if (!passed.ok) printAside(`${passed.code}: ${printable(passed.message)} It will be tried again.`);
      else if (sent.ids.size > before) printAside(describe(sent));
    }
    await sleep(POLL_MS);
  }
}

function describe({ ids, spans, open }: Sent): string {
  return `Traces sent: ${ids.size}. Spans: ${spans}.${open > 0 ? ` Runs held back until they end: ${open}.` : ""}`;
}
