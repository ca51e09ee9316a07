"use client";

import Link from "next/link";
import { usePathname, useSearchParams } from "next/navigation";
import type { ComponentProps, ReactNode } from "react";

/** A link to a trace. From another trace's page, it keeps the list that this one was opened from. */
export function TraceLink({
  traceId,
  ...rest
}: { traceId: string } & Omit<ComponentProps<typeof Link>, "href">): ReactNode {
  const [path, params] = [usePathname(), useSearchParams()];
  const list = new URLSearchParams([...params].filter(([key]) => ["q", "sort", "after"].includes(key))).toString();
  const query = path.startsWith("/traces/") && list ? `?${list}` : "";
  return <Link prefetch={false} href={`/traces/${encodeURIComponent(traceId)}${query}`} {...rest} />;
}
