"use server";

import { currentWorkspace, shownWorkspace } from "@/app/server/current";
import { type CatalogueEntry, catalogueEntry, forgetGoldens } from "@/lib/goldens/catalogue";
import { type GoldenFile, ownGolden } from "@/lib/goldens/golden-files";
import { testAndRemember } from "@/lib/goldens/replay/test-golden";
import { acceptResult, deleteGolden, renameGolden } from "@/lib/goldens/save/write-golden";
import { type Result, succeed } from "@/lib/protocol/result";
import type { Workspace } from "@/lib/workspace/workspace";

/** A golden as a page saw it. Another folder may have been opened since, with a golden of the same name. */
export interface GoldenRef {
  workspaceId: string;
  path: string;
}

/** So that progress shows, and other requests get their turn. */
const BATCH_MS = 200;

/** Runs the first of these goldens, as many as fit in a moment and at least one, and gives their entries. */
export async function runGoldens(paths: string[]): Promise<Result<CatalogueEntry[]>> {
  const workspace = currentWorkspace();
  const deadline = performance.now() + BATCH_MS;
  const entries: CatalogueEntry[] = [];
  for (const path of paths) {
    const file = ownGolden(workspace, String(path));
    testAndRemember(workspace, file);
    entries.push(catalogueEntry(workspace, file));
    if (performance.now() > deadline) break;
  }
  return succeed(entries);
}

/** The list runs the goldens that have no result. So, drawn again, it runs all that the folder holds by then. */
export async function forgetResults(): Promise<Result<void>> {
  forgetGoldens(currentWorkspace());
  return succeed(undefined);
}

export async function acceptNewResult(golden: GoldenRef): Promise<Result<void>> {
  return change(golden, (_workspace, file) => acceptResult(file));
}

/** Gives the golden's new path. */
export async function rename(golden: GoldenRef, name: string): Promise<Result<string>> {
  return change(golden, (workspace, file) => renameGolden(workspace, file, String(name)));
}

export async function remove(golden: GoldenRef): Promise<Result<void>> {
  return change(golden, deleteGolden);
}

function change<T>(golden: GoldenRef, work: (workspace: Workspace, file: GoldenFile) => Result<T>): Result<T> {
  const shown = shownWorkspace(golden.workspaceId);
  return shown.ok ? work(shown.value, ownGolden(shown.value, String(golden.path))) : shown;
}
