import clsx from "clsx";
import type { ReactNode } from "react";
import { CodeBadge } from "@/app/components/ui/badge";
import { formatRate } from "@/app/components/ui/format";
import { Panel } from "@/app/components/ui/panel";
import { explainDamage } from "@/lib/engine/damage";
import { explainCause } from "@/lib/engine/diagnosis/causes";
import { explainOrigin } from "@/lib/engine/origin/origins";
import { explainCode } from "@/lib/protocol/error-codes";
import type { Breakdown, Overview } from "@/lib/reports/overview";
import { Before, FigureLink, Fraction } from "./figures";

/** The failure rate by code, cause, origin, model and file, the damage, and the codes that no golden covers. */
export function Breakdowns({ overview }: { overview: Overview }): ReactNode {
  const { by_code, by_cause, by_origin, by_damage, by_model, by_file, uncovered_codes } = overview;
  return (
    <div className="grid grid-cols-2 items-start gap-3">
      <div className="grid gap-3">
        <RateTable title="By code" counts="Traces that met it, of all traces" lines={by_code} isCode />
        <RateTable title="Damage" counts="Changes that matched and did harm, of all traces" lines={by_damage} />
        <RateTable title="By model" counts="Its traces that met an error" lines={by_model} />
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
        <RateTable title="By cause" counts="Traces that met it, of all traces" lines={by_cause} />
        <RateTable title="By origin" counts="Where misses came from, of all traces" lines={by_origin} />
        <RateTable title="By file" counts="Failures in it, of the traces that touched it" lines={by_file} isCode />
      </div>
    </div>
  );
}

interface RateTableProps {
  title: string;
  counts: string;
  lines: Breakdown[];
  /** Its names are set in the code font. */
  isCode?: boolean;
}

function RateTable({ title, counts, lines, isCode }: RateTableProps): ReactNode {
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
              title={
                explainCode(line.value)?.meaning ??
                explainCause(line.value) ??
                explainOrigin(line.value) ??
                explainDamage(line.value) ??
                line.value
              }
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
