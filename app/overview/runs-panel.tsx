import clsx from "clsx";
import type { ReactNode } from "react";
import { type Series, StackedBars } from "@/app/components/inspector/stacked-bars";
import { formatRate, plural } from "@/app/components/ui/format";
import { Panel } from "@/app/components/ui/panel";
import type { RunResult } from "@/lib/query/keys";
import type { Overview } from "@/lib/reports/overview";
import type { PeriodFigures, Rate } from "@/lib/trace-index/query/figures";
import { Before, type Better, FigureLink, Fraction } from "./figures";

interface TileKind {
  label: string;
  /** What it counts, in a few words. */
  hint: string;
  /** Left out where neither way is good or bad. */
  better?: Better;
}

/** From the bottom of a bar up. */
const RESULTS: (Series & TileKind & { result: RunResult })[] = [
  { result: "failed", label: "Failed", hint: "or was rolled back", fill: "bg-chart-failed", better: "lower" },
  { result: "fell_back", label: "Fell back", hint: "and that saved it", fill: "bg-chart-fallback", better: "lower" },
  {
    result: "repaired",
    label: "Repaired",
    hint: "its edits were mended",
    fill: "bg-chart-repaired",
    better: "lower",
  },
  {
    result: "first_try",
    label: "First try",
    hint: "its edits fit",
    fill: "bg-chart-clean",
    better: "higher",
  },
  { result: "no_changes", label: "No changes", hint: "made no edit", fill: "bg-muted/60", better: "lower" },
  { result: "unknown", label: "Unknown", hint: "no end is recorded", fill: "bg-muted/25" },
];

const TILE_ORDER: RunResult[] = ["first_try", "repaired", "fell_back", "failed", "no_changes", "unknown"];

const RECOVERY: (TileKind & { of: string; rateIn: (figures: PeriodFigures) => Rate })[] = [
  {
    label: "Safe fix",
    hint: "would have saved the run",
    of: "failed runs",
    rateIn: (figures) => figures.safe_fix,
  },
  {
    label: "Repair success",
    hint: "where the end is known",
    of: "repairs",
    better: "higher",
    rateIn: (figures) => figures.repair_success,
  },
  {
    label: "Fallback tried",
    hint: "whether it helped or not",
    of: "APPLY runs",
    better: "lower",
    rateIn: (figures) => figures.fallback,
  },
  {
    label: "Hash injection",
    hint: "a fresh hash was sent",
    of: "repairs",
    better: "lower",
    rateIn: (figures) => figures.hash_injection,
  },
  {
    label: "Tokens wasted",
    hint: "on failures and rollbacks",
    of: "",
    better: "lower",
    rateIn: ({ tokens: { failed, total, rate, query }, traces }) => ({
      count: failed,
      query,
      rate,
      of: { ...traces, count: total },
    }),
  },
];

/** How the APPLY runs went, in all and over time. */
export function RunsPanel({ overview: { current, previous, days } }: { overview: Overview }): ReactNode {
  const { apply_runs, traces } = current;
  const hasBefore = previous !== null && previous.traces.count > 0;
  const results = RESULTS.filter(({ result }) => result !== "unknown" || current.results.unknown.count > 0);
  const tiles = results.toSorted((a, b) => TILE_ORDER.indexOf(a.result) - TILE_ORDER.indexOf(b.result));
  const bars = days.map((day) => ({
    from: day.from,
    to: day.to,
    query: day.apply_runs.query,
    counts: results.map(({ result }) => day[result].count),
    queries: results.map(({ result }) => day[result].query),
  }));
  return (
    <Panel
      flush
      title={<FigureLink query={apply_runs.query}>{plural(apply_runs.count, "APPLY run")}</FigureLink>}
      description={<FigureLink query={traces.query}>among {plural(traces.count, "trace")}</FigureLink>}
      actions={hasBefore && <span className="text-xs text-muted">“was” is the equally long period before</span>}
    >
      {apply_runs.count === 0 ? (
        <p className="p-3 text-muted">No APPLY run has ended here. The codes of the other traces are counted below.</p>
      ) : (
        <>
          <div className="grid auto-cols-fr grid-flow-col divide-x border-b">
            {tiles.map(({ result, label, hint, fill, better }) => (
              <Tile
                key={result}
                label={label}
                hint={hint}
                fill={fill}
                now={current.results[result]}
                before={previous?.results[result]}
                better={better}
              />
            ))}
          </div>
          <div className="p-3">
            <StackedBars counted="APPLY runs" series={results} bars={bars} height="h-40" />
          </div>
        </>
      )}
    </Panel>
  );
}

export function RecoveryTiles({ overview: { current, previous } }: { overview: Overview }): ReactNode {
  return (
    <Panel flush aria-label="Recovery" className="grid auto-cols-fr grid-flow-col divide-x">
      {RECOVERY.map(({ label, hint, of, better, rateIn }) => (
        <Tile
          key={label}
          label={label}
          hint={hint}
          of={of}
          now={rateIn(current)}
          before={previous && rateIn(previous)}
          better={better}
        />
      ))}
    </Panel>
  );
}

interface TileProps extends TileKind {
  fill?: string;
  /** What the denominator counts. */
  of?: string;
  now: Rate;
  before: Rate | null | undefined;
}

function Tile({ label, hint, fill, of, now, before, better }: TileProps): ReactNode {
  return (
    <dl className="@container min-w-0 space-y-0.5 px-3 py-2.5 text-xs text-muted">
      <dt>
        <span className="flex items-center gap-1.5 font-medium text-ink">
          {fill && <span className={clsx("size-2 rounded-xs", fill)} />}
          {label}
        </span>
        {hint}
      </dt>
      <dd className="flex flex-col items-start gap-x-2 @[10.5rem]:flex-row @[10.5rem]:items-baseline">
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
