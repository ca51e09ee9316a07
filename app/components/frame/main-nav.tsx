"use client";

import clsx from "clsx";
import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";

const SECTIONS = [
  { href: "/", label: "Sessions" },
  { href: "/traces", label: "Traces" },
  { href: "/overview", label: "Overview" },
  { href: "/experiments", label: "Experiments" },
  { href: "/goldens", label: "Goldens" },
  { href: "/settings", label: "Settings" },
];

export function MainNav(): ReactNode {
  const [, first] = usePathname().split("/");
  const current =
    { sessions: "/", stories: "/", compare: "/experiments", rerun: "/experiments" }[first ?? ""] ?? `/${first}`;
  return (
    <nav aria-label="Main" className="flex shrink-0 items-center gap-0.5">
      {SECTIONS.map(({ href, label }) => (
        <Link
          key={href}
          href={href}
          prefetch={false}
          aria-current={href === current ? "page" : undefined}
          className={clsx(
            "rounded-md px-2.5 py-1 font-medium",
            href === current ? "bg-subtle text-ink" : "text-muted hover:text-ink",
          )}
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}
