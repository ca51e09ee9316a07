import { type Dirent, readdirSync } from "node:fs";
import { quietly } from "./system-error";

/** The names in a folder; none if it can't be listed. */
export function namesIn(folder: string): string[] {
  return quietly(() => readdirSync(folder)) ?? [];
}

/** The same with their kinds, in order. */
export function entriesIn(folder: string): Dirent[] {
  const entries = quietly(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}
