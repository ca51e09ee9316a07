"use client";

import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { QueryLink } from "@/app/components/inspector/navigation";
import { queryHref } from "@/app/components/inspector/query-href";
import { formatCount } from "@/app/components/ui/format";
import { explainCause } from "@/lib/engine/diagnosis/causes";
import { explainCode } from "@/lib/protocol/error-codes";
import type { Facet, FacetValue } from "@/lib/search/query/facets";

const SHOWN_AT_FIRST = 8;

/** Each value is a link to the query with that value added or taken out, so facets and text edit one filter. */
export function Facets({ facets }: { facets: Facet[] }): ReactNode {
  return (
    <aside aria-label="Filters" className="flex w-64 shrink-0 flex-col gap-3 empty:hidden">
      {facets.map((facet) => facet.values.length > 0 && <FacetGroup key={facet.key} facet={facet} />)}
    </aside>
  );
}

function FacetGroup({ facet: { key, values } }: { facet: Facet }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const isAlwaysShown = ({ selected, value }: FacetValue): boolean => selected || value.startsWith("ERR_EDIT_");
  const shown = values.filter((value, index) => showsAll || index < SHOWN_AT_FIRST || isAlwaysShown(value));
  return (
    <section aria-label={key}>
      <h2 className="px-1.5 pb-0.5 text-xs font-semibold">{key}</h2>
      <ul
        className={clsx("text-xs", key === "code" && "[&_span:first-child]:font-mono [&_span:first-child]:text-[11px]")}
      >
        {shown.map(({ value, count, selected, query }) => (
          <li key={value}>
            <QueryLink
              href={queryHref("/traces", query)}
              aria-current={selected}
              title={explainCode(value)?.meaning ?? (key === "cause" ? explainCause(value) : null) ?? value}
              className={clsx("facet", count === 0 && "text-muted")}
            >
              <span>{value}</span> <span>{formatCount(count)}</span>
            </QueryLink>
          </li>
        ))}
      </ul>
      {shown.length < values.length && (
        <button
          type="button"
          className="h-6 pl-6.5 text-xs text-accent hover:underline"
          onClick={() => setShowsAll(true)}
        >
          {values.length - shown.length} more
        </button>
      )}
    </section>
  );
}
