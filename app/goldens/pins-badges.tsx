import type { ReactNode } from "react";
import { Badge, CodeBadge, OutcomeBadge } from "@/app/components/ui/badge";
import type { Pins } from "@/lib/goldens/catalogue";
import { OUTCOMES } from "@/lib/protocol/outcomes";

/** What a golden pins: its outcome, the codes on the way, and a fallback. */
export function PinsBadges({ pins }: { pins: Pins }): ReactNode {
  const outcome = OUTCOMES.find((known) => known === pins.outcome);
  return (
    <div className="flex flex-wrap items-center gap-1">
      {outcome && <OutcomeBadge outcome={outcome} />}
      {pins.kind === "static" && <Badge title="It holds no files, so only its reply is checked.">static</Badge>}
      {[...new Set(pins.codes)].map((code) => (
        <CodeBadge key={code} code={code} tone={code === pins.error_code ? "danger" : "warning"} />
      ))}
      {pins.causes.length > 0 && <span className="text-xs text-muted">cause: {pins.causes.join(", ")}</span>}
      {pins.protocols.length > 1 && <Badge>{pins.protocols.join(" → ")}</Badge>}
    </div>
  );
}
