"use client";

import clsx from "clsx";
import { SearchX, Square } from "lucide-react";
import Link from "next/link";
import { type ReactNode, useState } from "react";
import { OutcomeBadge } from "@/app/components/ui/badge";
import { Button } from "@/app/components/ui/button";
import { ProblemCallout } from "@/app/components/ui/callout";
import { EmptyState } from "@/app/components/ui/empty-state";
import { formatCount, plural } from "@/app/components/ui/format";
import { Panel } from "@/app/components/ui/panel";
import { ProgressBar } from "@/app/components/ui/progress";
import { RelativeTime } from "@/app/components/ui/relative-time";
import { Sentence } from "@/app/components/ui/sentence";
import { ScriptedBadge } from "@/app/sessions/scripted-badge";
import {
  REPLAY_VERDICTS,
  type Replayed,
  type ReplayVerdict,
  VERDICTS_IN_ORDER,
} from "@/lib/goldens/replay/replay-verdicts";
import { type Replay, useReplay } from "./use-replay";

const COLOURS: Record<ReplayVerdict, string> = {
  broken: "text-danger",
  different_bytes: "text-warning",
  fixed: "text-success",
  same: "text-ink",
  not_replayable: "text-ink",
};

export function ReplayResults({ query }: { query: string }): ReactNode {
  const replay = useReplay(query);
  const [picked, setPicked] = useState<ReplayVerdict | null>(null);
  const { progress, listed, problem, isRunning } = replay;
  if (progress?.type === "replaying" && progress.total === 0) {
    return (
      <Panel>
        <EmptyState icon={SearchX} title="No trace matches">
          {query === "" ? "Each run leaves a trace. Make one in a session, then come back." : "Try a wider query."}
        </EmptyState>
      </Panel>
    );
  }

  const counts = progress?.type === "replaying" ? progress.counts : null;
  const shown = picked ?? VERDICTS_IN_ORDER.find((verdict) => counts?.[verdict]) ?? "same";
  return (
    <>
      {problem ? (
        <ProblemCallout problem={problem} />
      ) : (
        <div className="flex h-6 items-center gap-3">
          <p role="status" className="shrink-0 text-muted tabular-nums">
            {statusOf(replay)}
          </p>
          {isRunning && (
            <>
              <ProgressBar label="Progress" value={progress?.done ?? 0} max={progress?.total ?? 0} />
              <Button size="sm" icon={Square} onClick={replay.stop}>
                Stop
              </Button>
            </>
          )}
        </div>
      )}
      {counts && (
        <>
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
                    counts[verdict] ? COLOURS[verdict] : "text-muted",
                  )}
                >
                  {formatCount(counts[verdict])}
                </span>
              </button>
            ))}
          </div>
          <TraceList verdict={shown} count={counts[shown]} traces={listed.filter(({ verdict }) => verdict === shown)} />
        </>
      )}
    </>
  );
}

function statusOf({ progress, isRunning }: Replay): string {
  if (!progress) return isRunning ? "Finding the traces" : "Stopped";
  const sofar = `${formatCount(progress.done)} of ${plural(progress.total, "trace")}`;
  if (progress.type === "indexing") return isRunning ? `Indexing: ${sofar}` : "Stopped";
  if (isRunning) return `Replaying: ${sofar}`;
  return progress.done < progress.total ? `Stopped after ${sofar}` : `Replayed ${plural(progress.total, "trace")}`;
}

function TraceList({
  verdict,
  count,
  traces,
}: {
  verdict: ReplayVerdict;
  count: number;
  traces: Replayed[];
}): ReactNode {
  const { label, meaning } = REPLAY_VERDICTS[verdict];
  return (
    <Panel flush title={label} description={meaning}>
      <ul className="divide-y">
        {traces.map(({ trace_id, recorded, note }) => (
          <li
            key={trace_id}
            className="grid grid-cols-[4.5rem_6rem_minmax(0,1fr)_auto] items-start gap-x-3 px-3 py-1.5"
          >
            <Link
              prefetch={false}
              href={`/traces/${encodeURIComponent(trace_id)}`}
              className="link font-mono text-xs leading-5"
            >
              {trace_id.slice(0, 8)}
            </Link>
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
        {count === 0 && <li className="px-3 py-6 text-center text-muted">None.</li>}
        {count > traces.length && (
          <li className="px-3 py-2 text-muted">
            <Sentence
              text={`And ${formatCount(count - traces.length)} more. \`papayu replay --json\` lists them all.`}
            />
          </li>
        )}
      </ul>
    </Panel>
  );
}
