import clsx from "clsx";
import type { ReactNode } from "react";
import { StackedBars } from "@/app/components/inspector/stacked-bars";
import { LinkButton } from "@/app/components/ui/button";
import { formatCount, formatRate, plural } from "@/app/components/ui/format";
import { Panel } from "@/app/components/ui/page-layout";
import { type Headline, headlinesOf, type RunHeadline } from "@/lib/reports/headlines";
import type { Overview } from "@/lib/reports/overview";
import { Before, FigureLink, Fraction } from "./figures";

/** From the bottom of a bar up. */
const FILLS: Record<RunHeadline["part"], string> = {
  missed: "bg-chart-failed",
  check_failed: "bg-chart-failed/45",
  fell_back: "bg-chart-fallback",
  repaired: "bg-chart-repaired",
  first_try: "bg-chart-clean",
  no_changes: "bg-muted/60",
  unknown: "bg-muted/25",
};

const TILES = "grid auto-cols-fr grid-flow-col divide-x";

const WASTE: Headline = {
  label: "Tokens wasted",
  hint: "on failures and rollbacks, of whole sessions",
  sentence: "Tokens wasted",
  better: "lower",
  // The rate is of all tokens, and the counts under it stand apart from those that were cached.
  rateIn: ({ tokens: { failed, failed_cached, total, total_cached, rate, query }, traces }) => ({
    count: failed - failed_cached,
    query,
    rate,
    of: { ...traces, count: total - total_cached },
  }),
};

/** How the APPLY runs went, in all and over time. */
export function RunsPanel({ overview }: { overview: Overview }): ReactNode {
  const { current, previous, days } = overview;
  const { apply_runs, traces } = current;
  const hasBefore = previous !== null && previous.traces.count > 0;
  const noun = overview.applies.protocols ? "APPLY run" : "edit";
  const { runs } = headlinesOf(overview);
  const series = Object.entries(FILLS).flatMap(([part, fill]) =>
    runs.flatMap((run) => (run.part === part ? { part: run.part, label: run.label, fill } : [])),
  );
  const bars = days.map((day) => ({
    from: day.from,
    to: day.to,
    query: day.apply_runs.query,
    counts: series.map(({ part }) => day[part].count),
    queries: series.map(({ part }) => day[part].query),
  }));
  return (
    <Panel
      flush
      title={<FigureLink query={apply_runs.query}>{plural(apply_runs.count, noun)}</FigureLink>}
      description={<FigureLink query={traces.query}>among {plural(traces.count, "trace")}</FigureLink>}
      actions={hasBefore && <span className="text-xs text-muted">“was” is the equally long period before</span>}
    >
      {apply_runs.count === 0 ? (
        <p className="p-3 text-muted">No APPLY run has ended here. The codes of the other traces are counted below.</p>
      ) : (
        <>
          <div className={clsx(TILES, "border-b")}>
            {runs.map((run) => (
              <Tile key={run.part} headline={run} overview={overview} fill={FILLS[run.part]} />
            ))}
          </div>
          <div className="p-3">
            <StackedBars counted={`${noun}s`} series={series} bars={bars} height="h-40" />
          </div>
        </>
      )}
    </Panel>
  );
}

/** What became of the misses, what saved runs, and what it all cost. */
export function RecoveryTiles({ overview }: { overview: Overview }): ReactNode {
  const { sequels, recovery } = headlinesOf(overview);
  const { total, failed_cached, total_cached } = overview.current.tokens;
  const troubled = { pathname: "/", query: { sort: "trouble", q: overview.current.traces.query } };
  const tiles = (headlines: Headline[]): ReactNode =>
    headlines.map((headline) => <Tile key={headline.label} headline={headline} overview={overview} />);
  return (
    <>
      {sequels.length > 0 && (
        <Panel
          flush
          aria-label="What came of it"
          title="What came of it"
          description="Later in the same session"
          actions={
            <LinkButton size="sm" href={troubled}>
              Most troubled sessions
            </LinkButton>
          }
        >
          <div className={TILES}>{tiles(sequels)}</div>
        </Panel>
      )}
      <Panel flush aria-label="Recovery" className={clsx(TILES, "empty:hidden")}>
        {tiles(recovery)}
        {total > 0 && (
          <Tile headline={WASTE} overview={overview}>
            {total_cached > 0 && (
              <dd>
                and {formatCount(failed_cached)} of {formatCount(total_cached)} cached
              </dd>
            )}
          </Tile>
        )}
      </Panel>
    </>
  );
}

function Tile(props: { headline: Headline; overview: Overview; fill?: string; children?: ReactNode }): ReactNode {
  const { headline, overview, fill, children } = props;
  const { label, hint, of, better, rateIn } = headline;
  const now = rateIn(overview.current);
  const before = overview.previous && rateIn(overview.previous);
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
      {children}
    </dl>
  );
}
