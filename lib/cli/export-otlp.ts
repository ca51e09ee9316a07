import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, type Result, refuse, succeed } from "../protocol/result";
import type { Filter } from "../query/filter";
import { type SendCounts, sendTraces } from "../reports/otlp/send-traces";
import { createSpanSender } from "../reports/otlp/span-sender";
import { followIndex } from "../trace-index/indexer/follow-index";
import { indexStatus } from "../trace-index/query/index-status";
import {
  type CommandContext,
  type ExitCode,
  fail,
  printAside,
  printable,
  printJson,
  printLine,
} from "./command-context";
import { cancellingOnSignal } from "./interruption";
import { progressLine } from "./progress-line";

export interface OtlpOptions {
  follow?: boolean;
  includeText?: boolean;
}

type Pass = () => Promise<Result<SendCounts>>;

const POLL_MS = 500;
/** With no change in the index, a failed pass and held-back runs are tried again this often. */
const RETRY_MS = 10_000;

/** `export --format otlp`, once the index is up to date. */
export async function exportOtlp(context: CommandContext, filter: Filter, options: OtlpOptions): Promise<ExitCode> {
  const sender = createSpanSender((warning) => printAside(printable(warning)));
  if (!sender.ok) return fail(context, sender);
  const progress = progressLine("Traces sent");
  const sending = {
    includeText: options.includeText ?? false,
    isFollowing: options.follow ?? false,
    sent: new Set<string>(),
    onProgress: (traces: number): void => progress.show({ done: traces }),
  };
  const pass: Pass = () =>
    sendTraces(context.workspace, filter, sender.value, sending)
      .catch((error: unknown) => refuse("ERR_IO", `The export is incomplete: ${messageOf(error)}`))
      .finally(progress.clear);

  const counts = options.follow ? await follow(context, pass) : await pass();
  await sender.value.close();
  if (!counts.ok) return fail(context, counts, { traces: sending.sent.size });
  if (context.json) printJson(counts.value);
  else printLine(describe(counts.value));
  return 0;
}

/** Sends each run as it ends, until a signal comes. A receiver that is down is tried again. */
async function follow({ workspace }: CommandContext, pass: Pass): Promise<Result<SendCounts>> {
  const stop = new AbortController();
  const total: SendCounts = { traces: 0, spans: 0, open: 0 };
  let sentAtRevision: number | null = null;
  let retryAt = Number.POSITIVE_INFINITY;
  printAside("Following this workspace's traces. Press Ctrl+C to stop.");

  const loop = async (): Promise<void> => {
    while (!stop.signal.aborted) {
      followIndex(workspace);
      const status = await indexStatus(workspace);
      const revision = status.ok ? status.value.revision : null;
      if (revision !== sentAtRevision || Date.now() >= retryAt) {
        const counts = await pass();
        sentAtRevision = revision;
        retryAt = counts.ok && counts.value.open === 0 ? Number.POSITIVE_INFINITY : Date.now() + RETRY_MS;
        if (!counts.ok) printAside(`${counts.code}: ${printable(counts.message)} It will be tried again.`);
        else if (counts.value.traces > 0) printAside(describe(counts.value));
        total.traces += counts.ok ? counts.value.traces : 0;
        total.spans += counts.ok ? counts.value.spans : 0;
        total.open = counts.ok ? counts.value.open : total.open;
      }
      await sleep(POLL_MS);
    }
  };
  await cancellingOnSignal(() => stop.abort(), loop);
  return succeed(total);
}

function describe({ traces, spans, open }: SendCounts): string {
  return `Traces sent: ${traces}. Spans: ${spans}.${open > 0 ? ` Runs held back until they end: ${open}.` : ""}`;
}
