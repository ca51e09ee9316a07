import Link from "next/link";
import type { ReactNode } from "react";
import { queryHref } from "@/app/components/inspector/query-href";
import { Badge } from "@/app/components/ui/badge";
import { Panel } from "@/app/components/ui/panel";
import { RANGE_NOTE, ShareFigure } from "@/app/components/ui/share";
import { figureRows, resultsQuery, SCORE_LABELS, type Summary, shownScores, WARNING } from "@/lib/experiments/summary";

/** The variants side by side. */
export function Scores({ summary }: { summary: Summary }): ReactNode {
  const { experiment, variants } = summary;
  const row = (label: string, cells: ReactNode[]): ReactNode => (
    <tr key={label}>
      <th scope="row">{label}</th>
      {variants.map(({ name }, at) => (
        <td key={name} className="tabular-nums">
          {cells[at]}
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
              {variants.map(({ name, model, prompt, protocol, temperature, effort }, at) => (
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
                    {[
                      model !== name && model,
                      `prompt ${prompt}`,
                      `v${protocol}`,
                      temperature !== null && `temperature ${temperature}`,
                      effort && `effort ${effort}`,
                    ]
                      .filter(Boolean)
                      .join(" · ")}
                  </div>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shownScores(summary).map((score) =>
              row(
                SCORE_LABELS[score],
                variants.map(({ name, rates }) => <ShareFigure key={name} share={rates[score]} />),
              ),
            )}
            {figureRows(summary).map(([label = "", ...cells]) => row(label, cells))}
          </tbody>
        </table>
      </div>
      <p className="border-t px-3 py-2 text-xs text-muted">{RANGE_NOTE} The runs of one request count as one there.</p>
    </Panel>
  );
}
