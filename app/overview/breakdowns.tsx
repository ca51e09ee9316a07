import clsx from "clsx";
import type { ReactNode } from "react";
import { CodeBadge } from "@/app/components/ui/badge";
import { formatRate } from "@/app/components/ui/format";
import { Panel } from "@/app/components/ui/page-layout";
import { explainValue } from "@/lib/query/explain-value";
import type { Overview } from "@/lib/reports/overview";
import { Before, FigureLink, Fraction } from "./figures";

const TABLES = {
  code: { title: "By code", counts: "Traces that met it, of all traces" },
  cause: { title: "By cause", counts: "Traces that met it, of all traces" },
  origin: { title: "By origin", counts: "Where misses came from, of all traces" },
  damage: { title: "Damage", counts: "Changes that matched and did harm, of all traces" },
  model: { title: "By model", counts: "Its traces that met an error" },
  file: { title: "By file", counts: "Failures in it, of the traces that touched it" },
};

/** The failure rate by code, cause, origin, model and file, the damage, and the codes that no golden covers. */
export function Breakdowns({ overview }: { overview: Overview }): ReactNode {
  const { uncovered_codes } = overview;
  return (
    <div className="grid grid-cols-2 items-start gap-3">
      <div className="grid gap-3">
        <RateTable by="code" overview={overview} />
        <RateTable by="damage" overview={overview} />
        <RateTable by="model" overview={overview} />
        <Panel title="Codes that no golden covers" description="Open one, and save a trace as a golden">
          <div className="flex flex-wrap gap-1.5 text-muted">
            {uncovered_codes.map(({ value, query }) => (
              <FigureLink key={value} query={query}>
                <CodeBadge code={value} tone="warning" />
              </FigureLink>
            ))}
            {uncovered_codes.length === 0 && "None."}
          </div>
        </Panel>
      </div>
      <div className="grid gap-3">
        <RateTable by="cause" overview={overview} />
        <RateTable by="origin" overview={overview} />
        <RateTable by="file" overview={overview} />
      </div>
    </div>
  );
}

function RateTable({ by, overview }: { by: keyof typeof TABLES; overview: Overview }): ReactNode {
  const [{ title, counts }, lines] = [TABLES[by], overview[`by_${by}`]];
  const isCode = by === "code" || by === "file";
  const highest = Math.max(...lines.map(({ rate }) => rate ?? 0)) || 1;
  const hasBefore = lines.some(({ previous }) => previous?.rate != null);
  return (
    <Panel flush title={title} description={counts}>
      {lines.length === 0 && <p className="p-3 text-muted">Nothing in this period.</p>}
      <ul className="grid grid-cols-[minmax(0,1fr)_auto_auto_auto] py-1 text-xs empty:hidden">
        {lines.map((line) => (
          <li
            key={line.value}
            className="col-span-4 grid h-7 grid-cols-subgrid items-center px-3 text-right text-muted hover:bg-subtle/60"
          >
            <FigureLink
              query={line.query}
              title={by === "file" ? line.value : explainValue(by, line.value)}
              className={clsx("cut-start relative px-1.5 leading-5.5 text-ink", isCode && "font-mono text-[11px]")}
            >
              <span
                className="absolute inset-y-0 left-0 rounded-sm bg-chart-failed/15"
                style={{ width: `${(100 * (line.rate ?? 0)) / highest}%` }}
              />
              {line.value}
            </FigureLink>
            <span className="pl-3">
              <Fraction rate={line} />
            </span>
            <FigureLink query={line.query} className="pl-3 font-medium text-ink">
              {formatRate(line.rate)}
            </FigureLink>
            <span className={clsx(hasBefore && "pl-3")}>
              <Before now={line} before={line.previous} better="lower" />
            </span>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
