import type { ReactNode } from "react";
import { Badge } from "@/app/components/ui/badge";
import { ExternalLink, Markdown } from "@/app/components/ui/markdown";
import { Panel } from "@/app/components/ui/panel";
import type { Trace } from "@/lib/traces/trace-format";

export function ResearchPanel({ research }: { research: NonNullable<Trace["research"]> }): ReactNode {
  const { answer_md, confidence, sources } = research;
  return (
    <Panel
      title="Answer"
      aria-label="Answer"
      description="Condensed from web pages, and given to a model only as untrusted reference"
      actions={confidence !== null && <Badge>confidence {Math.round(confidence * 100)}%</Badge>}
    >
      {answer_md === null ? <p className="text-muted">The trace holds no answer.</p> : <Markdown>{answer_md}</Markdown>}
      {sources.length > 0 && (
        <ol aria-label="Sources" className="mt-3 list-decimal space-y-0.5 pl-5 text-xs wrap-anywhere">
          {sources.map(({ url, title }, index) => (
            <li key={index}>
              <ExternalLink href={url}>{title || url}</ExternalLink> <span className="text-muted">{url}</span>
            </li>
          ))}
        </ol>
      )}
    </Panel>
  );
}
