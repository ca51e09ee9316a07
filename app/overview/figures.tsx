import clsx from "clsx";
import { ArrowDown, ArrowRight, ArrowUp } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { QueryLink } from "@/app/components/inspector/navigation";
import { queryHref } from "@/app/components/links";
import { formatCount, formatRate } from "@/app/components/ui/format";
import type { Headline } from "@/lib/reports/headlines";
import type { Rate } from "@/lib/trace-index/query/trace-set";

type FigureLinkProps = ComponentProps<"a"> & { query: string };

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

type BeforeProps = { now: Rate; before: Rate | null } & Pick<Headline, "better">;

/** The same rate in the period before, with the way that it has gone since. */
export function Before({ now, before, better }: BeforeProps): ReactNode {
  if (before?.rate == null) return null;
  const change = now.rate === null || formatRate(now.rate) === formatRate(before.rate) ? 0 : now.rate - before.rate;
  const [Arrow, way] = change === 0 ? [ArrowRight, "Level"] : change > 0 ? [ArrowUp, "Up"] : [ArrowDown, "Down"];
  const tone = change > 0 === (better === "higher") ? "text-success" : "text-danger";
  return (
    <FigureLink
      query={before.query}
      title={`In the period before: ${formatCount(before.count)} of ${formatCount(before.of.count)}`}
      className="inline-flex items-center gap-0.5 whitespace-nowrap"
    >
      {now.rate !== null && (
        <Arrow role="img" aria-label={way} className={clsx("size-3 shrink-0", better && change !== 0 && tone)} />
      )}
      was {formatRate(before.rate)}
    </FigureLink>
  );
}
