"use server";

import { currentSettings, currentWorkspace } from "@/app/server/current";
import { indexedWorkspace } from "@/app/server/indexed-workspace";
import type { GoldenMark } from "@/lib/goldens/golden-marks";
import { saveGolden } from "@/lib/goldens/save/save-golden";
import { type Result, succeed } from "@/lib/protocol/result";
import { parseQuery } from "@/lib/query/parse-query";
import { type GoldenCandidates, goldenCandidates } from "@/lib/trace-index/query/golden-candidates";

/** `created` is false if the golden was there already. */
export type Saved = Result<GoldenMark & { created: boolean }>;

/** So that progress shows, and other requests get their turn. */
const BATCH_MS = 200;

/** Saves a trace as a golden and tests it. ERR_LIKELY_SECRET asks the user whether to call again with `keepSecrets`. */
export async function saveAsGolden(traceId: string, keepSecrets: boolean): Promise<Saved> {
  const settings = currentSettings();
  if (!settings.ok) return settings;
  const host = { workspace: currentWorkspace(), settings: settings.value };
  const saved = await saveGolden(host, String(traceId), { keepSecrets: keepSecrets === true });
  if (!saved.ok) return saved;
  const { path, kind, mismatch, created } = saved.value;
  return succeed({ path, kind, failure: mismatch?.reason ?? null, created });
}

export async function findGoldenCandidates(query: string): Promise<Result<GoldenCandidates>> {
  const filter = parseQuery(String(query));
  return filter.ok ? goldenCandidates(indexedWorkspace(), filter.value) : filter;
}

/** Saves the first of these traces, as many as fit in a moment and at least one. A likely secret is never kept unasked. */
export async function saveAsGoldens(traceIds: string[]): Promise<Saved[]> {
  const deadline = performance.now() + BATCH_MS;
  const results: Saved[] = [];
  for (const id of traceIds) {
    results.push(await saveAsGolden(id, false));
    if (performance.now() > deadline) break;
  }
  return results;
}
