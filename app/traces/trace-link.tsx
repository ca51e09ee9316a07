"use client";

import { usePathname, useSearchParams } from "next/navigation";
import type { ComponentProps, ReactNode } from "react";
import { traceHref } from "@/app/components/links";
import { Link } from "@/app/components/ui/button";

/** A link to a trace. From another trace's page, it keeps the list that this one was opened from. */
export function TraceLink({ traceId, ...rest }: { traceId: string } & ComponentProps<"a">): ReactNode {
  const [path, params] = [usePathname(), useSearchParams()];
  const list = new URLSearchParams([...params].filter(([key]) => ["q", "sort", "after"].includes(key))).toString();
  const query = path.startsWith("/traces/") && list ? `?${list}` : "";
  return <Link {...rest} href={traceHref(traceId) + query} />;
}
