import { termOf } from "@/lib/query/filter";
import { printQuery } from "@/lib/query/print-query";

export function experimentHref(name: string): string {
  return `/experiments/${encodeURIComponent(name)}`;
}

/** The form for a new experiment on the traces of a query. */
export function askAgainHref(query: string): string {
  return `/experiments/new?${new URLSearchParams({ q: query })}`;
}

/** The query that lists an experiment's results, or those of one variant. */
export function resultsQuery(experiment: string, variant?: string): string {
  return printQuery([termOf("experiment", experiment), ...(variant === undefined ? [] : [termOf("variant", variant)])]);
}
