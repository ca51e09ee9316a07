import { queryHref } from "@/app/components/inspector/query-href";

/** A list of traces, as the address names it. A trace that is opened from it keeps both, for next and previous. */
export interface ListPlace {
  query: string;
  sort: string;
}

export function listHref({ query, sort }: ListPlace, more: Record<string, string> = {}): string {
  return queryHref("/traces", query, { ...(sort && { sort }), ...more });
}

export function traceInListHref(id: string, list: ListPlace): string {
  return listHref(list).replace("/traces", `/traces/${encodeURIComponent(id)}`);
}
