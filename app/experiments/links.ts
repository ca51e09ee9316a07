export function experimentHref(name: string): string {
  return `/experiments/${encodeURIComponent(name)}`;
}

/** The form for a new experiment on the traces of a query. */
export function askAgainHref(query: string): string {
  return `/rerun?${new URLSearchParams({ q: query })}`;
}
