import fs from "node:fs";
import path from "node:path";

// The headless shell comes first, as it starts no browser UI and so runs the tests about a third faster.
const NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/** Without these, Chromium calls its maker's hosts at every start. */
export const CHROMIUM_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/**
 * The browser named by PAPAYU_CHROMIUM, else one on PATH. With neither, Playwright uses its own.
 * @returns {string | undefined}
 */
export function findChromium() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const candidates = NAMES.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  return process.env.PAPAYU_CHROMIUM || candidates.find((file) => fs.existsSync(file));
}
