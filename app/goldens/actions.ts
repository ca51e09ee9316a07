"use server";

import { currentHost, shownWorkspace } from "@/app/server/current";
import { indexedWorkspace } from "@/app/server/indexed-workspace";
import { type GoldenFile, ownGolden } from "@/lib/goldens/golden-files";
import type { GoldenMark } from "@/lib/goldens/golden-marks";
import { saveGolden } from "@/lib/goldens/save/save-golden";
import { acceptResult, deleteGolden, renameGolden } from "@/lib/goldens/save/write-golden";
import { type Result, succeed } from "@/lib/protocol/result";
import { parseQuery } from "@/lib/query/parse-query";
import { type GoldenCandidates, goldenCandidates } from "@/lib/trace-index/query/golden-candidates";
import type { Workspace } from "@/lib/workspace/workspace";

/** A golden as a page saw it. Another folder may have been opened since, with a golden of the same name. */
export interface GoldenRef {
  workspaceId: string;
  path: string;
}

/** `created` is false if the golden was there already. */
export type Saved = Result<GoldenMark & { created: boolean }>;

/** Saves a trace as a golden and tests it. ERR_LIKELY_SECRET asks the user whether to call again with `keepSecrets`. */
export async function saveAsGolden(traceId: string, keepSecrets: boolean): Promise<Saved> {
  const host = currentHost();
  if (!host.ok) return host;
  const saved = await saveGolden(host.value, String(traceId), { keepSecrets: keepSecrets === true });
  if (!saved.ok) return saved;
  const { path, kind, mismatch, created } = saved.value;
  return succeed({ path, kind, failure: mismatch?.reason ?? null, created });
}

export async function findGoldenCandidates(query: string): Promise<Result<GoldenCandidates>> {
  const filter = parseQuery(String(query));
  return filter.ok ? goldenCandidates(indexedWorkspace(), filter.value) : filter;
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
