import fs from "node:fs";
import { quietly } from "./system-error";

/** The names in a folder; none if it can't be listed. */
export function namesIn(folder: string): string[] {
  return quietly(() => fs.readdirSync(folder)) ?? [];
}

/** The same with their kinds, in order. */
export function entriesIn(folder: string): fs.Dirent[] {
  const entries = quietly(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}
