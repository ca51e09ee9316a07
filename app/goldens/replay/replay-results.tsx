"use client";

import clsx from "clsx";
import { Square } from "lucide-react";
import { type ReactNode, useState } from "react";
import { traceHref } from "@/app/components/links";
import { OutcomeBadge, ScriptedBadge } from "@/app/components/ui/badge";
import { Button, TextLink } from "@/app/components/ui/button";
import { formatCount, plural } from "@/app/components/ui/format";
import { ProblemCallout, ProgressBar, Sentence } from "@/app/components/ui/notices";
import { Panel } from "@/app/components/ui/page-layout";
import { RelativeTime } from "@/app/components/ui/relative-time";
import {
  byVerdict,
  REPLAY_VERDICTS,
  type Replayed,
  type ReplayVerdict,
  VERDICTS_IN_ORDER,
} from "@/lib/goldens/replay/replay-verdicts";
import { useBatches } from "../use-batches";

const MAX_LISTED = 500;

const COLOURS: Record<ReplayVerdict, string> = {
  broken: "text-danger",
  different_bytes: "text-warning",
  fixed: "text-success",
  same: "text-ink",
  not_replayable: "text-ink",
};

export function ReplayResults({ traceIds }: { traceIds: string[] }): ReactNode {
  const { items, results, isRunning, problem, stop } = useBatches("replay", traceIds);
  const [picked, setPicked] = useState<ReplayVerdict | null>(null);
  const sorted = byVerdict(results);
  const shown = picked ?? VERDICTS_IN_ORDER.find((verdict) => sorted[verdict].length > 0) ?? "same";
  const all = plural(items.length, "trace");
  const sofar = `${isRunning ? "Replaying:" : "Stopped after"} ${formatCount(results.length)} of ${all}`;
  return (
    <>
      <ProblemCallout problem={problem ?? null} />
      <div className="flex h-6 items-center gap-3">
        <p role="status" className="shrink-0 text-muted tabular-nums">
          {results.length < items.length ? sofar : `Replayed ${all}`}
        </p>
        {isRunning && (
          <>
            <ProgressBar label="Progress" value={results.length} max={items.length} />
            <Button size="sm" icon={Square} onClick={stop}>
              Stop
            </Button>
          </>
        )}
      </div>
      <div className="grid grid-cols-5 gap-3">
        {VERDICTS_IN_ORDER.map((verdict) => (
          <button
            key={verdict}
            type="button"
            aria-pressed={verdict === shown}
            className="rounded-lg border bg-surface px-3 py-2 text-left hover:border-line-strong aria-pressed:border-accent aria-pressed:ring-1 aria-pressed:ring-accent"
            onClick={() => setPicked(verdict)}
          >
            <span className="block text-xs font-medium text-muted">{REPLAY_VERDICTS[verdict].label}</span>{" "}
            <span
              className={clsx(
                "text-xl font-semibold tabular-nums",
                sorted[verdict].length ? COLOURS[verdict] : "text-muted",
              )}
            >
              {formatCount(sorted[verdict].length)}
            </span>
          </button>
        ))}
      </div>
      <TraceList verdict={shown} traces={sorted[shown]} />
    </>
  );
}

function TraceList({ verdict, traces }: { verdict: ReplayVerdict; traces: Replayed[] }): ReactNode {
  const more = traces.length - MAX_LISTED;
  const { label, meaning } = REPLAY_VERDICTS[verdict];
  return (
    <Panel flush title={label} description={meaning}>
      <ul className="divide-y">
        {traces.slice(0, MAX_LISTED).map(({ trace_id, recorded, note }) => (
          <li
            key={trace_id}
            className="grid grid-cols-[4.5rem_6rem_minmax(0,1fr)_auto] items-start gap-x-3 px-3 py-1.5"
          >
            <TextLink href={traceHref(trace_id)} className="font-mono text-xs leading-5">
              {trace_id.slice(0, 8)}
            </TextLink>
            <div className="flex">{recorded && <OutcomeBadge outcome={recorded.outcome} />}</div>
            <div>
              <div className="flex items-center gap-2">
                <span className="truncate">{recorded?.title}</span>
                {recorded?.scripted && <ScriptedBadge />}
              </div>
              {note && (
                <div className="text-xs text-muted wrap-anywhere">
                  <Sentence text={note} />
                </div>
              )}
            </div>
            <div className="text-xs leading-5 text-muted">{recorded && <RelativeTime at={recorded.created_at} />}</div>
          </li>
        ))}
        {traces.length === 0 && <li className="px-3 py-6 text-center text-muted">None.</li>}
        {more > 0 && (
          <li className="px-3 py-2 text-muted">
            <Sentence text={`And ${formatCount(more)} more. \`papayu replay --json\` lists them all.`} />
          </li>
        )}
      </ul>
    </Panel>
  );
}
