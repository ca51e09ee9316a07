import { ListTree, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import type { Figure } from "@/lib/search/query/figures";
import type { IndexStatus } from "@/lib/search/query/index-status";
import { LinkButton } from "../ui/button";
import { EmptyState } from "../ui/empty-state";
import { plural } from "../ui/format";
import { QueryLink } from "./navigation";
import { type QueryPage, queryHref } from "./query-href";

interface NoTracesProps {
  page: QueryPage;
  status: IndexStatus;
  /** A query that may have been meant, and does find traces. */
  looser: Figure | null;
}

/** Why a query shows nothing, and what to do about it. */
export function NoTraces({ page, status, looser }: NoTracesProps): ReactNode {
  if (status.indexing) {
    return (
      <EmptyState icon={ListTree} title="Reading the traces">
        They appear here as they are indexed.
      </EmptyState>
    );
  }
  if (status.indexed > 0) {
    const showAll = <LinkButton href={queryHref(page, "")}>Show all {plural(status.indexed, "trace")}</LinkButton>;
    return (
      <EmptyState icon={SearchX} title="No trace matches" actions={showAll}>
        {looser ? (
          <>
            Did you mean{" "}
            <QueryLink href={queryHref(page, looser.query)} className="link font-mono text-xs wrap-anywhere">
              {looser.query}
            </QueryLink>
            ? It finds {plural(looser.count, "trace")}.
          </>
        ) : (
          "Choose a longer period, or take a term out of the query."
        )}
      </EmptyState>
    );
  }
  const actions = (
    <>
      <LinkButton href="/" variant="primary">
        Start a session
      </LinkButton>
      <LinkButton href="/settings#workspace">Open another folder</LinkButton>
    </>
  );
  return (
    <EmptyState icon={ListTree} title="No traces yet" actions={actions}>
      Each run leaves one in <code className="font-mono text-xs">.papa-yu/traces</code>, and papa-yu's own are read from
      there too. To see why your own agent's edits fail, drop a JSON Lines file of them on the Traces page.
    </EmptyState>
  );
}
