"use client";

import type { ReactNode } from "react";
import { type Filter, termOf, withoutKeys } from "@/lib/query/filter";
import { printQuery } from "@/lib/query/print-query";
import { type QueryPath, queryHref } from "../links";
import { QueryLink, useLatestFilter } from "./navigation";

const PERIODS = ["24h", "7d", "30d", "90d", "All"];

/** Sets the `since:` of the query, and leaves the rest of it. */
export function PeriodLinks({ page, filter: drawn }: { page: QueryPath; filter: Filter }): ReactNode {
  const filter = useLatestFilter(drawn);
  const timeless = withoutKeys(filter, "since", "until");
  const present = printQuery(filter.filter((term) => !timeless.includes(term)));
  return (
    <nav aria-label="Period" className="flex h-8 items-center gap-0.5 rounded-md border bg-subtle p-0.5">
      {PERIODS.map((period) => {
        const since = period === "All" ? [] : [termOf("since", period)];
        return (
          <QueryLink
            key={period}
            href={queryHref(page, printQuery([...timeless, ...since]))}
            aria-current={printQuery(since) === present}
            className="rounded px-2 py-1 text-xs font-medium text-muted hover:text-ink aria-[current=true]:bg-surface aria-[current=true]:text-ink aria-[current=true]:shadow-xs"
          >
            {period}
          </QueryLink>
        );
      })}
    </nav>
  );
}
