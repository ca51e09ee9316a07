"use client";

import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { QueryLink, useLatestFilter } from "@/app/components/inspector/navigation";
import { queryHref } from "@/app/components/links";
import { formatCount } from "@/app/components/ui/format";
import { explainValue } from "@/lib/query/explain-value";
import { type Filter, isSelected, toggleValue } from "@/lib/query/filter";
import { isFlag } from "@/lib/query/keys";
import { printQuery } from "@/lib/query/print-query";
import type { Facet } from "@/lib/trace-index/query/facets";

const SHOWN_AT_FIRST = 5;

/** Each value is a link to the query with that value added or taken out, so facets and text edit one filter. */
export function Facets({ facets, filter: drawn }: { facets: Facet[]; filter: Filter }): ReactNode {
  const filter = useLatestFilter(drawn);
  return (
    <aside
      aria-label="Filters"
      className="sticky top-14 flex max-h-[calc(100dvh-7.5rem)] w-64 shrink-0 flex-col gap-2 overflow-y-auto [scrollbar-width:thin] empty:hidden"
    >
      {facets.map((facet) => facet.values.length > 0 && <FacetGroup key={facet.name} facet={facet} filter={filter} />)}
    </aside>
  );
}

function FacetGroup({ facet: { name, key, values }, filter }: { facet: Facet; filter: Filter }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const offered = values.map(({ value }) => value);
  // "1 more" would take the room of the value that it hides.
  const limit = showsAll || (key !== "code" && values.length <= SHOWN_AT_FIRST + 1) ? values.length : SHOWN_AT_FIRST;
  const shown = values.filter(
    ({ value }, index) => index < limit || value.startsWith("ERR_EDIT_") || isSelected(filter, key, value),
  );
  return (
    <section aria-label={name}>
      <h2 className="truncate px-1.5 text-xs leading-5 font-semibold">{name}</h2>
      <ul
        className={clsx(
          "text-xs",
          key === "code" && "[&_span:first-child]:font-mono [&_span:first-child]:text-[11px]",
          (isFlag(key) || key === "protocol_attempts") && "grid grid-cols-2 [&_a>:last-child]:ml-0",
        )}
      >
        {shown.map(({ value, count }) => (
          <li key={value}>
            <QueryLink
              href={queryHref("/traces", printQuery(toggleValue(filter, key, value, offered)))}
              aria-current={isSelected(filter, key, value)}
              title={explainValue(key, value)}
              className={clsx("facet", count === 0 && "text-muted")}
            >
              <span>{key === "label" ? value.replace(/^[^=]*=(?=.)|=$/, "") : value}</span>{" "}
              <span>{formatCount(count)}</span>
            </QueryLink>
          </li>
        ))}
      </ul>
      {shown.length < values.length && (
        <button
          type="button"
          className="h-5 pl-6.5 text-xs text-accent hover:underline"
          onClick={() => setShowsAll(true)}
        >
          {values.length - shown.length} more
        </button>
      )}
    </section>
  );
}
