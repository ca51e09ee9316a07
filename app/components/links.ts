// The addresses of pages, and how a page reads its own.
import { termOf } from "@/lib/query/filter";
import type { QueryKey } from "@/lib/query/keys";
import { printQuery } from "@/lib/query/print-query";

export type SearchParams = Promise<Record<string, string | string[] | undefined>>;

/** What Next gives a page whose path ends in an id. */
export type PageOfId = { params: Promise<{ id: string }>; searchParams: SearchParams };

export type QueryPath = "/traces" | "/overview" | "/goldens/replay" | "/api/traces/export";

/** The address of a query. Colons and commas stay as they are, so that it can be read and edited. */
export function queryHref(page: QueryPath, query: string, more: Record<string, string> = {}): string {
  // The overview has a default period, so there an empty query must be spelled out.
  const given = query === "" && page !== "/overview" ? more : { q: query, ...more };
  const search = new URLSearchParams(given).toString().replaceAll("%3A", ":").replaceAll("%2C", ",");
  return search === "" ? page : `${page}?${search}`;
}

/** A parameter of a page's address; of several by one name, the first. */
export function firstOf(value: string | string[] | undefined): string | undefined {
  return Array.isArray(value) ? value[0] : value;
}

export function traceHref(id: string): string {
  return `/traces/${encodeURIComponent(id)}`;
}

/** The list of the traces that share this value. */
export function similarHref(key: QueryKey, value: string): string {
  return queryHref("/traces", printQuery([termOf(key, value)]));
}

/** A session's timeline, perhaps with one of its steps chosen. */
export function storyHref(sessionId: string, step?: string): string {
  return `/stories/${encodeURIComponent(sessionId)}${step ? stepHref(step) : ""}`;
}

/** A step of the timeline that is on the screen. */
export function stepHref(step: string): string {
  return `?${new URLSearchParams({ step })}`;
}

export function experimentHref(name: string): string {
  return `/experiments/${encodeURIComponent(name)}`;
}

/** The form for a new experiment on the traces of a query. */
export function askAgainHref(query: string): string {
  return `/rerun?${new URLSearchParams({ q: query })}`;
}

/** The page of the golden at this path in the workspace. */
export function goldenHref(path: string): string {
  return `/goldens/file?${new URLSearchParams({ path })}`;
}

/** `v3/001_name`: a golden's path, less what they all share. */
export function goldenLabel(path: string): string {
  return path.replace(/^docs\/golden_traces\/|\.json$/g, "");
}

/** Next hands a page its path segment still percent-encoded. */
export function decodeSegment(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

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
