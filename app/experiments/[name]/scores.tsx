import Link from "next/link";
import type { ReactNode } from "react";
import { queryHref } from "@/app/components/inspector/query-href";
import { Badge } from "@/app/components/ui/badge";
import { formatCount, formatDuration } from "@/app/components/ui/format";
import { Panel } from "@/app/components/ui/panel";
import { RANGE_NOTE, ShareFigure } from "@/app/components/ui/share";
import {
  formatCost,
  resultsQuery,
  SCORE_LABELS,
  type Summary,
  shownScores,
  type VariantSummary,
  WARNING,
} from "@/lib/experiments/summary";

/** The variants side by side. */
export function Scores({ summary }: { summary: Summary }): ReactNode {
  const { experiment, variants } = summary;
  const row = (label: string, cell: (variant: VariantSummary) => ReactNode): ReactNode => (
    <tr key={label}>
      <th scope="row">{label}</th>
      {variants.map((variant) => (
        <td key={variant.name} className="tabular-nums">
          {cell(variant) ?? <span className="text-muted">–</span>}
        </td>
      ))}
    </tr>
  );
  return (
    <Panel flush title="Scores" aria-label="Scores" description={<span className="text-warning">{WARNING}</span>}>
      <div className="overflow-x-auto">
        <table className="data-table table-fixed" style={{ minWidth: `${13 + 13 * variants.length}rem` }}>
          <thead>
            <tr>
              <td className="w-52" />
              {variants.map(({ name, model, prompt, protocol }, at) => (
                <th key={name} scope="col" className="py-2 align-top whitespace-normal! wrap-anywhere">
                  <Link
                    prefetch={false}
                    href={queryHref("/traces", resultsQuery(experiment, name))}
                    className="link text-sm"
                  >
                    {name}
                  </Link>
                  {at === 0 && variants.length > 1 && <Badge className="ml-2">baseline</Badge>}
                  <div className="font-normal">
                    {[model !== name && model, `prompt ${prompt}`, `v${protocol}`].filter(Boolean).join(" · ")}
                  </div>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shownScores(summary).map((score) =>
              row(SCORE_LABELS[score], ({ rates }) => <ShareFigure share={rates[score]} />),
            )}
            {row("Errors, in no rate", ({ errors }) => formatCount(errors))}
            {row("Calls", ({ calls }) => formatCount(calls))}
            {row(
              "Tokens",
              ({ tokens }) => tokens && `${formatCount(tokens.input)} in, ${formatCount(tokens.output)} out`,
            )}
            {row("Cost, at your prices", ({ cost }) => (cost === null ? null : formatCost(cost)))}
            {row("Time a run", ({ duration_ms, runs }) => (runs === 0 ? null : formatDuration(duration_ms / runs)))}
          </tbody>
        </table>
      </div>
      <p className="border-t px-3 py-2 text-xs text-muted">
        {RANGE_NOTE} {summary.repeat > 1 && "Repeats of a case count as one case there."}
      </p>
    </Panel>
  );
}
