import type { ReactNode } from "react";
import { Badge, CodeBadge, OutcomeBadge } from "@/app/components/ui/badge";
import { explainValue } from "@/lib/query/explain-value";
import { RESOLUTIONS } from "@/lib/query/keys";
import type { EditStep } from "@/lib/story/steps";

/** How an edit went, and what became of it. */
export function EditBadges({ edit: { miss, outcome, damage, resolution } }: { edit: EditStep }): ReactNode {
  return (
    <>
      {miss ? <CodeBadge code={miss.code} /> : <OutcomeBadge outcome={outcome} />}
      {miss?.cause && <Badge title={explainValue("cause", miss.cause)}>{miss.cause}</Badge>}
      {miss?.origin && (
        <Badge tone="info" title={explainValue("origin", miss.origin)}>
          {miss.origin}
        </Badge>
      )}
      {resolution && (
        <Badge tone={resolution === "retried" ? "success" : "warning"} title={RESOLUTIONS[resolution]}>
          {resolution}
        </Badge>
      )}
      {[...new Set(damage.map(({ kind }) => kind))].map((kind) => (
        <Badge key={kind} tone="warning" title={explainValue("damage", kind)}>
          damage: {kind}
        </Badge>
      ))}
    </>
  );
}

/** "src/a.ts and 2 more". */
export function namePaths(paths: string[]): string {
  return `${paths[0] ?? "The reply"}${paths.length > 1 ? ` and ${paths.length - 1} more` : ""}`;
}
