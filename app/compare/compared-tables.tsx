import type { ReactNode } from "react";
import { queryHref } from "@/app/components/links";
import { Badge } from "@/app/components/ui/badge";
import { Link } from "@/app/components/ui/button";
import { formatCount } from "@/app/components/ui/format";
import { Panel } from "@/app/components/ui/page-layout";
import { ShareFigure } from "@/app/components/ui/share";
import { explainValue } from "@/lib/query/explain-value";
import type { COMPARED_TABLES, ComparedLine, LinkedShare, QueryComparison } from "@/lib/reports/compare";
import { percentOf, rangeOf } from "@/lib/statistics/rates";

type ComparedTable = (typeof COMPARED_TABLES)[number];

export function RateTable({ table, lines }: { table: ComparedTable; lines: ComparedLine[] }): ReactNode {
  return (
    <Panel flush title={table.title} description={table.counts} aria-label={table.title}>
      {lines.length === 0 ? (
        <p className="p-3 text-muted">Neither side has any.</p>
      ) : (
        <table className="data-table table-fixed">
          <thead>
            <tr>
              <td className={table.by === "code" ? "w-[33%]" : "w-[24%]"} />
              <th>A</th>
              <th>B</th>
            </tr>
          </thead>
          <tbody>
            {lines.map(({ value, a, b }) => (
              <tr key={value}>
                <td title={explainValue(table.by, value)} className="font-mono text-[11px] wrap-anywhere">
                  {value}
                </td>
                {Object.entries({ a, b }).map(([side, share]) => (
                  <td key={side}>
                    <Link href={queryHref("/traces", share.query)} className="block">
                      <ShareFigure share={share} />
                    </Link>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </Panel>
  );
}

export function ModelByCause({ by_cause, model_by_cause }: QueryComparison): ReactNode {
  if (by_cause.length === 0 || model_by_cause.length === 0) return null;
  return (
    <Panel flush title="Model by cause" description="Of each model's traces" aria-label="Model by cause">
      <div className="overflow-x-auto">
        <table className="data-table tabular-nums">
          <thead>
            <tr>
              <th>Model</th>
              <th>Traces</th>
              {by_cause.map(({ value }) => (
                <th key={value} title={explainValue("cause", value)}>
                  {value}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {model_by_cause.map(({ side, model, traces, causes }) => (
              <tr key={`${side} ${model}`}>
                <td className="whitespace-nowrap">
                  <Badge className="mr-2">{side.toUpperCase()}</Badge>
                  {model}
                </td>
                <td>{formatCount(traces)}</td>
                {by_cause.map(({ value }) => (
                  <CauseCell key={value} share={causes[value]} />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Panel>
  );
}

function CauseCell({ share }: { share: LinkedShare | undefined }): ReactNode {
  if (!share) return <td />;
  const tint = `color-mix(in srgb, var(--color-chart-failed) ${Math.round(25 * (share.rate ?? 0))}%, transparent)`;
  return (
    <td style={{ background: tint }} className="whitespace-nowrap">
      <Link href={queryHref("/traces", share.query)} className="hover:underline">
        <span className={share.count > 0 ? "font-semibold" : undefined}>{percentOf(share.rate)}</span>{" "}
        <span className="text-xs">({rangeOf(share)})</span>
      </Link>
    </td>
  );
}
