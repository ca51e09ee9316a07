"use client";

import { useRouter } from "next/navigation";
import { type ComponentProps, createContext, type MouseEvent, type ReactNode, use, useTransition } from "react";

const GoContext = createContext<(href: string) => void>(() => {});

/** Keeps the present results in view, dimmed if it takes a while, until those of the next query have come. */
export function Navigation({ children }: { children: ReactNode }): ReactNode {
  const router = useRouter();
  const [isLoading, startTransition] = useTransition();
  const go = (href: string): void => startTransition(() => router.push(href));
  return (
    <GoContext value={go}>
      <div
        aria-busy={isLoading}
        className="flex flex-1 flex-col gap-3 transition-opacity aria-busy:opacity-60 aria-busy:delay-300"
      >
        {children}
      </div>
    </GoContext>
  );
}

export function useGo(): (href: string) => void {
  return use(GoContext);
}

/** A real link to another query. It is far cheaper to render than Next's own, and a page has hundreds. */
export function QueryLink({ href, children, ...rest }: ComponentProps<"a"> & { href: string }): ReactNode {
  const go = useGo();
  const follow = (event: MouseEvent): void => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(href);
  };
  return (
    <a href={href} onClick={follow} {...rest}>
      {children}
    </a>
  );
}
