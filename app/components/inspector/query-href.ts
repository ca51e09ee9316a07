export type SearchParams = Promise<Record<string, string | string[] | undefined>>;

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
