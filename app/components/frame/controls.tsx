"use client";

import { Monitor, Moon, Sun } from "lucide-react";
// The parts of the top bar that run in the browser.
import { usePathname } from "next/navigation";
import { type ReactNode, useState } from "react";
import { Button, Link } from "../ui/button";
import { THEME_COOKIE, type Theme } from "./theme";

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

const ICONS = { system: Monitor, light: Sun, dark: Moon };
const NEXT: Record<Theme, Theme> = { system: "light", light: "dark", dark: "system" };
const YEAR_SEC = 365 * 24 * 60 * 60;

export function ThemeToggle({ initial }: { initial: Theme }): ReactNode {
  const [theme, setTheme] = useState(initial);

  function choose(chosen: Theme): void {
    setTheme(chosen);
    document.documentElement.dataset.theme = chosen;
    // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is missing on plain http, localhost aside.
    document.cookie = `${THEME_COOKIE}=${chosen}; path=/; max-age=${YEAR_SEC}; samesite=lax`;
  }

  const label = `Theme: ${theme}. Switch to ${NEXT[theme]}`;
  return (
    <Button variant="ghost" icon={ICONS[theme]} aria-label={label} title={label} onClick={() => choose(NEXT[theme])} />
  );
}
