import type { ReactNode } from "react";
import { percentOf, rangeOf, type Share } from "@/lib/statistics/rates";
import type { Comparison } from "@/lib/statistics/verdict";
import { formatCount } from "./format";
import { Callout } from "./notices";

export const RANGE_NOTE = "The band is where the true rate lies, 95 times in 100.";

/** A rate with its counts, and its interval drawn on a scale from 0 to 100%. */
export function ShareFigure({ share }: { share: Share }): ReactNode {
  const { count, of, rate, low, high } = share;
  if (rate === null || low === null || high === null) return <span className="text-muted">–</span>;
  return (
    <span className="block max-w-64 min-w-36 space-y-1 py-0.5 tabular-nums">
      <span className="flex items-baseline gap-2 text-xs whitespace-nowrap text-muted">
        <span className="text-sm font-semibold text-ink">{percentOf(rate)}</span>
        {formatCount(count)} of {formatCount(of)}
        <span className="ml-auto">{rangeOf(share)}</span>
      </span>
      <span aria-hidden className="relative block h-1.5 rounded-full bg-line">
        <span
          className="absolute inset-y-0 rounded-full bg-accent/40"
          style={{ left: `${100 * low}%`, right: `${100 - 100 * high}%` }}
        />
        <span
          className="absolute -inset-y-0.5 -ml-px w-0.5 rounded-full bg-accent"
          style={{ left: `${100 * rate}%` }}
        />
      </span>
    </span>
  );
}

export const VERDICT_TONES = { better: "success", worse: "warning", unclear: "info" } as const;

export function VerdictCallout({ comparison, children }: { comparison: Comparison; children?: ReactNode }): ReactNode {
  return (
    <Callout tone={VERDICT_TONES[comparison.verdict]} title={comparison.sentence}>
      {children}
    </Callout>
  );
}
