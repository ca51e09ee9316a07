export type Theme = "system" | "light" | "dark";

/** The choice lives in a cookie, so that the server sends the first paint in the right colours. */
export const THEME_COOKIE = "papayu-theme";

export function themeOf(stored: string | undefined): Theme {
  return stored === "light" || stored === "dark" ? stored : "system";
}
