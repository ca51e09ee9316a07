import { ListTree, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { FirstTraces } from "@/app/traces/first-traces";
import type { IndexStatus } from "@/lib/trace-index/query/index-status";
import type { Offer } from "@/lib/trace-index/query/offer-query";
import { LinkButton } from "../ui/button";
import { EmptyState } from "../ui/empty-state";
import { plural } from "../ui/format";
import { QueryLink } from "./navigation";
import { type QueryPage, queryHref } from "./query-href";

interface NoTracesProps {
  page: QueryPage;
  status: IndexStatus;
  offer: Offer | null;
}

/** Why a query shows nothing, and what to do about it. */
export function NoTraces({ page, status, offer }: NoTracesProps): ReactNode {
  if (status.indexing) {
    return (
      <EmptyState icon={ListTree} title="Reading the traces">
        They appear here as they are indexed.
      </EmptyState>
    );
  }
  if (status.indexed > 0) {
    const showAll = <LinkButton href={queryHref(page, "")}>Show all {plural(status.listed, "trace")}</LinkButton>;
    return (
      <EmptyState icon={SearchX} title="No trace matches" actions={showAll}>
        {offer && <Offered page={page} offer={offer} />}
      </EmptyState>
    );
  }
  return <FirstTraces canImport={page === "/traces"} />;
}

const OFFERS: Record<Offer["change"], [before: string, after: string]> = {
  reading: ["Did you mean", "? It finds"],
  period: ["There are none in this period. Without it,", " finds"],
  term: ["With one term left out,", " finds"],
};

export function Offered({ page, offer: { change, query, count } }: { page: QueryPage; offer: Offer }): ReactNode {
  if (query === "") return "There are none in this period.";
  const [before, after] = OFFERS[change];
  return (
    <>
      {before}{" "}
      <QueryLink href={queryHref(page, query)} className="link font-mono text-xs wrap-anywhere">
        {query}
      </QueryLink>
      {after} {plural(count, "trace")}.
    </>
  );
}
