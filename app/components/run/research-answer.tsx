import type { ReactNode } from "react";
import type { Trace } from "@/lib/traces/trace-format";
import { ExternalLink, Markdown } from "../ui/markdown";

export function ResearchAnswer({ answer }: { answer: Omit<NonNullable<Trace["research"]>, "query"> }): ReactNode {
  const { answer_md, confidence, sources } = answer;
  return (
    <div className="space-y-2.5">
      {answer_md === null ? <p className="text-muted">The trace holds no answer.</p> : <Markdown>{answer_md}</Markdown>}
      {confidence !== null && <p className="text-xs text-muted">Confidence {Math.round(confidence * 100)}%</p>}
      <ol aria-label="Sources" className="list-decimal space-y-0.5 pl-5 text-xs wrap-anywhere empty:hidden">
        {sources.map(({ url, title }, index) => (
          <li key={index}>
            <ExternalLink href={url}>{title || url}</ExternalLink> <span className="text-muted">{url}</span>
          </li>
        ))}
      </ol>
    </div>
  );
}
