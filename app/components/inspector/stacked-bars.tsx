"use client";

import clsx from "clsx";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { queryHref } from "../links";
import { formatCount, formatRate } from "../ui/format";
import { barTimes, labelledBars } from "./bar-times";
import { QueryLink } from "./navigation";

export interface Series {
  label: string;
  /** A background class. */
  fill: string;
}

export interface Bar {
  /** ISO times. */
  from: string;
  to: string;
  /** Lists the bar's traces. */
  query: string;
  /** One for each series, from the bottom up. With `queries`, each part is a link of its own. */
  counts: number[];
  queries?: string[];
}

interface StackedBarsProps {
  /** What the bars count, such as "traces". */
  counted: string;
  /** The first is the failures, whose share of each bar is drawn as a line. */
  series: Series[];
  bars: Bar[];
  /** A height class. */
  height: string;
}

const sumOf = (counts: number[]): number => counts.reduce((sum, count) => sum + count, 0);

const failureRateOf = (counts: number[]): number | null =>
  sumOf(counts) === 0 ? null : (counts[0] ?? 0) / sumOf(counts);

/** The top of an axis: a round number, no less than the value, whose half is whole too. */
function roundTop(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  const tops = [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10].map((factor) => factor * unit);
  return tops.find((top) => top >= value && top % 2 === 0) ?? 10 * unit;
}

/** Bars over time. They are plain links, so that they are drawn on the server and need no charting script. */
export function StackedBars({ counted, series, bars, height }: StackedBarsProps): ReactNode {
  // A bar that a click or a refresh takes away never hears the pointer leave, so the choice lasts only as long as it does.
  const [pointedQuery, point] = useState<string | null>(null);
  const pointed = bars.find(({ query }) => query === pointedQuery);
  const top = roundTop(Math.max(...bars.map(({ counts }) => sumOf(counts))));
  const rates = bars.map(({ counts }) => failureRateOf(counts));
  const topPercent = roundTop(100 * Math.max(...rates.map((rate) => rate ?? 0)));
  const times = barTimes(bars);
  const shown = pointed?.counts ?? series.map((_, index) => sumOf(bars.map(({ counts }) => counts[index] ?? 0)));
  const firstFilled = bars.find(({ counts }) => sumOf(counts) > 0);
  const labelled = labelledBars(bars);

  return (
    <figure
      aria-label={`${counted} over time`}
      className="text-xs text-muted"
      onKeyDown={moveFocus}
      onClick={() => point(null)}
      onBlur={() => point(null)}
      onMouseLeave={() => point(null)}
    >
      <figcaption className="mb-3 flex h-4 items-center gap-4 whitespace-nowrap tabular-nums">
        {series
          .map(({ label: name, fill }, index) => (
            <span key={name} className="flex items-center gap-1.5">
              <span className={clsx("size-2 rounded-xs", fill)} />
              {name} <span className="font-medium text-ink">{formatCount(shown[index] ?? 0)}</span>
            </span>
          ))
          .reverse()}
        <span className="flex items-center gap-1.5">
          <span className="w-3 border-t-2 border-ink/70" />
          Failure rate <span className="font-medium text-ink">{formatRate(failureRateOf(shown))}</span> of {counted}
        </span>
        <span className="ml-auto truncate">{pointed ? `${times.whole(pointed)} · UTC` : "UTC"}</span>
      </figcaption>
      <div className="grid grid-cols-[minmax(2rem,auto)_minmax(0,1fr)_minmax(2rem,auto)] gap-x-1.5 text-[11px] tabular-nums">
        <YAxis labels={[top, top / 2, 0].map(formatCount)} className="items-end" />
        <div className="relative">
          <div className="absolute inset-x-0 h-1/2 border-y border-dashed" />
          <div className={clsx("bars", height)}>
            {bars.map((bar) => (
              // biome-ignore lint/a11y/noStaticElementInteractions: the focus is that of a link inside.
              <div key={bar.from} onMouseEnter={() => point(bar.query)} onFocus={() => point(bar.query)}>
                <Stack bar={bar} series={series} top={top} when={times.start(bar)} isTabStop={bar === firstFilled} />
              </div>
            ))}
          </div>
          <RateLine rates={rates} topPercent={topPercent} />
        </div>
        <YAxis labels={[`${topPercent}%`, `${topPercent / 2}%`, "0%"]} />
        <div aria-hidden className="bar-labels">
          {bars.map(
            (bar, index) =>
              labelled.includes(bar) && (
                <span key={bar.from} style={{ left: `${((100 * (index + 0.5)) / bars.length).toFixed(2)}%` }}>
                  {times.start(bar)}
                </span>
              ),
          )}
        </div>
      </div>
    </figure>
  );
}

function YAxis({ labels, className }: { labels: string[]; className?: string }): ReactNode {
  return (
    <div aria-hidden className={clsx("-my-1.5 flex flex-col justify-between leading-3", className)}>
      {labels.map((label) => (
        <span key={label}>{label}</span>
      ))}
    </div>
  );
}

/** The line breaks at an empty bar, which has no rate. Each point is also a dot, so that a lone one shows. */
function RateLine({ rates, topPercent }: { rates: (number | null)[]; topPercent: number }): ReactNode {
  const points = rates.map((rate, index) =>
    rate === null ? null : `${index + 0.5} ${(topPercent - 100 * rate).toFixed(2)}`,
  );
  const line = points.map((point, index) => point && `${points[index - 1] ? "L" : "M"}${point}`).join("");
  const dots = points.map((point) => point && `M${point}h0`).join("");
  return (
    <svg
      role="img"
      aria-label="Failure rate"
      viewBox={`0 0 ${rates.length} ${topPercent}`}
      preserveAspectRatio="none"
      className="rate-line"
    >
      <path d={line} strokeWidth={1.25} />
      <path d={dots} strokeWidth={3.5} />
    </svg>
  );
}

function Stack(props: { bar: Bar; series: Series[]; top: number; when: string; isTabStop: boolean }): ReactNode {
  const { bar, series, top, when, isTabStop } = props;
  const total = sumOf(bar.counts);
  if (total === 0) return null;
  const parts = series.map(({ label, fill }, index) => {
    const [count = 0, query] = [bar.counts[index], bar.queries?.[index]];
    if (count === 0) return null;
    const style = { height: `${((100 * count) / top).toFixed(1)}%` };
    if (query === undefined) return <span key={label} className={clsx("pointer-events-none", fill)} style={style} />;
    const name = `${when}: ${label} ${formatCount(count)}`;
    const link = { href: queryHref("/traces", query), "aria-label": name, title: name, tabIndex: -1 };
    return <QueryLink key={label} className={fill} style={style} {...link} />;
  });
  // Links can't nest, so the whole bar's lies behind its parts.
  return (
    <>
      <QueryLink
        href={queryHref("/traces", bar.query)}
        aria-label={`${when}: ${formatCount(total)} in all`}
        tabIndex={isTabStop ? 0 : -1}
        className="absolute inset-0 max-w-none"
      />
      {parts}
    </>
  );
}

/** The chart is one stop for Tab, and the arrow keys move within it. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const links: Element[] = [...event.currentTarget.querySelectorAll("a")];
  const next = direction && document.activeElement && links[links.indexOf(document.activeElement) + direction];
  if (next instanceof HTMLElement) next.focus();
}
