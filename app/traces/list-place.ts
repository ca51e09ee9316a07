import { queryHref } from "@/app/components/inspector/query-href";

/** A list of traces, as the address names it. A trace that is opened from it keeps it, for next, previous and back. */
export interface ListPlace {
  query: string;
  sort: string;
  /** Which page of it. */
  after?: string | null;
}

export function listPageHref({ query, sort, after }: ListPlace): string {
  return queryHref("/traces", query, { ...(sort && { sort }), ...(after && { after }) });
}

export function traceInListHref(id: string, list: ListPlace): string {
  return listPageHref(list).replace("/traces", `/traces/${encodeURIComponent(id)}`);
}
