import { queryHref } from "@/app/components/inspector/query-href";

/** A list of traces, as the address names it. A trace that is opened from it keeps it, for next, previous and back. */
export interface ListPlace {
  query: string;
  sort: string;
  /** Which page of it. */
  after?: string | null;
}

/** The list from its first page. */
export function listHref({ query, sort }: ListPlace, more: Record<string, string> = {}): string {
  return queryHref("/traces", query, { ...(sort && { sort }), ...more });
}

export function listPageHref(list: ListPlace): string {
  return listHref(list, list.after ? { after: list.after } : {});
}

export function traceInListHref(id: string, list: ListPlace): string {
  return listPageHref(list).replace("/traces", `/traces/${encodeURIComponent(id)}`);
}
