"use client";

import clsx from "clsx";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { formatCount } from "../ui/format";
import { barTimes } from "./bar-times";
import { QueryLink } from "./navigation";
import { queryHref } from "./query-href";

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
  label: string;
  series: Series[];
  bars: Bar[];
  /** A height class. */
  height: string;
}

const MAX_TICKS = 6;

const sumOf = (counts: number[]): number => counts.reduce((sum, count) => sum + count, 0);

/** Bars over time. They are plain links, so that they are drawn on the server and need no charting script. */
export function StackedBars({ label, series, bars, height }: StackedBarsProps): ReactNode {
  const [pointed, setPointed] = useState<Bar | null>(null);
  const top = Math.max(1, ...bars.map(({ counts }) => sumOf(counts)));
  const times = barTimes(bars);
  const shown = pointed?.counts ?? series.map((_, index) => sumOf(bars.map(({ counts }) => counts[index] ?? 0)));
  const firstFilled = bars.find(({ counts }) => sumOf(counts) > 0);
  const tickEvery = Math.ceil(bars.length / MAX_TICKS);

  return (
    <figure
      aria-label={label}
      className="text-xs text-muted"
      onKeyDown={moveFocus}
      onMouseLeave={() => setPointed(null)}
    >
      <figcaption className="mb-2 flex h-4 items-center gap-4 whitespace-nowrap tabular-nums">
        {series
          .map(({ label: name, fill }, index) => (
            <span key={name} className="flex items-center gap-1.5">
              <span className={clsx("size-2 rounded-xs", fill)} />
              {name} <span className="font-medium text-ink">{formatCount(shown[index] ?? 0)}</span>
            </span>
          ))
          .reverse()}
        <span className="ml-auto truncate">
          {pointed ? `${times.whole(pointed)} · UTC` : `Highest bar ${formatCount(top)} · UTC`}
        </span>
      </figcaption>
      <div className={clsx("bars", height)}>
        {bars.map((bar) => (
          <Stack
            key={bar.from}
            bar={bar}
            series={series}
            top={top}
            when={times.start(bar)}
            isTabStop={bar === firstFilled}
            onPoint={setPointed}
          />
        ))}
      </div>
      <div aria-hidden className="mt-1 flex h-4 overflow-hidden whitespace-nowrap">
        {bars
          .filter((_, index) => index % tickEvery === 0)
          .map((bar, tick) => {
            const span = Math.min(tickEvery, bars.length - tick * tickEvery);
            return (
              <span
                key={bar.from}
                className={clsx("min-w-0 basis-0", tickEvery === 1 && "text-center")}
                style={{ flexGrow: span }}
              >
                {span * 2 >= tickEvery && times.start(bar)}
              </span>
            );
          })}
      </div>
    </figure>
  );
}

interface StackProps {
  bar: Bar;
  series: Series[];
  top: number;
  when: string;
  isTabStop: boolean;
  onPoint: (bar: Bar | null) => void;
}

function Stack({ bar, series, top, when, isTabStop, onPoint }: StackProps): ReactNode {
  const total = sumOf(bar.counts);
  const pointing = { onMouseEnter: () => onPoint(bar), onFocus: () => onPoint(bar), onBlur: () => onPoint(null) };
  if (total === 0) return <div {...pointing} />;

  const whole = {
    href: queryHref("/traces", bar.query),
    "aria-label": `${when}: ${formatCount(total)} in all`,
    tabIndex: isTabStop ? 0 : -1,
  };
  const parts = series.map(({ label, fill }, index) => {
    const [count = 0, query] = [bar.counts[index], bar.queries?.[index]];
    if (count === 0) return null;
    const look = { className: fill, style: { height: `${((100 * count) / top).toFixed(1)}%` } };
    if (query === undefined) return <span key={label} {...look} />;
    const name = `${when}: ${label} ${formatCount(count)}`;
    return (
      <QueryLink
        key={label}
        href={queryHref("/traces", query)}
        aria-label={name}
        title={name}
        tabIndex={-1}
        {...look}
      />
    );
  });
  if (!bar.queries)
    return (
      <QueryLink {...whole} {...pointing}>
        {parts}
      </QueryLink>
    );
  // Links can't nest, so the whole bar's lies behind those of its parts.
  return (
    <div {...pointing}>
      <QueryLink {...whole} className="absolute inset-0 max-w-none" />
      {parts}
    </div>
  );
}

/** The chart is one stop for Tab, and the arrow keys move within it. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const links: Element[] = [...event.currentTarget.querySelectorAll("a")];
  const next = direction && document.activeElement && links[links.indexOf(document.activeElement) + direction];
  if (next instanceof HTMLElement) next.focus();
}
