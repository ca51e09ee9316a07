"use client";

import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { Link } from "../ui/button";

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
          aria-current={href === current ? "page" : undefined}
          className="rounded-md px-2.5 py-1 font-medium text-muted hover:text-ink aria-[current]:bg-subtle aria-[current]:text-ink"
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}
