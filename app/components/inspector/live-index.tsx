import type { ReactNode } from "react";
import type { IndexStatus } from "@/lib/trace-index/query/index-status";
import { Callout } from "../ui/callout";
import { formatCount } from "../ui/format";
import { ProgressBar } from "../ui/progress";
import { KeepFresh } from "./keep-fresh";

/** Draws the page again when the index has changed, and shows how far indexing is. */
export function LiveIndex({ status }: { status: IndexStatus }): ReactNode {
  const { problem, indexing } = status;
  return (
    <>
      <KeepFresh route="/api/traces/status" drawn={JSON.stringify(status)} />
      {problem && <Callout tone="danger" title={problem} />}
      {!problem && indexing && (
        <div role="status" className="flex items-center gap-3 text-xs whitespace-nowrap text-muted">
          {indexing.total === 0
            ? "Looking for traces…"
            : `Indexing, newest first: ${formatCount(indexing.done)} of ${formatCount(indexing.total)}`}
          <ProgressBar label="Indexing" value={indexing.done} max={indexing.total} />
        </div>
      )}
    </>
  );
}
