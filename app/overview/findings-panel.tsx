import type { ReactNode } from "react";
import { CopyButton } from "@/app/components/ui/copy-button";
import { plural } from "@/app/components/ui/format";
import { Sentence } from "@/app/components/ui/notices";
import { Panel } from "@/app/components/ui/page-layout";
import { describeCost, type Finding } from "@/lib/reports/findings";
import { FigureLink } from "./figures";

/** The habits behind most of the trouble, each with its cure. */
export function FindingsPanel({ findings }: { findings: Finding[] }): ReactNode {
  if (findings.length === 0) {
    return (
      <Panel aria-label="Findings" title="Findings" description="Nothing stands out: no known habit has three cases." />
    );
  }
  return (
    <Panel flush aria-label="Findings" title="Findings" description="What is most worth changing, largest first">
      <ol className="divide-y">
        {findings.map((finding) => (
          <li key={finding.query} className="grid grid-cols-[2fr_3fr] items-start gap-4 px-3 py-2">
            <div>
              <p className="font-medium">{finding.title}</p>
              <p className="flex flex-wrap gap-x-3 text-xs text-muted">
                <FigureLink query={finding.query} className="link">
                  See the {plural(finding.count, "trace")}
                </FigureLink>
                {finding.tokens > 0 && <span>They cost {describeCost(finding)}</span>}
              </p>
            </div>
            <div className="flex items-start gap-2 rounded-md bg-subtle py-1.5 pr-1 pl-2.5 text-xs">
              <p className="flex-1">
                <span className="text-muted">For {finding.advice_for}: </span>
                <Sentence text={finding.advice} />
              </p>
              <CopyButton text={finding.advice} label="Copy the cure" iconOnly />
            </div>
          </li>
        ))}
      </ol>
    </Panel>
  );
}
