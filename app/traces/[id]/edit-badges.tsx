import type { ReactNode } from "react";
import { Badge, CodeBadge, OutcomeBadge } from "@/app/components/ui/badge";
import { explainDamage } from "@/lib/engine/damage";
import { explainCause } from "@/lib/engine/diagnosis/causes";
import { explainOrigin } from "@/lib/engine/origin/origins";
import { RESOLUTIONS } from "@/lib/query/keys";
import type { EditStep } from "@/lib/story/steps";

/** How an edit went, and what became of it. */
export function EditBadges({ edit: { miss, outcome, damage, resolution } }: { edit: EditStep }): ReactNode {
  return (
    <>
      {miss ? <CodeBadge code={miss.code} /> : <OutcomeBadge outcome={outcome} />}
      {miss?.cause && <Badge title={explainCause(miss.cause) ?? undefined}>{miss.cause}</Badge>}
      {miss?.origin && (
        <Badge tone="info" title={explainOrigin(miss.origin) ?? undefined}>
          {miss.origin}
        </Badge>
      )}
      {resolution && (
        <Badge tone={resolution === "retried" ? "success" : "warning"} title={RESOLUTIONS[resolution]}>
          {resolution}
        </Badge>
      )}
      {[...new Set(damage.map(({ kind }) => kind))].map((kind) => (
        <Badge key={kind} tone="warning" title={explainDamage(kind) ?? undefined}>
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
