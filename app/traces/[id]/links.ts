import { queryHref } from "@/app/components/inspector/query-href";
import { termOf } from "@/lib/query/filter";
import type { QueryKey } from "@/lib/query/keys";
import { printQuery } from "@/lib/query/print-query";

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

/** Next hands a page its path segment still percent-encoded. */
export function decodeSegment(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}
