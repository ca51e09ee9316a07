import fs from "node:fs";
import path from "node:path";
import * as z from "zod";
import { sha256 } from "../protocol/sha256";
import { removeTree } from "../system/rename-and-remove";
import { readStoredJson, storedFormat, writeStoredJson } from "../system/stored-json";
import type { Workspace } from "../workspace/workspace";
import { type Page, pageSchema } from "./page";

const LIFETIME_MS = 24 * 60 * 60 * 1000;

const ENTRY_FORMAT = storedFormat({
  upgrades: [],
  schema: () => z.object({ searched_at: z.number(), pages: z.array(pageSchema) }),
});

/** The pages that the same search found within the last day, if any. */
export function readCachedPages(workspace: Workspace, search: string): Page[] | null {
  const entry = readEntry(fileOf(workspace, search));
  return typeof entry === "object" ? entry : null;
}

/** Keeps a search's pages and drops outdated ones. A cache that can't be written costs only another search. */
export function cachePages(workspace: Workspace, search: string, pages: Page[]): void {
  const file = fileOf(workspace, search);
  if (readEntry(file) === "newer") return;
  if (!writeStoredJson(file, ENTRY_FORMAT, { searched_at: Date.now(), pages }).ok) return;
  const folder = path.dirname(file);
  for (const name of fs.readdirSync(folder)) {
    const other = path.join(folder, name);
    if (name.endsWith(".json") && readEntry(other) === "outdated") removeTree(other);
  }
}

// Outside the workspace, so that a cloned folder can't bring results of its own.
function fileOf(workspace: Workspace, search: string): string {
  return path.join(workspace.stateFolder, "research-cache", `${sha256(search)}.json`);
}

function readEntry(file: string): Page[] | "outdated" | "newer" | "none" {
  const entry = readStoredJson(file, ENTRY_FORMAT);
  if (!entry.ok) return entry.code === "ERR_NEWER_FORMAT" ? "newer" : "none";
  if (entry.value === null) return "none";
  return Math.abs(Date.now() - entry.value.searched_at) < LIFETIME_MS ? entry.value.pages : "outdated";
}
