"use client";

import { useRouter } from "next/navigation";
import { type ComponentProps, createContext, type ReactNode, use, useOptimistic, useTransition } from "react";
import type { Filter } from "@/lib/query/filter";
import { parseQuery } from "@/lib/query/parse-query";

interface Going {
  go: (href: string) => void;
  /** The query whose results are on their way, if any are. */
  pending: string | null;
}

const GoingContext = createContext<Going>({ go: () => {}, pending: null });

/** Keeps the present results in view, dimmed if it takes a while, until those of the next query have come. */
export function Navigation({ children }: { children: ReactNode }): ReactNode {
  const router = useRouter();
  const [isLoading, startTransition] = useTransition();
  const [pending, setPending] = useOptimistic<string | null>(null);

  /** Another query on the same page keeps the list's order, and the place to which it is scrolled. */
  function go(href: string): void {
    const { pathname, search, searchParams } = new URL(href, location.href);
    const isSamePage = pathname === location.pathname;
    const sort = isSamePage && !searchParams.has("sort") && new URLSearchParams(location.search).get("sort");
    startTransition(() => {
      if (isSamePage) setPending(searchParams.get("q") ?? "");
      router.push(sort ? `${href}${search ? "&" : "?"}${new URLSearchParams({ sort })}` : href, {
        scroll: !isSamePage,
      });
    });
  }

  return (
    <GoingContext value={{ go, pending }}>
      <div
        aria-busy={isLoading}
        className="flex flex-1 flex-col gap-3 transition-opacity aria-busy:opacity-60 aria-busy:delay-300"
      >
        {children}
      </div>
    </GoingContext>
  );
}

export function useGo(): (href: string) => void {
  return use(GoingContext).go;
}

/** The filter that a click changes. While a query is on its way it is that one, so that quick clicks add up. */
export function useLatestFilter(drawn: Filter): Filter {
  const { pending } = use(GoingContext);
  const latest = pending === null ? null : parseQuery(pending);
  return latest?.ok ? latest.value : drawn;
}

/** A real link to another query. It is far cheaper to render than Next's own, and a page has hundreds. */
export function QueryLink({ href, ...rest }: ComponentProps<"a"> & { href: string }): ReactNode {
  const go = useGo();
  const follow: ComponentProps<"a">["onClick"] = (event): void => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(href);
  };
  return <a href={href} onClick={follow} {...rest} />;
}
