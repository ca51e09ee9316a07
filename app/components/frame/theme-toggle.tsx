"use client";

import { Monitor, Moon, Sun } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "../ui/button";
import { THEME_COOKIE, type Theme } from "./theme";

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
