import clsx from "clsx";
import { ArrowDown, ArrowUp } from "lucide-react";
import type { ReactNode } from "react";
import { QueryLink } from "@/app/components/inspector/navigation";
import { queryHref } from "@/app/components/inspector/query-href";
import { formatCount } from "@/app/components/ui/format";
import type { Rate } from "@/lib/search/query/figures";

/** Which way a rate should go. */
export type Better = "higher" | "lower";

/** Changes below a tenth of a point do not show in the figure, so they get no arrow. */
const VISIBLE_CHANGE = 0.001;

export function formatRate(rate: number | null): string {
  if (rate === null) return "–";
  return rate > 0 && rate < VISIBLE_CHANGE / 2 ? "<0.1%" : `${(100 * rate).toFixed(1)}%`;
}

interface FigureLinkProps {
  query: string;
  title?: string;
  className?: string;
  children: ReactNode;
}

/** Every figure leads to the traces that it counts. */
export function FigureLink({ query, className, ...rest }: FigureLinkProps): ReactNode {
  return (
    <QueryLink
      href={queryHref("/traces", query)}
      className={clsx("tabular-nums hover:text-accent hover:underline", className)}
      {...rest}
    />
  );
}

/** "12 of 340". */
export function Fraction({ rate: { count, query, of } }: { rate: Rate }): ReactNode {
  return (
    <span className="inline-flex gap-1 whitespace-nowrap">
      <FigureLink query={query}>{formatCount(count)}</FigureLink> of{" "}
      <FigureLink query={of.query}>{formatCount(of.count)}</FigureLink>
    </span>
  );
}

/** The same rate in the period before, with the way that it has gone since. */
export function Before({
  now,
  before,
  better,
}: {
  now: Rate;
  before: Rate | null | undefined;
  better: Better;
}): ReactNode {
  if (before?.rate == null) return null;
  const change = (now.rate ?? before.rate) - before.rate;
  const Arrow = change > 0 ? ArrowUp : ArrowDown;
  const isBetter = change > 0 === (better === "higher");
  return (
    <FigureLink
      query={before.query}
      title={`In the period before: ${formatCount(before.count)} of ${formatCount(before.of.count)}`}
      className="inline-flex items-center gap-0.5 whitespace-nowrap"
    >
      {Math.abs(change) >= VISIBLE_CHANGE && (
        <Arrow className={clsx("size-3", isBetter ? "text-success" : "text-danger")} />
      )}
      was {formatRate(before.rate)}
    </FigureLink>
  );
}
