import clsx from "clsx";
import type { ReactNode } from "react";
import { type Series, StackedBars } from "@/app/components/inspector/stacked-bars";
import { plural } from "@/app/components/ui/format";
import { Panel } from "@/app/components/ui/panel";
import type { RunResult } from "@/lib/query/keys";
import type { Overview } from "@/lib/reports/overview";
import type { PeriodFigures, Rate } from "@/lib/search/query/figures";
import { Before, type Better, FigureLink, Fraction, formatRate } from "./figures";

const RESULTS: (Series & { result: RunResult; better: Better })[] = [
  { result: "failed", label: "Failed", fill: "bg-chart-failed", better: "lower" },
  { result: "fell_back", label: "Fell back", fill: "bg-chart-fallback", better: "lower" },
  { result: "repaired", label: "Repaired", fill: "bg-chart-repaired", better: "lower" },
  { result: "first_try", label: "First try", fill: "bg-chart-clean", better: "higher" },
];

const RECOVERY: { label: string; of: string; better: Better; rateIn: (figures: PeriodFigures) => Rate }[] = [
  { label: "Repair success", of: "repairs", better: "higher", rateIn: (figures) => figures.repair_success },
  { label: "Fallback", of: "APPLY runs", better: "lower", rateIn: (figures) => figures.fallback },
  { label: "Hash injection", of: "repairs", better: "lower", rateIn: (figures) => figures.hash_injection },
  {
    label: "Tokens spent on failed attempts",
    of: "tokens",
    better: "lower",
    rateIn: ({ tokens: { failed, total, rate, query }, traces }) => ({
      count: failed,
      query,
      rate,
      of: { ...traces, count: total },
    }),
  },
];

/** How the APPLY runs went, in all and by day. */
export function RunsPanel({ overview: { current, previous, days } }: { overview: Overview }): ReactNode {
  const { apply_runs, traces } = current;
  const hasBefore = previous !== null && previous.traces.count > 0;
  const bars = days.map((day) => ({
    from: day.from,
    to: day.to,
    query: day.apply_runs.query,
    counts: RESULTS.map(({ result }) => day[result].count),
    queries: RESULTS.map(({ result }) => day[result].query),
  }));
  return (
    <Panel
      flush
      title={<FigureLink query={apply_runs.query}>{plural(apply_runs.count, "APPLY run")}</FigureLink>}
      description={<FigureLink query={traces.query}>among {plural(traces.count, "trace")}</FigureLink>}
      actions={hasBefore && <span className="text-xs text-muted">“was” is the equally long period before</span>}
    >
      {apply_runs.count === 0 ? (
        <p className="p-3 text-muted">
          No trace here says how an APPLY run ended. papa-yu's own never do; their codes are counted below.
        </p>
      ) : (
        <>
          <div className="grid grid-cols-4 divide-x border-b">
            {RESULTS.toReversed().map(({ result, label, fill, better }) => (
              <Tile
                key={result}
                label={label}
                fill={fill}
                now={current.results[result]}
                before={previous?.results[result]}
                better={better}
              />
            ))}
          </div>
          <div className="p-3">
            <StackedBars label="APPLY runs by day" series={RESULTS} bars={bars} height="h-40" />
          </div>
        </>
      )}
    </Panel>
  );
}

export function RecoveryTiles({ overview: { current, previous } }: { overview: Overview }): ReactNode {
  return (
    <Panel flush aria-label="Recovery" className="grid grid-cols-4 divide-x">
      {RECOVERY.map(({ label, of, better, rateIn }) => (
        <Tile
          key={label}
          label={label}
          of={of}
          now={rateIn(current)}
          before={previous && rateIn(previous)}
          better={better}
        />
      ))}
    </Panel>
  );
}

interface TileProps {
  label: string;
  fill?: string;
  /** What the denominator counts. */
  of?: string;
  now: Rate;
  before: Rate | null | undefined;
  better: Better;
}

function Tile({ label, fill, of, now, before, better }: TileProps): ReactNode {
  return (
    <dl className="min-w-0 space-y-0.5 px-3 py-2.5 text-xs text-muted">
      <dt className="flex items-center gap-1.5 font-medium">
        {fill && <span className={clsx("size-2 rounded-xs", fill)} />}
        {label}
      </dt>
      <dd className="flex items-baseline gap-2">
        <FigureLink query={now.query} className="text-xl font-semibold tracking-tight text-ink">
          {formatRate(now.rate)}
        </FigureLink>
        <Before now={now} before={before} better={better} />
      </dd>
      <dd>
        <Fraction rate={now} /> {of}
      </dd>
    </dl>
  );
}
