import type { ReactNode } from "react";
import { type Series, StackedBars } from "@/app/components/inspector/stacked-bars";
import type { HistogramBar } from "@/lib/search/query/histogram";

const SERIES: Series[] = [
  { label: "Failed", fill: "bg-chart-failed" },
  { label: "Met an error", fill: "bg-chart-repaired" },
  { label: "No error", fill: "bg-chart-clean" },
];

export function Histogram({ bars }: { bars: HistogramBar[] }): ReactNode {
  const stacks = bars.map(({ from, to, query, failed, recovered, clean }) => ({
    from,
    to,
    query,
    counts: [failed, recovered, clean],
  }));
  return <StackedBars counted="traces" series={SERIES} bars={stacks} height="h-16" />;
}
