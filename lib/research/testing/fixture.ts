import fs from "node:fs";

/** The text of a stored notes, memory or cache file. */
export function fixture(name: string): string {
  return fs.readFileSync(new URL(`../fixtures/${name}`, import.meta.url), "utf8");
}
